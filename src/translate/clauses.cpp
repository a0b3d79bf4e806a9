#include "translate/clauses.h"

#include <fmt/core.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <map>
#include <utility>

#include "text/characters.h"
#include "text/items.h"
#include "text/sentences.h"
#include "text/unicode.h"
#include "translate/line_breaks.h"

namespace tolk {
namespace {

// Line breaks, tabs and three spaces lay a text out.
bool has_layout(std::string_view text) {
  return has_line_break(text) || text.find('\t') < text.size() || text.find("   ") < text.size();
}

bool ends_clause(int code) {
  constexpr std::u32string_view others = U":：…)]♪♫>";
  return u_hasBinaryProperty(code, UCHAR_S_TERM) != 0 || others.find(code) != std::u32string_view::npos;
}

std::vector<std::string_view> words_with(std::string_view characters, std::string_view text) {
  constexpr std::string_view spaces = " \t\n";
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = text.find_first_of(characters)) != std::string_view::npos;) {
    const std::size_t begin = text.find_last_of(spaces, at) + 1;
    words.push_back(text.substr(begin, text.find_first_of(spaces, at) - begin));
    text.remove_prefix(begin + words.back().size());
  }
  return words;
}

// The Translator would not know half a tag for one, nor the rest of an ICU message that lacks its start.
std::vector<std::string_view> items_across_lines(std::string_view text) {
  if (!has_layout(text)) return {};
  const std::vector<Item> items = find_items(text);
  const auto is_cut = [](const Item& item) { return !is_blank(item.text) && has_layout(item.text); };
  if (std::ranges::none_of(items, is_cut)) return {};
  std::vector<std::string_view> walls;
  for (const Item& item : items) {
    if (item.role == Role::barrier || is_cut(item)) walls.push_back(item.text);
  }
  return walls;
}

}  // namespace

Clauses::Clauses(const DocumentPassage& passage, Cut cut)
    : line_breaks_are_layout_(passage.line_breaks_are_layout) {
  for (const DocumentSpan& span : passage.source) {
    if (span.kind == DocumentSpan::Kind::text) {
      add_around(span.bytes, cut == Cut::narrow && passage.accepts ? words_with(passage.syntax, span.bytes)
                                                                   : items_across_lines(span.bytes));
    } else {
      tokens_.push_back(
          {cut == Cut::narrow || span.kind == DocumentSpan::Kind::border ? Kind::wall : Kind::code, span});
    }
  }
  if (cut == Cut::wide) find_wraps();
  for (std::size_t begin = 0, end = 0; begin < tokens_.size(); begin = ++end) {
    while (end < tokens_.size() && tokens_[end].kind != Kind::wall) ++end;
    add_clause(begin, end);
  }
}

void Clauses::add_around(std::string_view text, const std::vector<std::string_view>& walls) {
  for (const std::string_view wall : walls) {
    const std::size_t begin = wall.data() - text.data();
    add_text(text.substr(0, begin));
    tokens_.push_back({Kind::wall, {.bytes = std::string(wall)}});
    text.remove_prefix(begin + wall.size());
  }
  add_text(text);
}

// No token of text starts or ends with white space.
void Clauses::add_text(std::string_view text) {
  std::string words;
  std::string spaces;
  const auto end_words = [&] {
    if (!words.empty()) tokens_.push_back({Kind::text, {.bytes = std::exchange(words, {})}});
    if (spaces.empty()) return;
    const Kind kind = has_layout(spaces) ? Kind::wall : Kind::space;
    tokens_.push_back({kind, {.bytes = std::exchange(spaces, {})}});
  };
  for_each_character(text, [&](int /*code*/, std::string_view bytes) {
    if (is_blank(bytes) || has_line_break(bytes)) {
      spaces += bytes;
      return;
    }
    if (words.empty() || (!spaces.empty() && has_layout(spaces))) end_words();
    words.append(std::exchange(spaces, {})).append(bytes);
  });
  end_words();
}

void Clauses::find_wraps() {
  std::string line;  // without codes
  for (std::size_t index = 0; index < tokens_.size(); ++index) {
    Token& token = tokens_[index];
    if (token.span.kind != DocumentSpan::Kind::text) continue;
    const auto breaks = std::ranges::count(token.span.bytes, '\n');
    if (breaks == 0) {
      line += token.span.bytes;
      continue;
    }
    if (breaks == 1 && is_blank(token.span.bytes) && sentence_goes_on(trim(line), index))
      token.kind = Kind::wrap;
    line.clear();
  }
}

bool Clauses::sentence_goes_on(std::string_view line, std::size_t wall) const {
  const auto next = std::find_if(tokens_.begin() + wall + 1, tokens_.end(), [](const Token& token) {
    return token.kind == Kind::text || token.kind == Kind::wall;
  });
  if (next == tokens_.end() || next->kind != Kind::text) return false;
  if (!has_letter(line) || !has_letter(next->span.bytes) || ends_clause(last_character(line))) return false;
  const int first = first_character(next->span.bytes);
  if (line_breaks_are_layout_)
    return u_isalnum(first) != 0 || u_hasBinaryProperty(first, UCHAR_QUOTATION_MARK) != 0;
  // Elsewhere a short line is more likely an item of a list than a part of a wrapped paragraph.
  constexpr std::size_t full_line = 40;
  return line.size() >= full_line && u_islower(first) != 0;
}

void Clauses::find_partners(std::size_t begin, std::size_t end) {
  std::vector<std::size_t> open;
  for (std::size_t index = begin; index < end; ++index) {
    Token& token = tokens_[index];
    token.partner = index;
    if (token.span.kind == DocumentSpan::Kind::opening) open.push_back(index);
    if (token.span.kind != DocumentSpan::Kind::closing || open.empty()) continue;
    if (tokens_[open.back()].span.pair != token.span.pair) continue;
    std::swap(token.partner, tokens_[open.back()].partner);
    open.pop_back();
  }
}

