#include <fmt/core.h>

#include "inspect/attention/attention_labels.h"
#include "inspect/attention/attention_output.h"
#include "render/assets.h"
#include "render/html.h"

namespace tolk {
namespace {

std::string context_bars_html(std::span<const ContextShift> shifts) {
  const std::vector<std::string> labels = attention_labels(shifts);
  std::string html = fmt::format("<section id=\"context\"><h2>{}</h2><p>{} {}</p><div class=\"bars\">\n",
                                 context_title, no_attention_note, context_explanation);
  for (std::size_t word = 0; word < shifts.size(); ++word) {
    const float percent = 100 * shifts[word].shift;
    html += fmt::format("{}<span>{:.0f}%</span><i style=\"width:{:.1f}%\"></i>\n",
                        isolated_html(labels[word]), percent, percent / longest_bar(shifts));
  }
  return html + "</div></section>\n";
}

std::string attention_viewer_html(const AttentionView& view) {
  std::string html = "<nav id=\"kinds\" aria-label=\"Kind of attention\">\n";
  for (const AttentionPanel& panel : view.panels) {
    const AttentionKindText& kind = attention_kind(panel);
    html += fmt::format("<button data-kind=\"{}\" data-explanation=\"{}\">{}</button>\n", kind.name,
                        kind.explanation, kind.title);
  }
  return fmt::format("{}</nav>{}<script type=\"application/json\" id=\"data\">{}</script>", html,
                     assets::attention_html, json_for_script(attention_json(view)));
}

}  // namespace

std::string attention_page(const AttentionView& view) {
  std::string body = fmt::format(
      "<h1>Attention</h1>\n<dl><dt>Model</dt><dd>{}</dd>\n<dt>Text</dt><dd id=\"source\">{}</dd>\n",
      isolated_html(view.model), isolated_html(view.source));
  if (view.target)
    body += fmt::format("<dt>Translation</dt><dd id=\"target\">{}</dd>\n", isolated_html(*view.target));
  body += "</dl>\n";
  if (!view.context.empty()) body += context_bars_html(view.context);
  if (!view.panels.empty()) body += attention_viewer_html(view);
  const std::string style = fmt::format("{}{}", assets::viewer_css, assets::attention_css);
  const std::string script =
      view.panels.empty() ? "" : fmt::format("{}{}", assets::viewer_js, assets::attention_js);
  return html_page({.title = "Attention: " + view.source, .style = style, .body = body, .script = script});
}

}  // namespace tolk
