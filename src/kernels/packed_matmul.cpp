// Products with packed weights. oneDNN cannot keep weights packed on AVX2, and packing them again at every
// call costs most where rows are few: in recurrent steps and in search.
#include "kernels/packed_matmul.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/packed_matmul.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

// A tile of the result stays in 12 registers. Its rows of x stay in the first cache, and a block of
// panels, each `panel_width` columns of w, stays in the second.
constexpr int tile_rows = 6;
constexpr int panel_width = 2 * lanes;
constexpr int block_depth = 512;
constexpr int block_floats = 48 * 1024;

int panels_for(int width) { return (width + panel_width - 1) / panel_width; }

template <int rows>
HWY_INLINE void multiply_tile(Matrix y, Matrix x, const float* panel, Finish finish) {
  std::array<Vector, rows> low;
  std::array<Vector, rows> high;
#pragma GCC unroll 8
  for (int i = 0; i < rows; ++i) {
    low[i] = finish.bias ? hn::LoadU(floats, finish.bias) : all(0);
    high[i] = finish.bias ? hn::LoadU(floats, finish.bias + lanes) : all(0);
    hwy::Prefetch(y[i]);
  }
#pragma GCC unroll 4
  for (int k = 0; k < x.cols; ++k, panel += panel_width) {
    const Vector w_low = hn::Load(floats, panel);
    const Vector w_high = hn::Load(floats, panel + lanes);
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
      const Vector factor = all(x[i][k]);
      low[i] = hn::MulAdd(factor, w_low, low[i]);
      high[i] = hn::MulAdd(factor, w_high, high[i]);
    }
  }
  auto store = [&](Vector sum, float* place) HWY_ATTR {
    if (finish.add) sum = sum + hn::LoadU(floats, place);
    hn::StoreU(finish.relu ? hn::ZeroIfNegative(sum) : sum, floats, place);
  };
#pragma GCC unroll 8
  for (int i = 0; i < rows; ++i) {
    store(low[i], y[i]);
    store(high[i], y[i] + lanes);
  }
}

// One tile's rows against a block of whole panels.
template <int rows>
HWY_NOINLINE void multiply_strip(Matrix y, Matrix x, const float* panels, Finish finish) {
  if constexpr (rows > 1) {
    if (y.rows < rows) return multiply_strip<rows - 1>(y, x, panels, finish);
  }
  for (int col = 0; col < y.cols; col += panel_width, panels += x.cols * panel_width) {
    multiply_tile<rows>(y.slice_cols(col, panel_width), x, panels, finish);
    if (finish.bias) finish.bias += panel_width;
  }
}

// The last panel may reach past the edge of y, so its tile goes through a buffer.
void multiply_edge(Matrix y, Matrix x, const float* panel, Finish finish) {
  std::array<float, std::size_t{tile_rows} * panel_width> buffer{};
  std::array<float, panel_width> bias{};
  const Matrix tile = Matrix::dense(buffer.data(), y.rows, panel_width);
  if (finish.bias) std::copy_n(finish.bias, y.cols, bias.data());
  finish.bias = bias.data();
  for (int i = 0; finish.add && i < y.rows; ++i) std::copy_n(y[i], y.cols, tile[i]);
  multiply_strip<tile_rows>(tile, x, panel, finish);
  for (int i = 0; i < y.rows; ++i) std::copy_n(tile[i], y.cols, y[i]);
}

