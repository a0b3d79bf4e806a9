#pragma once

#include <string_view>

#include "data/pair_spool.h"

namespace tolk {

// Takes `count` pairs out of `corpora` and returns them, each with another source sentence and no empty side.
// Other translations of those sentences are removed too, and counted in the log, so no source sentence is on
// both sides. The choice follows from the sentences alone, not from their order or any seed. Call it again
// for a second set. `key` names the setting in messages, such as "data.valid.hold_out".
TextPairs hold_out(PairSpool& corpora, int count, std::string_view key);

}  // namespace tolk
