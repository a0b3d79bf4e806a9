#include "translate/line_breaks.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>

#include "text/characters.h"
#include "text/items.h"
#include "text/sentences.h"

namespace tolk {
namespace {

std::vector<LineBreak> possible_line_breaks(std::string_view text) {
  std::vector<bool> in_item(text.size());
  for (const Item& item : find_items(text)) {
    std::fill_n(in_item.begin() + (item.text.data() - text.data()), item.text.size(), true);
  }
  std::vector<LineBreak> places;
  int previous = ' ';
  std::size_t word_end = 0;
  for_each_character(text, [&](int code, std::string_view bytes) {
    const std::size_t at = bytes.data() - text.data();
    const bool after_space = previous == ' ' && word_end > 0 && !in_item[at - 1];
    const bool between_ideographs =
        !in_item[at] && u_isalpha(code) != 0 && is_unspaced(code) && is_unspaced(previous);
    previous = code;
    // A line of nothing but white space would end a subtitle.
    if (u_isUWhiteSpace(code) != 0) return;
    if (after_space || between_ideographs) places.push_back({word_end, at});
    word_end = at + bytes.size();
  });
  return places;
}

}  // namespace

std::vector<LineBreak> choose_line_breaks(std::string_view text, std::span<const double> shares) {
  if (shares.empty()) return {};
  std::vector<LineBreak> places = possible_line_breaks(text);
  if (places.size() <= shares.size()) return places;
  std::vector<LineBreak> chosen;
  std::size_t next = 0;
  for (const double share : shares) {
    const auto distance = [&](std::size_t place) {
      return std::abs(places[place].begin - share * text.size());
    };
    const std::size_t last = places.size() - (shares.size() - chosen.size());
    while (next < last && distance(next + 1) < distance(next)) ++next;
    chosen.push_back(places[next++]);
  }
  return chosen;
}

}  // namespace tolk
