#pragma once

#include "tensor/matrix.h"
#include "tensor/weight.h"

namespace tolk::kernel {

// Lay a matrix out as the right-hand side of matmul(): as it is, or transposed. The layout belongs to the
// instruction set in use. Packing the same shape again allocates nothing.
void pack(Packed& packed, Matrix w);
void pack_transposed(Packed& packed, Matrix w);

// What happens to each tile of a product while it is still in registers.
struct Finish {
  const float* bias = nullptr;
  bool add = false;  // y += instead of y =
  bool relu = false;
};

// y = x w    x: [rows, w.depth]    y: [rows, w.width]
void matmul(Matrix y, Matrix x, const Packed& w, Finish finish = {});

}  // namespace tolk::kernel
