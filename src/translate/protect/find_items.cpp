#include "translate/protect/protected_segment.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <utility>

#include "text/capitals.h"
#include "text/characters.h"
#include "text/numbers.h"
#include "text/unicode.h"
#include "translate/words/words.h"

namespace tolk {
namespace {

// Calls find(text, add) for each stretch between the items, and adds the items that it finds there.
template <class Find>
void find_between_items(ProtectedSegment& segment, const Find& find) {
  std::vector<Item> items;
  std::size_t done = 0;
  const auto add = [&](std::string_view found, Item item) {
    item.extent = extent_in(segment.text, found);
    if (items.empty() || item.extent.begin >= items.back().extent.end) items.push_back(std::move(item));
  };
  for (Item& item : segment.items) {
    find(Extent{std::exchange(done, item.extent.end), item.extent.begin}.of(segment.text), add);
    items.push_back(std::move(item));
  }
  find(std::string_view(segment.text).substr(done), add);
  segment.items = std::move(items);
}

// Whether a superscript stands inside the word, as in H<sub>2</sub>O. Without it, the word means nothing.
bool is_formula(const ProtectedSegment& segment, Extent word) {
  auto markup = std::ranges::upper_bound(segment.markup, word.begin, {}, &Markup::offset);
  while (markup != segment.markup.end() && markup->offset < word.end && !markup->on_word) ++markup;
  return markup != segment.markup.end() && markup->offset < word.end;
}

// Sentences are found after the items, so this looks as far as the nearest signs that could end one.
bool is_among_capitals(const ProtectedSegment& segment, Extent word) {
  constexpr std::size_t reach = 200;
  const std::string_view text = segment.text;
  const std::size_t first = word.begin - std::min(word.begin, reach);
  const std::size_t after = std::min(text.substr(word.end, reach).find_first_of(".!?\n"), reach);
  Extent around = {first + text.substr(first, word.begin - first).find_last_of(".!?\n") + 1,
                   std::min(word.end + after, text.size())};
  for (const Item& item : segment.items_in(around)) around.end = std::max(around.end, item.extent.end);
  return is_all_caps(segment.words_in(around));
}

void find_unknown_words(ProtectedSegment& segment, UnknownTextFinder& unknown) {
  if (!unknown.has_unknown(segment.words_in({0, segment.text.size()})) && segment.markup.empty()) return;
  find_between_items(segment, [&](std::string_view text, const auto& add) {
    for (const Extent extent : split_words(text)) {
      const std::string_view word = extent.of(text);
      if (u_isalnum(first_character(word)) == 0 && !is_word_character(first_character(word))) continue;
      const Extent place = extent_in(segment.text, word);
      // The model reads a sentence in capitals in ordinary case.
      if (unknown.has_unknown(word) &&
          (unknown.has_unknown(to_lower(word)) || !is_among_capitals(segment, place))) {
        add(word, {.is_unknown_word = true});
      } else if (is_formula(segment, place)) {
        add(word, {});
      }
    }
  });
}

void find_number_items(ProtectedSegment& segment, UnknownTextFinder& unknown) {
  find_between_items(segment, [&](std::string_view text, const auto& add) {
    for (const Number& number : find_numbers(text)) {
      // Many languages write an ordinal or a month as a word.
      const std::string_view after = text.substr(extent_in(text, number.text).end);
      if (is_ordinal_suffix(after.substr(0, 2)) || is_month(number.digits, after)) continue;
      const std::string written(with_signs(text, number.text));
      add(with_signs(text, number.text),
          unknown.can_copy(written) ? Item{Item::Kind::number, {}, written} : Item());
    }
  });
}

// Models lose count in a long list of numbers, so that becomes one placeholder.
void join_number_lists(ProtectedSegment& segment) {
  constexpr std::ptrdiff_t shortest_list = 4;
  const auto is_whole_number = [](const Item& item) {
    return item.kind == Item::Kind::number &&
           item.reads_as.find_first_not_of("0123456789") == std::string::npos;
  };
  const auto ends_list = [&](const Item& one, const Item& next) {
    const std::string_view between = Extent{one.extent.end, next.extent.begin}.of(segment.text);
    return !is_whole_number(one) || !is_whole_number(next) || (between != ", " && between != " ");
  };
  std::vector<Item> joined;
  for (auto first = segment.items.begin(); first != segment.items.end();) {
    const auto last =
        std::min(std::adjacent_find(first, segment.items.end(), ends_list), segment.items.end() - 1);
    if (last + 1 - first >= shortest_list) {
      joined.push_back({.extent = {first->extent.begin, last->extent.end}});
    } else {
      joined.insert(joined.end(), first, last + 1);
    }
    first = last + 1;
  }
  segment.items = std::move(joined);
}

// Makes one placeholder of what belongs together, such as %s:%d and 1-%d.
void join_placeholders(ProtectedSegment& segment) {
  std::vector<Item> joined;
  for (Item& item : segment.items) {
    Item* last = joined.empty() ? nullptr : &joined.back();
    const std::string_view between =
        Extent{last != nullptr ? last->extent.end : 0, item.extent.begin}.of(segment.text);
    if (last == nullptr || std::min(last->kind, item.kind) != Item::Kind::placeholder ||
        std::max(last->kind, item.kind) == Item::Kind::term || between.size() > 1 ||
        between.find_first_not_of(":/.-_=@+#|\\") < between.size()) {
      joined.push_back(std::move(item));
      continue;
    }
    *last = {.extent = {last->extent.begin, item.extent.end},
             .ordered = last->ordered || item.ordered,
             .is_unknown_word = last->is_unknown_word && item.is_unknown_word};
  }
  segment.items = std::move(joined);
}

void reserve_signs(const Span& code, std::string& reserved_characters) {
  if (code.native || code.text.empty()) return;
  for (const std::string_view signs : {"%", "{}", "<>", "$", "`"}) {
    if (signs.find(code.text.front()) < signs.size() && reserved_characters.find(signs) == std::string::npos)
      reserved_characters += signs;
  }
}

}  // namespace

void find_items(ProtectedSegment& segment, const Glossary* glossary, bool protect,
                UnknownTextFinder& unknown) {
  for (const auto& [extent, span] : segment.codes) {
    reserve_signs(span, segment.reserved_characters);
    if (span.kind != Span::Kind::placeholder) continue;
    const bool readable = !span.reads_as.empty() && unknown.can_copy(span.reads_as);
    segment.items.push_back(
        {.extent = extent, .reads_as = readable ? span.reads_as : "", .ordered = span.ordered});
  }
  for (const Markup& markup : segment.markup) reserve_signs(markup.spans.back(), segment.reserved_characters);
  if (glossary != nullptr) {
    find_between_items(segment, [&](std::string_view text, const auto& add) {
      for (const auto& [found, term] : glossary->find(text)) {
        const bool readable = !unknown.has_unknown(found) || !unknown.has_unknown(to_lower(found));
        add(found, {.kind = Item::Kind::term, .reads_as = std::string(readable ? found : ""), .term = term});
      }
    });
  }
  if (protect) {
    find_unknown_words(segment, unknown);
    find_number_items(segment, unknown);
    join_number_lists(segment);
  }
  join_placeholders(segment);
}

}  // namespace tolk
