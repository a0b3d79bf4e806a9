#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "data/mixture.h"
#include "tolk/tokens.h"

namespace tolk {

// Indices of sentence pairs.
using Batch = std::vector<int>;

// One epoch: every pair once, or as often as `mixture` says, shuffled by `seed` and `epoch`, in batches of at
// most `batch_tokens` target tokens. Only a pair that is longer by itself makes a larger one. Nothing is
// padded, so lengths are mixed.
std::vector<Batch> shuffled_batches(const Sentences& targets, int batch_tokens, std::uint64_t seed, int epoch,
                                    const Mixture& mixture = {});

// The same in the corpus's own order, for validation.
std::vector<Batch> ordered_batches(const Sentences& targets, int batch_tokens);

// For running a model: hands every sentence to `work` once, in batches of similar lengths, on up to `threads`
// threads. No two calls with the same `worker` overlap.
void for_each_batch(const Sentences& sentences, int batch_tokens, int threads,
                    const std::function<void(int worker, const Batch&)>& work);

}  // namespace tolk
