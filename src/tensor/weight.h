#pragma once

#include <cstddef>
#include <string>

#include "tensor/buffer.h"
#include "tensor/matrix.h"

namespace tolk {

// The right-hand side of a product, laid out in the order in which the kernel reads it.
struct Packed {
  Buffer panels;
  int depth = 0;  // the summed dimension
  int width = 0;  // the columns of the result

  bool empty() const { return width == 0; }
};

// One learned matrix, [out, in], or a vector as a single row.
struct Weight {
  std::string name;
  Matrix values;
  std::size_t offset = 0;    // its place in the flat buffer of all parameters, and of their gradients
  float learning_share = 1;  // of the learning rate

  Packed forward;   // for x Wᵀ
  Packed backward;  // for dy W, in training only

  bool frozen() const { return learning_share == 0; }  // then its gradient means nothing
  int rows() const { return values.rows; }
  int cols() const { return values.cols; }
  std::size_t size() const { return static_cast<std::size_t>(rows()) * cols(); }
};

}  // namespace tolk
