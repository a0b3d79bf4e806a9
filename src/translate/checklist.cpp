#include "translate/checklist.h"

#include <algorithm>
#include <utility>

#include "text/capitals.h"
#include "text/characters.h"
#include "text/numbers.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Overwrites what has been found, so that nothing is found inside it.
constexpr char ticked = '\1';

bool word_before(std::string_view text, std::size_t at) {
  return joins_word(last_character(text.substr(0, at)));
}

bool word_after(std::string_view text, std::size_t at) {
  return joins_word(first_character(text.substr(at)));
}

}  // namespace

Checklist::Checklist(const Reading& reading, std::string signs, Attempt attempt, Vocabulary target)
    : reading_(reading),
      signs_(std::move(signs)),
      guided_(attempt != Attempt::free),
      target_(std::move(target)),
      source_signs_(reading.text) {
  for (int slot = 0; slot < std::ssize(reading.slots); ++slot) {
    add_entry(slot);
    const Extent source = reading.slots[slot].source;
    std::fill(source_signs_.begin() + source.begin, source_signs_.begin() + source.end, ticked);
  }
  // "March" can be 3月. But a number that a guided search adds is a wrong copy, and X3 a wrong stand-in.
  other_numbers_ = (!guided_ && !reading.has_stand_ins) || !find_numbers(source_signs_).empty();
  std::erase_if(source_signs_, [&](char sign) { return signs_.find(sign) == std::string::npos; });
  std::ranges::stable_sort(entries_, std::greater(), [](const Entry& entry) { return entry.form.size(); });
  if (!guided_) return;
  for (const Entry& entry : entries_) {
    add_phrases(reading.slots[entry.slots.front()].form);
    if (!entry.capitalised.empty()) add_phrases(entry.capitalised);
  }
}

void Checklist::add_entry(int slot) {
  const auto& [span, written, source] = reading_.slots[slot];
  const Role role = span->role;
  const std::string form = role == Role::number ? find_numbers(written).front().digits : written;
  auto entry =
      std::ranges::find_if(entries_, [&](const Entry& one) { return one.role == role && one.form == form; });
  if (entry == entries_.end()) entry = entries_.insert(entry, {role, form});
  entry->slots.push_back(slot);
  if (role == Role::term && capitalised(form) != form) entry->capitalised = capitalised(form);
  entry->touches_before |= !word_after(form, 0) || word_before(reading_.text, source.begin);
  // A term may have an ending, if that is the model's own idea.
  entry->touches_after |= !word_before(form, form.size()) || word_after(reading_.text, source.end) ||
                          (role == Role::term && !guided_);
}

// After a space, and right after a sign such as a bracket.
void Checklist::add_phrases(const std::string& text) {
  const auto add = [&](std::vector<int> ids) {
    if (ids.empty()) return;
    const int lead = ids.size() > 1 && target_.is_blank(ids.front()) ? 2 : 1;
    phrases_.push_back({std::move(ids), lead});
  };
  add(target_.encode(text));
  const std::vector<int> sign = target_.encode("(");
  const std::vector<int> both = target_.encode("(" + text);
  const auto [sign_end, rest] = std::ranges::mismatch(sign, both);
  if (sign_end == sign.end()) add({rest, both.end()});
}

bool Checklist::find_entry(const Entry& entry, std::string& text, bool ended, SlotPlaces& places) const {
  std::size_t count = 0;
  const auto take = [&](std::size_t begin, std::size_t end) {
    if ((!entry.touches_before && word_before(text, begin)) ||
        (!entry.touches_after && word_after(text, end)))
      return true;
    std::fill(text.begin() + begin, text.begin() + end, ticked);
    if (count == entry.slots.size()) return entry.role == Role::term || (!ended && end == text.size());
    places[entry.slots[count++]] = {begin, end};
    return true;
  };
  if (const std::size_t at = entry.capitalised.empty() ? std::string::npos : text.find(entry.capitalised);
      at != std::string::npos && !has_letter(std::string_view(text).substr(0, at))) {
    take(at, at + entry.capitalised.size());
  }
  for (std::size_t at = 0; (at = text.find(entry.form, at)) != std::string::npos; ++at) {
    if (!take(at, at + entry.form.size())) return false;
  }
  return true;
}

bool Checklist::find_digits(std::string_view text, bool ended, SlotPlaces& places) const {
  for (const Number& number : find_numbers(text)) {
    const std::size_t begin = number.text.data() - text.data();
    const std::size_t end = begin + number.text.size();
    const bool settled = ended || !number_may_go_on(text.substr(end));
    const auto entry = std::ranges::find_if(
        entries_, [&](const Entry& one) { return one.role == Role::number && one.form == number.digits; });
    if (entry == entries_.end()) {
      if (settled && !other_numbers_) return false;
      continue;
    }
    const auto slot = std::ranges::find_if(entry->slots, [&](int one) { return !places[one]; });
    if (slot != entry->slots.end()) {
      places[*slot] = {begin, end};
    } else if (settled) {
      return false;
    }
  }
  return true;
}

bool Checklist::is_in_order(const SlotPlaces& places) const {
  std::size_t reached = 0;
  for (std::size_t slot = 0; slot < places.size(); ++slot) {
    if (!reading_.slots[slot].span->ordered) continue;
    if (places[slot] && places[slot]->begin < reached) return false;
    reached = places[slot] ? places[slot]->end : std::string::npos;
  }
  return true;
}

bool Checklist::has_stray_sign(std::string_view text) const {
  return std::ranges::any_of(signs_, [&](char sign) {
    return std::ranges::count(text, sign) > std::ranges::count(source_signs_, sign);
  });
}

std::optional<SlotPlaces> Checklist::find(std::string_view text, bool ended) const {
  SlotPlaces places(reading_.slots.size());
  std::string rest(text);
  for (const Entry& entry : entries_) {
    if (entry.role != Role::number && !find_entry(entry, rest, ended, places)) return std::nullopt;
  }
  if (!find_digits(rest, ended, places) || !is_in_order(places) || has_stray_sign(rest)) return std::nullopt;
  return places;
}

std::optional<int> Checklist::missing(std::span<const int> ids, bool ended) const {
  const std::optional<SlotPlaces> places = find(target_.decode(ids), ended);
  if (!places) return std::nullopt;
  return static_cast<int>(std::ranges::count(*places, false, &std::optional<Extent>::has_value));
}

}  // namespace tolk
