#pragma once

#include <string_view>
#include <vector>

#include "formats/pages/placed_span.h"

// What the text of HTML and of Markdown have in common: references, white space and the tags of templates.
namespace tolk {

// A pattern for the tags of Jinja, Liquid, Hugo, Handlebars and ERB, which no parser of pages knows.
inline constexpr std::string_view template_tag_pattern = R"re(
    \{\{ \{? [^\{\}`]{0,500}+ \}\} \}? | \{% [^\{\}`]{1,500}+ (?<=%) \} | \{\#\  [^\{\}`]{1,500}+ (?<=\#) \}
  | <% (?: [^%`] | %(?!>) ){0,500}+ %> )re";

// A match of that pattern: a placeholder, or a boundary if it is a statement.
PlacedSpan template_span(std::string_view page, Extent tag);

// A character reference, such as &eacute;.
PlacedSpan reference_span(std::string_view page, Extent reference, WriteText write);

enum class Backslashes { text, escapes };

// Appends the spans of text without tags. A run of white space is a space, or a line break if it holds one.
void add_text_spans(std::string_view page, Extent extent, WriteText write, std::vector<PlacedSpan>& spans,
                    Backslashes backslashes = Backslashes::text);

}  // namespace tolk
