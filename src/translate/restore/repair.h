#pragma once

#include <vector>

#include "translate/protect/masked_source.h"
#include "translate/words/words.h"

namespace tolk {

// Repairs aligned words so that they hold each placeholder and number once. Surplus copies are removed. A
// missing item replaces the word that is aligned to it, or else goes between the translations of its
// neighbours. Returns the items that were missing.
std::vector<const Item*> repair_items(Words& words, const MaskedSource& source);

}  // namespace tolk