// Whether it is a code that may not move past any other: a marker, or half a pair.
bool Clauses::is_loose(std::size_t index) const {
  const Token& token = tokens_[index];
  return token.kind == Kind::code && token.partner == index && token.span.kind != DocumentSpan::Kind::word;
}

void Clauses::add_clause(std::size_t begin, std::size_t end) {
  const auto stays_outside = [&](std::size_t index) {
    return tokens_[index].kind == Kind::space || tokens_[index].kind == Kind::wrap || is_loose(index);
  };
  find_partners(begin, end);
  while (begin < end && stays_outside(begin)) ++begin;
  while (begin < end && stays_outside(end - 1)) --end;

  Clause clause = {begin, end};
  std::string line;
  bool has_words = false;
  for (std::size_t index = begin; index < end; ++index) {
    const Token& token = tokens_[index];
    if (token.kind == Kind::wrap) {
      clause.wraps.push_back(static_cast<double>(line.size()));
      if (!is_unspaced(last_character(line))) line += ' ';
    } else {
      line += token.kind == Kind::code ? tag_of(index, clause) : token.span.bytes;
    }
    has_words = has_words || (token.kind == Kind::text && has_letter(token.span.bytes));
  }
  if (!has_words) return;
  for (double& share : clause.wraps) share /= static_cast<double>(line.size());
  clauses_.push_back(std::move(clause));
  lines_.push_back(std::move(line));
}

std::string Clauses::tag_of(std::size_t index, const Clause& clause) const {
  const std::size_t partner = tokens_[index].partner;
  const std::size_t number = std::min(index, partner) - clause.begin + 1;
  if (partner != index) return fmt::format("<{}g{}>", partner < index ? "/" : "", number);
  return is_loose(index) ? fmt::format("<br n=\"{}\"/>", number) : fmt::format("<x{}/>", number);
}

std::optional<DocumentSpans> Clauses::join(std::span<const std::string> translations) const {
  DocumentSpans spans;
  std::size_t copied = 0;
  for (std::size_t index = 0; index < clauses_.size(); ++index) {
    const Clause& clause = clauses_[index];
    const std::string translation = line_breaks_to_spaces(trim(translations[index]));
    if (is_blank(translation) || translation == lines_[index]) continue;
    copy(std::exchange(copied, clause.end), clause.begin, spans);
    const std::optional<std::string> lines = wrapped(translation, clause);
    if (!lines || !restore_codes(*lines, clause, spans)) return std::nullopt;
  }
  copy(copied, tokens_.size(), spans);
  return spans;
}

std::optional<std::string> Clauses::wrapped(const std::string& translation, const Clause& clause) const {
  const std::vector<LineBreak> breaks = choose_line_breaks(translation, clause.wraps);
  if (breaks.size() < clause.wraps.size() && !line_breaks_are_layout_) return std::nullopt;
  std::string text;
  std::size_t copied = 0;
  std::size_t wrap = clause.begin;
  for (const LineBreak& place : breaks) {
    while (tokens_[wrap].kind != Kind::wrap) ++wrap;
    text.append(translation, copied, place.begin - copied).append(tokens_[wrap++].span.bytes);
    copied = place.end;
  }
  return text.append(translation, copied);
}

bool Clauses::restore_codes(std::string_view translation, const Clause& clause, DocumentSpans& spans) const {
  std::map<std::string, std::size_t, std::less<>> codes;
  for (std::size_t index = clause.begin; index < clause.end; ++index) {
    if (tokens_[index].kind == Kind::code) codes.emplace(tag_of(index, clause), index);
  }
  std::vector<std::size_t> order;
  while (!translation.empty()) {
    // Either a whole tag, or the text before the next one.
    const std::size_t stop = std::min(translation.find_first_of("<>", 1), translation.size());
    const bool is_tag = translation[0] == '<' && translation.substr(stop).starts_with('>');
    const std::string_view part = translation.substr(0, is_tag ? stop + 1 : stop);
    if (const auto code = codes.find(part); code != codes.end()) {
      order.push_back(code->second);
      spans.push_back(tokens_[code->second].span);
    } else {
      append_text(spans, part);
    }
    translation.remove_prefix(part.size());
  }
  return order.size() == codes.size() && is_sound_order(order, clause);
}

bool Clauses::is_sound_order(const std::vector<std::size_t>& codes, const Clause& clause) const {
  const bool is_fixed = std::ranges::any_of(codes, [&](std::size_t index) { return is_loose(index); });
  if (is_fixed && !std::ranges::is_sorted(codes)) return false;
  std::vector<bool> seen(clause.end - clause.begin);
  std::vector<std::size_t> open;
  for (const std::size_t index : codes) {
    if (seen[index - clause.begin]) return false;
    seen[index - clause.begin] = true;
    const std::size_t partner = tokens_[index].partner;
    if (partner > index) open.push_back(index);
    if (partner >= index) continue;
    if (open.empty() || open.back() != partner) return false;
    open.pop_back();
  }
  return true;
}

void Clauses::copy(std::size_t begin, std::size_t end, DocumentSpans& spans) const {
  for (std::size_t index = begin; index < end; ++index) {
    const DocumentSpan& span = tokens_[index].span;
    if (span.kind == DocumentSpan::Kind::text) {
      append_text(spans, span.bytes);
    } else {
      spans.push_back(span);
    }
  }
}

}  // namespace tolk
