#include "formats/pages/page_text.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "text/markup/tags.h"
#include "text/pattern.h"
#include "text/unicode.h"

namespace tolk {
namespace {

bool has_own_line(std::string_view page, Extent extent) {
  const std::size_t before = page.substr(0, extent.begin).find_last_not_of(" \t");
  const std::size_t after = page.find_first_not_of(" \t\r", extent.end);
  return (before == std::string_view::npos || page[before] == '\n') &&
         (after == std::string_view::npos || page[after] == '\n');
}

// decode_entity() runs a parser, and a page has the same few references many times.
const std::string& meaning_of_reference(std::string_view reference) {
  constexpr std::size_t most_known = 1000;
  thread_local std::unordered_map<std::string, std::string> known;
  if (known.size() > most_known) known.clear();
  const auto [entry, is_new] = known.try_emplace(std::string(reference));
  if (is_new) entry->second = decode_entity(reference);
  return entry->second;
}

}  // namespace

PlacedSpan template_span(std::string_view page, Extent tag) {
  thread_local Pattern statement(R"re(
      ^ (?: \{\{ [\#/\^!] | \{\# | <%(?![=\-])
          | \{[\{%]-? \s* (?: if | elif | elsif | else | for | unless | block\w* | plural | range | end\w* ) \b ) )re",
                                 Pattern::Syntax::free_spacing);
  const std::string_view text = tag.of(page);
  const bool is_value = text.starts_with("{{") && text[2] != '<' && text[2] != '%';
  const bool is_boundary = statement.find(text) || (!is_value && has_own_line(page, tag));
  return placed_code(tag, is_boundary ? Span::Kind::boundary : Span::Kind::placeholder);
}

PlacedSpan reference_span(std::string_view page, Extent reference, WriteText write) {
  const std::string& meaning = meaning_of_reference(reference.of(page));
  if (meaning.empty() && !reference.of(page).ends_with(';'))
    return placed_text(reference, reference.of(page), write);
  if (meaning.empty()) return placed_code(reference, Span::Kind::placeholder);
  if (is_blank(meaning)) return placed_code(reference, Span::Kind::standalone);
  return placed_text(reference, meaning, write);
}

void add_text_spans(std::string_view page, Extent extent, WriteText write, std::vector<PlacedSpan>& spans,
                    Backslashes backslashes) {
  // A reference that is itself escaped, as in a text about HTML, means nothing and is copied.
  thread_local Pattern special(std::string(template_tag_pattern) + R"re(
      | &amp; \#? \w{1,32}+ ; | & \#? [A-Za-z0-9]{1,32}+ ;? | \\ [\p{ASCII}&&[\p{P}\p{S}]]
      | [\ \t\r\n\f]{2,}+ | [\t\r\n\f] )re",
                               Pattern::Syntax::free_spacing);
  const std::string_view text = extent.of(page);
  std::size_t done = extent.begin;
  const auto add_plain = [&](std::size_t end) {
    if (end > done) spans.push_back(placed_text({done, end}, Extent{done, end}.of(page), write));
  };
  for (std::size_t from = 0; const std::optional<Extent> found = special.find(text, from);) {
    const Extent match = {extent.begin + found->begin, extent.begin + found->end};
    const std::string_view bytes = match.of(page);
    if (bytes.starts_with('\\') && backslashes == Backslashes::text) {
      from = found->begin + 1;
      continue;
    }
    add_plain(match.begin);
    if (bytes.starts_with('\\')) {
      spans.push_back(placed_text(match, bytes.substr(1), write));
    } else if (bytes.starts_with("&amp;") && bytes != "&amp;") {
      spans.push_back(placed_code(match, Span::Kind::placeholder));
    } else if (bytes.starts_with('&')) {
      spans.push_back(reference_span(page, match, write));
    } else if (!is_blank(bytes)) {
      spans.push_back(template_span(page, match));
    } else if (bytes.find_first_of("\r\n") < bytes.size()) {
      spans.push_back(placed_code(match, Span::Kind::line_break));
    } else {
      spans.push_back(placed_text(match, " ", write));
    }
    done = match.end;
    from = found->end;
  }
  add_plain(extent.end);
}

}  // namespace tolk
