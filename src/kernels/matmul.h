#pragma once

#include "tolk/tensor.h"

namespace tolk::kernel {

// dw += dyᵀ x    dy: [rows, out]    x: [rows, in]    dw: [out, in]
void add_transposed_matmul(Matrix dw, Matrix dy, Matrix x);

}  // namespace tolk::kernel
