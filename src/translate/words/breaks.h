#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "translate/words/words.h"

namespace tolk {

// Chooses where to break `words` into lines or cues. `shares` are ascending fractions of their length. For
// each, the result has the index of the word that starts the next line: near that fraction, if possible after
// punctuation, and not after a short word such as an article. It has fewer indices if the words offer too few
// places for a break.
std::vector<std::size_t> choose_breaks(std::span<const Word> words, std::span<const double> shares);

}  // namespace tolk
