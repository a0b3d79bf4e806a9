#include "translate/memory/memory_text.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "text/characters.h"
#include "text/extent.h"
#include "text/markup/code_scanner.h"
#include "text/markup/tags.h"
#include "text/unicode.h"

namespace tolk {
namespace {

bool is_break(const Span& span) {
  return span.kind == Span::Kind::line_break || span.kind == Span::Kind::cue_break;
}

// The spans between the white space at either end.
Extent without_white_ends(std::span<const Span> spans) {
  const auto is_white = [](const Span& span) { return is_break(span) || is_blank(span.text); };
  Extent inside = {0, spans.size()};
  while (inside.size() > 0 && is_white(spans[inside.begin])) ++inside.begin;
  while (inside.size() > 0 && is_white(spans[inside.end - 1])) --inside.end;
  return inside;
}

// Finds a source's codes in a string. Markdown's marks are also punctuation, so their neighbours count.
class CodeFinder {
 public:
  CodeFinder(std::span<const Span> source, std::string_view text) : text_(text) {
    for (const Span& span : source) {
      if (is_kept_code(span)) unused_[span.text.front()].push_back(&span);
    }
  }

  std::optional<Segment> run() && {
    Segment spans;
    for (std::size_t at = 0; at < text_.size();) {
      const Span* code = take_code(at);
      if (code != nullptr) {
        spans.push_back(*code);
      } else {
        append_text(spans, text_.substr(at, 1));
      }
      at += code != nullptr ? code->text.size() : 1;
    }
    const bool has_all = std::ranges::all_of(unused_, [](const auto& entry) { return entry.second.empty(); });
    return has_all && open_.empty() ? std::optional(std::move(spans)) : std::nullopt;
  }

 private:
  bool may_stand(const Span& code, std::size_t at) const {
    if (!text_.substr(at).starts_with(code.text)) return false;
    const std::string_view before = text_.substr(0, at);
    const std::string_view after = text_.substr(at + code.text.size());
    const bool is_emphasis = code.text.find_first_not_of("*_~") == std::string::npos;
    if (code.kind == Span::Kind::closing) {
      return !open_.empty() && open_.back()->name == code.name &&
             !(is_emphasis && (before.ends_with(' ') || open_.back()->text != code.text));
    }
    if (code.kind != Span::Kind::opening) return true;
    if (code.text == "[") return opens_link(after);
    return !is_emphasis ||
           !(after.starts_with(' ') || (code.text[0] == '_' && is_word_character(last_character(before))));
  }

  // Whether the bracket that `rest` follows is closed by "](" or "][".
  static bool opens_link(std::string_view rest) {
    int depth = 1;
    for (std::size_t at = 0;
         (at = rest.find_first_of("[]", at)) + 1 < rest.size() && at != std::string_view::npos; ++at) {
      depth += rest[at] == '[' ? 1 : -1;
      if (depth == 0) return rest[at + 1] == '(' || rest[at + 1] == '[';
    }
    return false;
  }

  // A closing goes first, and else the longest code.
  const Span* take_code(std::size_t at) {
    const auto found = unused_.find(text_[at]);
    if (found == unused_.end()) return nullptr;
    std::vector<const Span*>& codes = found->second;
    const auto rank = [](const Span* code) {
      return std::pair(code->kind == Span::Kind::closing, code->text.size());
    };
    auto best = codes.end();
    for (auto code = codes.begin(); code != codes.end(); ++code) {
      if ((best == codes.end() || rank(*code) > rank(*best)) && may_stand(**code, at)) best = code;
    }
    if (best == codes.end()) return nullptr;
    const Span* code = *best;
    codes.erase(best);
    if (code->kind == Span::Kind::opening) open_.push_back(code);
    if (code->kind == Span::Kind::closing) open_.pop_back();
    return code;
  }

