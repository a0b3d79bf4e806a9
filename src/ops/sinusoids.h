#pragma once

#include <span>

#include "tolk/operators.h"

namespace tolk {

// Toolkits differ in their sinusoidal positions. With n = dim / 2, the paper's frequencies are 10000^(-i / n)
// for i < n. Marian and fairseq divide by n - 1, and fairseq also counts positions from 2.
enum class SinusoidKind { paper, marian, fairseq };

void add_sinusoids_of_kind(Context& ctx, Tensor x, std::span<const int> positions, SinusoidKind kind);

}  // namespace tolk
