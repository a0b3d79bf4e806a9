#include <fmt/core.h>

#include "inspect/inspection/inspection_output.h"
#include "render/assets.h"
#include "render/html.h"

namespace tolk {

std::string inspection_page(const Inspection& inspection) {
  std::string body = fmt::format("<h1>Inside the model</h1>\n<dl><dt>Model</dt><dd>{}</dd>\n",
                                 isolated_html(inspection.model));
  for (const InspectedSentence& sentence : inspection.sentences) {
    body += fmt::format("<dt>{}</dt><dd class=\"source\">{}</dd>\n",
                        &sentence == &inspection.sentences.front() ? "Text" : "Against",
                        isolated_html(sentence.text));
    if (!sentence.translation) continue;
    body += fmt::format("<dt>{}</dt><dd class=\"target\">{}</dd>\n",
                        sentence.translation->given ? "Reference" : "Translation",
                        isolated_html(sentence.translation->text));
  }
  body += fmt::format("</dl>\n{}<script type=\"application/json\" id=\"data\">{}</script>",
                      assets::inspect_html, json_for_script(packed_inspection_json(inspection)));
  const std::string style = fmt::format("{}{}", assets::viewer_css, assets::inspect_css);
  const std::string script = fmt::format(
      "{}{}{}{}{}{}{}", assets::viewer_js, assets::inspect_parts_js, assets::inspect_vectors_js,
      assets::inspect_gates_js, assets::inspect_attention_js, assets::inspect_search_js, assets::inspect_js);
  return html_page({.title = "Inside the model: " + inspection.sentences.front().text,
                    .style = style,
                    .body = body,
                    .script = script});
}

}  // namespace tolk
