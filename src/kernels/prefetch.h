#pragma once

#include "tensor/memory.h"
#include "tolk/tensor.h"

namespace tolk::kernel {

// Starts to fetch x into the cache. It must be inlined: GCC takes a function that only prefetches for one
// that does nothing, and drops its calls.
[[gnu::always_inline]] inline void prefetch(Matrix x) {
  for (int row = 0; row < x.rows; ++row) {
    for (int col = 0; col < x.cols; col += cache_line_floats) __builtin_prefetch(x[row] + col);
  }
}

}  // namespace tolk::kernel
