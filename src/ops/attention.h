#pragma once

#include <span>

#include "kernels/attention.h"
#include "ops/context.h"
#include "tensor/tokens.h"

namespace tolk {

// For each query, the rows of the keys that it may look at. This one list stands for padding masks, the
// causal mask and a cache that search has reordered. It must live in the arena.
using Visible = kernel::Visible;

// Query i sees all of sentence sentence_of[i].
Visible whole_sentences(Context& ctx, const Sentences& keys, std::span<const int> sentence_of);

// The most keys that any query sees, which is how wide a bias must be.
int most_visible(Visible visible);

struct AttentionOptions {
  int heads = 1;
  float scale = 1;
  Tensor bias;           // added to the scores: row (query · heads + head), a column for each visible key
  AttentionPlace place;  // for Context::attention_record
};

// softmax(scale · q kᵀ + bias) v for each head, side by side. With empty q and k, the bias alone decides.
Tensor attention(Context& ctx, Tensor q, Tensor k, Tensor v, Visible visible,
                 const AttentionOptions& options);

// score(i, j) = v · tanh(q[i] + k[j]), laid out as the bias of one head (Bahdanau et al. 2015).
Tensor additive_scores(Context& ctx, Tensor q, Tensor k, const Weight& v, Visible visible);

}  // namespace tolk
