#pragma once

#include <span>
#include <vector>

#include "text/vocabulary.h"

namespace tolk {

// Cuts a line's pieces into parts of about equal size and at most `longest` pieces. A cut falls between
// words where it can, else between characters, so a part may always hold the bytes of one character.
std::vector<std::span<const int>> cut_into_parts(std::span<const int> ids, int longest,
                                                 const Vocabulary& vocabulary);

}  // namespace tolk
