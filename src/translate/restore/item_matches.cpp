#include "translate/restore/item_matches.h"

#include <algorithm>
#include <numeric>

#include "text/capitals.h"
#include "text/characters.h"
#include "text/markup/dialects.h"
#include "text/numbers.h"
#include "text/unicode.h"

namespace tolk {
namespace {

bool is_written_as_number(const MaskedSource& source, const MaskedItem& item) {
  const std::string_view read = item.extent.of(source.text);
  return item.is_copied ? read.find_first_not_of("0123456789") == std::string_view::npos
                        : item.item->kind == Item::Kind::number;
}

class ItemMatcher {
 public:
  ItemMatcher(const MaskedSource& source, std::string_view hypothesis, std::string_view language)
      : source_(source), hypothesis_(hypothesis), language_(language), rest_(hypothesis) {
    matches_.places.resize(source.items.size());
  }

  ItemMatches run() && {
    // The longest first, so that nothing is found inside another item.
    std::vector<std::size_t> order(source_.items.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return form_of(index).size(); });
    for (const std::size_t index : order) {
      if (source_.items[index].is_hidden || is_written_as_number(source_, source_.items[index])) continue;
      std::vector<std::size_t> alike;
      std::ranges::copy_if(order, std::back_inserter(alike), [&](std::size_t other) {
        return form_of(other) == form_of(index) &&
               source_.items[other].is_copied == source_.items[index].is_copied;
      });
      if (alike.front() != index) continue;
      source_.items[index].is_copied ? match_copies(alike) : match_term(alike);
    }
    match_numbers();
    const std::string own = unprotected_text();
    if (source_.segment->forbids_new_codes) find_new_codes(own);
    find_reserved_signs(own);
    count_faults();
    return std::move(matches_);
  }

 private:
  static constexpr char taken = '\1';

  std::string_view form_of(std::size_t index) const {
    const MaskedItem& masked = source_.items[index];
    return masked.item->term != nullptr && !masked.is_copied ? masked.item->term->target
                                                             : masked.extent.of(source_.text);
  }

  // Overwrites what has been found, so that it is not found again.
  Extent take(Extent extent) {
    std::fill(rest_.begin() + extent.begin, rest_.begin() + extent.end, taken);
    return extent;
  }

  int before(std::size_t at) const { return last_character(std::string_view(rest_).substr(0, at)); }
  int after(std::size_t at) const { return first_character(std::string_view(rest_).substr(at)); }

  void match_copies(std::span<const std::size_t> alike) {
    const std::string_view form = form_of(alike.front());
    for (std::size_t at = 0; (at = rest_.find(form, at)) != std::string::npos; ++at) {
      const bool is_part =
          (is_word_character(before(at)) && is_word_character(first_character(form))) ||
          (is_word_character(after(at + form.size())) && is_word_character(last_character(form)));
      if (is_part) continue;
      const Extent found = take({at, at + form.size()});
      if (alike.empty()) {
        matches_.surplus.push_back(found);
      } else {
        matches_.places[alike.front()] = found;
        alike = alike.subspan(1);
      }
    }
  }

  // The model may add an ending. If the term comes too seldom, only an alignment can tell which one is
  // missing.
  void match_term(std::span<const std::size_t> alike) {
    constexpr std::size_t longest_ending = 3;
    const Term& term = *source_.items[alike.front()].item->term;
    std::vector<std::string> spellings = {term.target};
    if (!term.exact_case)
      spellings.insert(spellings.end(), {capitalised(term.target), to_lower(term.target)});
    std::vector<Extent> found;
    for (const std::string& form : spellings) {
      for (std::size_t at = 0; (at = rest_.find(form, at)) != std::string::npos; ++at) {
        Extent word = {at, at + form.size()};
        while (is_word_character(last_character(form)) && is_word_character(after(word.end)))
          word.end += U8_LENGTH(after(word.end));
        const std::size_t ending = word.size() - form.size();
        if ((is_word_character(before(at)) && is_word_character(first_character(form))) ||
            ending > (term.exact_case ? 0 : std::min(longest_ending, form.size() / 2)))
          continue;
        found.push_back(take(word));
      }
    }
    if (found.size() < alike.size()) return;
    std::ranges::sort(found, {}, &Extent::begin);
    for (std::size_t index = 0; index < alike.size(); ++index) matches_.places[alike[index]] = found[index];
  }

