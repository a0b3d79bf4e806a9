#pragma once

#include <cstddef>

#include "data/pair_spool.h"

// Deduplication: finds training pairs that repeat an earlier one, or overlap with the validation or test set.
namespace tolk {

struct DeduplicationRules {
  bool drop_duplicates = false;  // pairs that equal an earlier one on both sides
  bool drop_overlap = false;     // pairs whose source is in the validation or the test set
};

// Pairs with an empty side are not counted, and one that is dropped for its overlap is no duplicate.
struct DuplicateCounts {
  std::size_t in_test = 0;
  std::size_t in_valid = 0;  // and not in the test set
  std::size_t duplicates = 0;
};

// Counts duplicates and overlap, and erases those that `rules` drop. It is an Error if no pair is left.
// `directions` has the corpora of each: a pair that two of them share is no duplicate.
DuplicateCounts deduplicate(PairSpool& corpora, const TextPairs& valid, const TextPairs& test,
                            const DeduplicationRules& rules,
                            const std::vector<CorpusChoice>& directions = {{}});

// Logs what was dropped and what was kept, with the recipe's keys that decide it.
void log_duplicates(const DuplicateCounts& counts, const DeduplicationRules& rules);

}  // namespace tolk
