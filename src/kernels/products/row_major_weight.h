#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/products/int8.h"
#include "tensor/weight.h"

namespace tolk::kernel {

// Some rows of a weight, with their scales and biases side by side. A search gathers them once and uses them
// at every step. Their memory is the arena's, and is padded beyond the last row for the kernel.
struct ChosenRows {
  std::span<const int> rows;
  const float* scales = nullptr;  // only in int8
  const float* biases = nullptr;
};

// A weight W for products with a few chosen rows, such as the output layer's for a shortlist. The packed
// forms interleave many rows, so that reading one would fetch them all. This one keeps each row in one piece.
class RowMajorWeight {
 public:
  // It reads a weight's fp32 values in place. One that was loaded to run has none, and is copied: in int8 as
  // it is, and otherwise to fp32. `weight` must outlive this.
  explicit RowMajorWeight(const Weight& weight);

  // `bias` has a value for each row of W, or is null.
  ChosenRows choose(Arena& arena, std::span<const int> rows, const float* bias) const;

  // y[i][j] = x[i] · W[rows[j]] + bias[rows[j]]. In int8 that has the same bits as the whole product.
  void multiply(Arena& arena, Matrix y, Matrix x, ChosenRows chosen) const;

 private:
  Matrix values_;  // empty in int8
  const Int8Form* int8_ = nullptr;
  Quantised quantised_;
  int row_bytes_ = 0;  // in int8: whole cache lines
  Pages copy_;
};

}  // namespace tolk::kernel