  bool keeps_signs(std::string_view source, std::string_view written) const {
    if (has_minus(source) && !has_minus(written)) return false;
    const std::string_view unit = unit_sign(source);
    if (unit.empty() || unit_sign(written) == unit) return true;
    if (!unit_sign(written).empty()) return false;
    const std::string folded = fold_case(hypothesis_);
    return hypothesis_.find(unit) < hypothesis_.size() ||
           std::ranges::any_of(unit_names(unit, language_),
                               [&](const std::string& name) { return folded.find(name) < folded.size(); });
  }

  bool has_value(const MaskedItem& item, const Number& written) const {
    const std::string digits = find_numbers(item.extent.of(source_.text)).front().digits;
    return digits == written.digits ||
           (!item.is_copied &&
            is_same_time(digits, std::string_view(source_.text).substr(item.extent.end), written.digits));
  }

  void match_numbers() {
    const std::string text = rest_;
    for (const Number& number : find_numbers(text)) {
      bool is_sample = false;
      bool placed = false;
      for (std::size_t index = 0; index < source_.items.size() && !placed; ++index) {
        const MaskedItem& item = source_.items[index];
        const std::string_view read = form_of(index);
        if (!is_written_as_number(source_, item) || !has_value(item, number)) continue;
        is_sample = item.is_copied;
        const std::string_view written =
            read == find_numbers(read).front().text ? number.text : with_signs(text, number.text);
        const Extent extent = extent_in(text, written);
        if (matches_.places[index] || !keeps_signs(read, written) || extent.of(rest_) != written) continue;
        matches_.places[index] = take(extent);
        placed = true;
      }
      if (!placed && is_sample) matches_.surplus.push_back(take(extent_in(text, number.text)));
    }
  }

  // A placeholder that the source lacks can crash the program whose message this is.
  void find_new_codes(std::string_view own) {
    for (const DialectRole role : {DialectRole::argument, DialectRole::tag}) {
      for (const Extent extent : find_codes(role, rest_)) {
        const std::string_view code = extent.of(rest_);
        if (code.find(taken) == std::string_view::npos && own.find(code) == std::string_view::npos)
          matches_.surplus.push_back(take(extent));
      }
    }
  }

  // The source with its items blanked out.
  std::string unprotected_text() const {
    std::string text = source_.text;
    for (const MaskedItem& item : source_.items)
      text.replace(item.extent.begin, item.extent.size(), item.extent.size(), ' ');
    return text;
  }

  void find_reserved_signs(std::string_view own) {
    for (const char sign : source_.segment->reserved_characters) {
      auto allowed = std::ranges::count(own, sign);
      for (std::size_t at = 0; (at = rest_.find(sign, at)) != std::string::npos; ++at) {
        if (--allowed < 0) matches_.surplus.push_back({at, at + 1});
      }
    }
  }

  void count_faults() {
    matches_.faults = static_cast<int>(matches_.surplus.size());
    std::optional<std::size_t> previous;
    for (std::size_t index = 0; index < source_.items.size(); ++index) {
      const MaskedItem& item = source_.items[index];
      const std::optional<Extent>& place = matches_.places[index];
      if (!place)
        ++(item.item->kind == Item::Kind::term && !item.is_copied ? matches_.missing_terms : matches_.faults);
      if (!place || !item.item->ordered) continue;
      if (previous && !matches_.out_of_order && matches_.places[*previous]->begin > place->begin)
        matches_.out_of_order = previous;
      previous = index;
    }
  }

  const MaskedSource& source_;
  std::string_view hypothesis_;
  std::string_view language_;
  std::string rest_;
  ItemMatches matches_;
};

}  // namespace

ItemMatches match_items(const MaskedSource& source, std::string_view hypothesis, std::string_view language) {
  return ItemMatcher(source, hypothesis, language).run();
}

Words matched_words(std::string_view hypothesis, const ItemMatches& matches) {
  std::vector<Extent> whole = matches.surplus;
  for (const std::optional<Extent>& place : matches.places) {
    if (place) whole.push_back(*place);
  }
  std::ranges::sort(whole, {}, &Extent::begin);
  const std::vector<Extent> extents = split_words(hypothesis, whole);
  Words words = words_at(hypothesis, extents);
  const auto word_at = [&](Extent extent) -> Word& {
    return words[std::ranges::find(extents, extent) - extents.begin()];
  };
  for (const Extent extent : matches.surplus) word_at(extent).item = Word::surplus;
  for (int index = 0; index < std::ssize(matches.places); ++index) {
    if (matches.places[index]) word_at(*matches.places[index]).item = index;
  }
  return words;
}

}  // namespace tolk
