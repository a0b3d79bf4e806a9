#pragma once

#include "kernels/products/quantise.h"
#include "kernels/products/weight_form.h"

namespace tolk::kernel {

// A weight in int8, in the layout that files store, with the kernel that reads it.
class Int8Form : public WeightForm {
 public:
  explicit Int8Form(Matrix shape, Grid grid = {});

  std::optional<Precision> precision() const override { return Precision::int8; }
  void prepare(Matrix w) override { quantise_weight(quantised(), w); }
  void copy_row(float* y, int row) const override { dequantise_row(y, quantised(), row); }
  Input input(Arena& arena, Matrix x) const override;
  void multiply_block(Matrix y, Input x, int first_row, int first_col, Epilogue epilogue) const override;

  // For other kernels: x, rounded as input() does it. With VNNI its bytes are too large for 16-bit sums.
  virtual DenseInt8Rows dense_input(Arena& arena, Matrix x) const;
  virtual bool uses_vnni() const { return false; }

  Quantised quantised() const {
    return {reinterpret_cast<std::uint32_t*>(data(0)), data(1), data(2), depth, width};
  }
};

}  // namespace tolk::kernel
