#include "render/html.h"

#include <fmt/core.h>

#include "base/printable.h"
#include "render/assets.h"
#include "render/display.h"

namespace tolk {

std::string escape_html(std::string_view text) {
  return replace_each(printable(text),
                      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string isolated_html(std::string_view text) { return "<bdi>" + escape_html(text) + "</bdi>"; }

// JSON can have a "<" only inside a string, where the escape means the same.
std::string json_for_script(std::string json) { return replace_each(std::move(json), {{"<", "\\u003c"}}); }

std::string html_page(const HtmlPage& page) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
{}<title>{}</title>
<style>{}{}</style>
</head>
<body>
{}
{}</body>
</html>
)",
                     page.reload_seconds == 0
                         ? ""
                         : fmt::format("<meta http-equiv=\"refresh\" content=\"{}\">\n", page.reload_seconds),
                     escape_html(page.title), assets::page_css, page.style, page.body,
                     page.script.empty() ? "" : fmt::format("<script>{}</script>\n", page.script));
}

}  // namespace tolk