// All of y, for one block of the summed dimension.
void multiply_depth_block(Matrix y, Matrix x, const float* panels, Finish finish) {
  const int depth = x.cols;
  const int block_width = std::max(1, block_floats / depth / panel_width) * panel_width;
  auto from = [&](int col) {
    return Finish{finish.bias ? finish.bias + col : nullptr, finish.add, finish.relu};
  };
  for (int col = 0; col < y.cols; col += block_width) {
    const int cols = std::min(block_width, y.cols - col);
    const int whole = cols / panel_width * panel_width;
    const float* block = panels + static_cast<std::ptrdiff_t>(col) * depth;
    for (int row = 0, rows = 0; row < y.rows; row += rows) {
      // Fewer than four rows cannot hide the latency of the sums, so the last two tiles share evenly.
      const int left = y.rows - row;
      rows = left <= tile_rows ? left : std::min(tile_rows, (left + 1) / 2);
      const Matrix strip = y.slice_rows(row, rows);
      const Matrix factors = x.slice_rows(row, rows);
      multiply_strip<tile_rows>(strip.slice_cols(col, whole), factors, block, from(col));
      if (whole == cols) continue;
      multiply_edge(strip.slice_cols(col + whole, cols - whole), factors, block + whole * depth,
                    from(col + whole));
    }
  }
}

// Panel p holds columns [p · panel_width, (p + 1) · panel_width) of w, row after row, padded with zeros.
void pack_block(float* panels, Matrix w) {
  const int whole = w.cols / panel_width * panel_width;
  for (int k = 0; k < w.rows; ++k) {
    float* line = panels + k * panel_width;
    for (int col = 0; col < whole; col += panel_width, line += w.rows * panel_width) {
      hn::Store(hn::LoadU(floats, w[k] + col), floats, line);
      hn::Store(hn::LoadU(floats, w[k] + col + lanes), floats, line + lanes);
    }
    if (whole == w.cols) continue;
    std::fill(std::copy(w[k] + whole, w[k] + w.cols, line), line + panel_width, 0.0F);
  }
}

void pack_transposed_block(float* panels, Matrix w) {
  for (int first = 0; first < w.rows; first += panel_width, panels += w.cols * panel_width) {
    const int count = std::min(panel_width, w.rows - first);
    if (count < panel_width) std::fill_n(panels, w.cols * panel_width, 0.0F);
    for (int j = 0; j < count; ++j) {
      const float* row = w[first + j];
#pragma GCC unroll 8
      for (int k = 0; k < w.cols; ++k) panels[k * panel_width + j] = row[k];
    }
  }
}

std::size_t block_offset(int first_depth, int width) {
  return static_cast<std::size_t>(first_depth) * panels_for(width) * panel_width;
}

void pack(Packed& packed, Matrix w, bool transposed) {
  packed.depth = transposed ? w.cols : w.rows;
  packed.width = transposed ? w.rows : w.cols;
  packed.panels.resize(block_offset(packed.depth, packed.width));
  for (int first = 0; first < packed.depth; first += block_depth) {
    const int depth = std::min(block_depth, packed.depth - first);
    float* block = packed.panels.data() + block_offset(first, packed.width);
    if (transposed) {
      pack_transposed_block(block, w.slice_cols(first, depth));
    } else {
      pack_block(block, w.slice_rows(first, depth));
    }
  }
}

void matmul(Matrix y, Matrix x, const Packed& w, Finish finish) {
  for (int first = 0; first < w.depth; first += block_depth) {
    const int depth = std::min(block_depth, w.depth - first);
    const Finish part{.bias = first == 0 ? finish.bias : nullptr,
                      .add = finish.add || first > 0,
                      .relu = finish.relu && first + depth == w.depth};
    multiply_depth_block(y, x.slice_cols(first, depth), w.panels.data() + block_offset(first, w.width), part);
  }
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(pack);
HWY_EXPORT(matmul);

void pack(Packed& packed, Matrix w) { HWY_DYNAMIC_DISPATCH(pack)(packed, w, false); }
void pack_transposed(Packed& packed, Matrix w) { HWY_DYNAMIC_DISPATCH(pack)(packed, w, true); }

void matmul(Matrix y, Matrix x, const Packed& w, Finish finish) {
  HWY_DYNAMIC_DISPATCH(matmul)(y, x, w, finish);
}

}  // namespace tolk::kernel
#endif
