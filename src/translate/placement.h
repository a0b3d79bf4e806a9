#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "translate/checklist.h"
#include "translate/piece_links.h"

namespace tolk {

// Puts `text` in place of some bytes of a translation.
struct Edit {
  Extent extent;
  std::string text;
};

// Puts the marks of `reading` between the words of its translation: a pair around the words that come from
// those that it was around, and any other mark between those that come from its two sides. Pairs stay well
// nested, and the other marks of one pair keep their order. `places` has every slot.
std::vector<Edit> place_marks(const Reading& reading, std::string_view translation, const SlotPlaces& places,
                              const PieceLinks& links, const Vocabularies& vocabularies);

}  // namespace tolk
