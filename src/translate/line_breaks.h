#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace tolk {

// The spaces that a line break takes the place of. There are none between Chinese or Japanese characters.
struct LineBreak {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// For each of the rising `shares` of a trimmed text, the nearest place between words and outside placeholders
// and tags. Fewer if the text has too few such places.
std::vector<LineBreak> choose_line_breaks(std::string_view text, std::span<const double> shares);

}  // namespace tolk
