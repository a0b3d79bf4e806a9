#pragma once

#include "ops/context.h"
#include "tolk/operators.h"

namespace tolk {

// The most keys that any query sees, which is how wide a bias must be.
int most_visible(Visible visible);

// attention() to the result of kernel::pair_keys_and_values(). It has no backward pass, and cannot be traced.
Tensor attention_to_pairs(Context& ctx, Tensor q, Tensor pairs, Visible visible,
                          const AttentionOptions& options);

// score(i, j) = v · tanh(q[i] + k[j]), laid out as the bias of one head (Bahdanau et al. 2015).
Tensor additive_scores(Context& ctx, Tensor q, Tensor k, const Weight& v, Visible visible);

// T5's relative positions: how distances share the rows of a table (Raffel et al. 2020). Half of a side's
// rows hold one distance each, and the rest hold ranges that widen logarithmically up to `max_distance`.
struct DistanceBuckets {
  int count = 32;
  int max_distance = 128;
  bool both_sides = true;  // whether keys after the query get half of the rows

  int bucket(int query_position, int key_position) const;
};

// An attention bias that depends on distance alone. `table` is [buckets, heads], and a key's position is its
// place among those that the query can see.
Tensor relative_bias(Context& ctx, const Weight& table, DistanceBuckets buckets,
                     std::span<const int> query_positions, Visible visible);

}  // namespace tolk
