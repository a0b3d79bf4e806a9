#pragma once

#include <string_view>

#include "data/pair_spool.h"

namespace tolk {

// Splits off a validation or test set: moves `count` pairs with different sources and no empty side out of
// `corpora`. Other translations of those sources are dropped and counted in the log, so that none is trained
// on. The choice depends on the text alone, not on its order or a seed. Call it again for a second set. `key`
// names the setting in messages, such as "data.valid.hold_out".
TextPairs hold_out(PairSpool& corpora, int count, std::string_view key);

// The pairs that hold_out() would take if there were only the `chosen` corpora. None is removed.
TextPairs choose_hold_out(const PairSpool& corpora, const CorpusChoice& chosen, int count,
                          std::string_view key);

// Erases the pairs of the `chosen` corpora that have a sentence of `held`, on whichever side, and counts
// them.
std::size_t erase_sentences_of(const TextPairs& held, PairSpool& corpora, const CorpusChoice& chosen = {});

}  // namespace tolk
