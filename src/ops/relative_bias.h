#pragma once

#include <span>

#include "ops/attention.h"

namespace tolk {

// How distances share the rows of a table (Raffel et al. 2020). Half of a side's rows hold one distance each,
// and the rest hold ranges that widen logarithmically up to `max_distance`.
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
