#pragma once

#include <span>

#include "ops/context.h"

namespace tolk {

inline constexpr int no_row = -1;  // an id that stands for a zero vector

// y[i] = scale · table[ids[i]]
Tensor look_up(Context& ctx, const Weight& table, std::span<const int> ids, float scale = 1);

// y[i] = √dim · table[ids[i]]. The factor lets a table that is small enough to make logits give inputs of
// unit size (Vaswani et al. 2017, section 3.4).
Tensor embed(Context& ctx, const Weight& table, std::span<const int> ids);

// Adds to each row, in place, sin(position / 10000^(2i / dim)) for i < dim / 2, and then the cosines.
void add_sinusoids(Context& ctx, Tensor x, std::span<const int> positions);

}  // namespace tolk
