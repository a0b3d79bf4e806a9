#pragma once

#include <optional>
#include <string_view>
#include <vector>
#include "translate/protect/masked_source.h"
#include "translate/words/words.h"

namespace tolk {

// Where a hypothesis has the items of its source. Matching goes by text, so it does not matter which pieces
// spell an item.
struct ItemMatches {
  std::vector<std::optional<Extent>> places;  // one for each item
  std::vector<Extent> surplus;                // codes and reserved signs beyond those of the source
  int faults = 0;                             // the surplus, and the missing placeholders and numbers
  int missing_terms = 0;
  // The first item that stands after a later one, although both must keep their order.
  std::optional<std::size_t> out_of_order;
};

// Looks for the items in a hypothesis that is written in `language`.
ItemMatches match_items(const MaskedSource& source, std::string_view hypothesis, std::string_view language);

// Splits a hypothesis into words, keeping each matched item as one.
Words matched_words(std::string_view hypothesis, const ItemMatches& matches);

}  // namespace tolk
