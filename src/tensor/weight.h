#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "tolk/tensor.h"

namespace tolk {

enum class Precision { fp32, bf16, int8 };

// A view of the right-hand side of a product, laid out in the order in which the kernel reads it.
struct Packed {
  float* panels = nullptr;
  int depth = 0;      // the summed dimension
  int width = 0;      // the columns of the result
  bool bf16 = false;  // then each float's place holds two values, and products round their other factor too

  bool empty() const { return panels == nullptr; }
};

// The same in 8 bits: W[i][k] = scales[i] · byte · balance[k]. See kernels/quantise.h.
struct Quantised {
  std::uint32_t* panels = nullptr;
  float* scales = nullptr;
  float* balance = nullptr;
  int depth = 0;
  int width = 0;

  bool empty() const { return panels == nullptr; }
};

// One learned matrix, [out, in], or a vector as a single row. A model that was loaded to be run holds each
// weight in one form only: `values` has no data where `forward` or `quantised` stands for it.
struct Weight {
  std::string name;
  Matrix values;
  std::size_t offset = 0;    // its place in the flat buffer of all parameters, and of their gradients
  float learning_share = 1;  // of the learning rate
  bool is_factor = false;    // of matrix products
  bool is_table = false;     // whose rows are looked up

  Packed forward;       // for x Wᵀ
  Packed backward;      // for dy W, in training only
  Quantised quantised;  // for x Wᵀ

  bool frozen() const { return learning_share == 0; }  // then its gradient means nothing
  int rows() const { return values.rows; }
  int cols() const { return values.cols; }
  std::size_t size() const { return static_cast<std::size_t>(rows()) * cols(); }
};

}  // namespace tolk
