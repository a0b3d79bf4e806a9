#pragma once

#include <string>
#include <string_view>

// The building blocks of HTML pages and SVG pictures. Users' text must enter them through these functions.
namespace tolk {

// `text`, made printable and escaped for the content or a quoted attribute of an HTML or SVG element.
std::string escape_html(std::string_view text);

// Escaped `text` in a <bdi> element, which keeps its spaces and stops it from reordering its neighbours.
std::string isolated_html(std::string_view text);

// The same JSON value, written so that nothing in it can end a <script> element.
std::string json_for_script(std::string json);

struct HtmlPage {
  std::string title;        // plain text
  std::string_view style;   // CSS, which may use the colours that assets/page.css defines
  std::string body;         // HTML
  std::string_view script;  // JavaScript, run after the body is read
  int reload_seconds = 0;   // how often a browser reads the file again; 0 is never
};

// A whole HTML file that loads nothing else, fits a phone, and follows the reader's light or dark setting.
std::string html_page(const HtmlPage& page);

}  // namespace tolk