  std::string_view text_;
  std::map<char, std::vector<const Span*>> unused_;  // by their first byte
  std::vector<const Span*> open_;
};

// Puts the source's breaks in place of the spaces that lie about as far into the translation.
std::optional<Segment> with_breaks_of(std::span<const Span> source, const Segment& translation) {
  const auto width = [](const Span& span) { return is_break(span) ? 1 : span.text.size(); };
  std::vector<std::pair<double, const Span*>> breaks;
  double length = 0;
  for (const Span& span : source) {
    if (is_break(span)) breaks.emplace_back(length, &span);
    length += static_cast<double>(width(span));
  }
  const double scale = static_cast<double>(joined_text(translation).size()) / length;
  Segment broken;
  auto next = breaks.begin();
  std::size_t done = 0;
  for (const Span& span : translation) {
    std::string_view rest = span.text;
    for (std::size_t space = 0; span.kind == Span::Kind::text && next != breaks.end(); ++next) {
      constexpr double half_word = 4;
      const double wanted = next->first * scale - half_word - static_cast<double>(done);
      space = rest.find(' ', static_cast<std::size_t>(std::max(wanted, 0.0)));
      if (space == std::string_view::npos) break;
      append_text(broken, rest.substr(0, space));
      broken.push_back(*next->second);
      rest.remove_prefix(space + 1);
      done += space + 1;
    }
    append_span(broken, span.kind == Span::Kind::text ? Span{.text = std::string(rest)} : span);
    done += rest.size();
  }
  // Each cue needs its words, and no pair may reach from one into the next.
  const auto is_cue_break = [](const Span& span) { return span.kind == Span::Kind::cue_break; };
  if (std::ranges::any_of(source, is_cue_break) &&
      (next != breaks.end() || std::ranges::any_of(source, is_kept_code)))
    return std::nullopt;
  return broken;
}

struct UnmarkedCodes {
  std::set<std::string> placeholders;
  std::set<std::string> tags;
  std::ptrdiff_t open_braces = 0;
};

// Addresses, paths and the like are left out, since a translator may change those.
UnmarkedCodes unmarked_codes(const Segment& spans) {
  const std::string text = joined_text(spans);
  UnmarkedCodes codes = {.open_braces = std::ranges::count(text, '{') - std::ranges::count(text, '}')};
  thread_local CodeScanner scanner;
  for (const Span& span : scanner.scan({.spans = spans}, true)) {
    if (span.kind == Span::Kind::text || span.native || span.text.find_first_of("{<%$") != 0) continue;
    if (span.kind == Span::Kind::placeholder) {
      // A translator reorders the arguments of printf by numbering them: %s becomes %2$s.
      const std::size_t number_end = span.text.find_first_not_of("0123456789", 1);
      const bool is_numbered = span.text[0] == '%' && number_end == span.text.find('$');
      codes.placeholders.insert(
          is_numbered && number_end < span.text.size() ? '%' + span.text.substr(number_end + 1) : span.text);
    } else if (span.text[0] == '<') {
      codes.tags.insert(span.text.substr(0, span.text.find_first_of(" >")));
    }
  }
  return codes;
}

}  // namespace

CodeMatch compare_unmarked_codes(const Segment& source, const Segment& translation) {
  const UnmarkedCodes wanted = unmarked_codes(source);
  const UnmarkedCodes found = unmarked_codes(translation);
  if (found.open_braces != wanted.open_braces || found.tags != wanted.tags ||
      !std::ranges::includes(wanted.placeholders, found.placeholders))
    return CodeMatch::other;
  return found.placeholders == wanted.placeholders ? CodeMatch::same : CodeMatch::fewer;
}

bool is_kept_code(const Span& span) {
  return span.kind != Span::Kind::text && !is_break(span) && !span.text.empty();
}

std::string memory_text(std::span<const Span> spans) {
  const Extent inside = without_white_ends(spans);
  std::string text;
  for (const Span& span : spans.subspan(inside.begin, inside.size())) {
    if (!is_break(span)) {
      text += span.text;
    } else if (!text.ends_with(' ')) {
      text += ' ';
    }
  }
  return std::string(trim(text));
}

std::optional<Segment> with_codes_of(const Segment& source, std::string_view text) {
  const Extent inside = without_white_ends(source);
  if (inside.size() == 0) return std::nullopt;
  Segment paired(source.begin() + inside.begin, source.begin() + inside.end);
  pair_tags(paired);
  std::optional<Segment> middle = CodeFinder(paired, trim(text)).run();
  if (middle) middle = with_breaks_of(paired, *middle);
  if (!middle) return std::nullopt;

  Segment translation(source.begin(), source.begin() + inside.begin);
  const std::string& first = source[inside.begin].text;
  const std::string& last = source[inside.end - 1].text;
  if (source[inside.begin].kind == Span::Kind::text)
    append_text(translation, first.substr(0, extent_in(first, trim(first)).begin));
  for (Span& span : *middle) append_span(translation, std::move(span));
  if (source[inside.end - 1].kind == Span::Kind::text)
    append_text(translation, last.substr(extent_in(last, trim(last)).end));
  for (const Span& span : std::span(source).subspan(inside.end)) append_span(translation, span);
  return translation;
}

}  // namespace tolk
