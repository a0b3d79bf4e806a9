#pragma once

#include <cstddef>

#include "data/pair_spool.h"

// Cleaning that looks at the text alone: training pairs that repeat each other, or a held set.
namespace tolk {

struct RepeatRules {
  bool drop_duplicates = false;  // pairs that equal an earlier one on both sides
  bool drop_overlap = false;     // pairs whose source is in the validation or the test set
};

// A pair with an empty side is in none of these, and one that is dropped for its overlap is no duplicate.
struct RepeatCounts {
  std::size_t in_test = 0;
  std::size_t in_valid = 0;  // and not in the test set
  std::size_t duplicates = 0;
};

// Counts both kinds, and takes those that the rules say out of `corpora`. None left is an Error.
RepeatCounts clean_repeats(PairSpool& corpora, const TextPairs& valid, const TextPairs& test,
                           const RepeatRules& rules);

// What was dropped, what was kept, and the keys that decide it.
void log_repeats(const RepeatCounts& counts, const RepeatRules& rules);

}  // namespace tolk
