#include "translate/words/breaks.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>

#include "text/characters.h"
#include "text/sentences.h"

namespace tolk {
namespace {

struct BreakPlace {
  std::size_t word;
  double position;  // in bytes
  double cost;      // in lines: how far a break would rather move than stand here
};

bool is_terminal(int code) { return u_hasBinaryProperty(code, UCHAR_TERMINAL_PUNCTUATION) != 0; }

double break_cost(std::span<const Word> words, std::size_t index) {
  const Word& before = words[index - 1];
  const int last = last_character(before.text);
  if (is_terminal(last) || u_charType(last) == U_DASH_PUNCTUATION) return -0.35;
  const auto is_short = [](const Word& word) { return word.text.size() <= 3 && is_content(word); };
  return (is_short(before) ? 0.2 : 0) - (is_short(words[index]) ? 0.05 : 0);
}

}  // namespace

std::vector<std::size_t> choose_breaks(std::span<const Word> words, std::span<const double> shares) {
  std::vector<BreakPlace> places;
  double length = 0;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const Word& word = words[index];
    const int first = first_character(word.text);
    const bool may_break =
        index > 0 && !is_terminal(first) &&
        (word.space.empty() ? is_unspaced(last_character(words[index - 1].text)) && u_isalpha(first) != 0
                            : word.space.front() == ' ');
    if (may_break) places.push_back({index, length, break_cost(words, index)});
    length += static_cast<double>(word.space.size() + word.text.size());
  }
  const double line = length / static_cast<double>(shares.size() + 1);
  shares = shares.first(std::min(shares.size(), places.size()));
  std::vector<std::size_t> chosen;
  auto next = places.begin();
  for (const double share : shares) {
    const auto cost = [&](const BreakPlace& place) {
      return std::abs(place.position - share * length) / line + place.cost;
    };
    const auto room_end = places.end() - static_cast<std::ptrdiff_t>(shares.size() - chosen.size() - 1);
    next = std::ranges::min_element(next, room_end, {}, cost);
    chosen.push_back(next++->word);
  }
  return chosen;
}

}  // namespace tolk
