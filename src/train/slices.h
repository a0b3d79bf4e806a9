#pragma once

#include <span>
#include <vector>

#include "data/batches.h"

namespace tolk {

// Deals a batch to `workers` in slices of nearly equal cost. costs[i] is that of batch[i]. Each slice has
// its costliest examples first, so its micro-batches hold similar lengths, which recurrent layers prefer.
std::vector<Batch> deal_slices(const Batch& batch, std::span<const int> costs, int workers);

// Cuts a slice into nearly equal parts of at most `max_tokens`. An example that is longer stands alone.
std::vector<std::span<const int>> micro_batches(const Batch& slice, const Sentences& targets, int max_tokens);

int count_tokens(std::span<const int> examples, const Sentences& targets);

}  // namespace tolk
