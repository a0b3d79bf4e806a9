#pragma once

#include <array>
#include <cstddef>

#include "tensor/matrix.h"

namespace tolk {

// The gradient of one allocation. It has memory only while the backward pass needs it.
struct Gradient {
  const float* values = nullptr;  // the start of the allocation that it belongs to
  std::size_t size = 0;
  float* data = nullptr;
  std::size_t capacity = 0;
};

// A matrix that knows its gradient, so a slice of it has the same slice of the gradient.
struct Tensor : Matrix {
  Gradient* gradient = nullptr;  // none for a constant, and outside training

  Tensor slice_rows(int first, int count) const { return {Matrix::slice_rows(first, count), gradient}; }
  Tensor slice_cols(int first, int count) const { return {Matrix::slice_cols(first, count), gradient}; }
};

// Equal parts, side by side.
template <int parts>
std::array<Tensor, parts> split(Tensor x) {
  std::array<Tensor, parts> result;
  const int cols = x.cols / parts;
  for (int part = 0; part < parts; ++part) result[part] = x.slice_cols(part * cols, cols);
  return result;
}

}  // namespace tolk
