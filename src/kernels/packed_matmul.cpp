// Products with packed weights. oneDNN cannot keep weights packed on AVX2, and packing them again at every
// call costs most where rows are few: in recurrent steps and in search.
#include "kernels/packed_matmul.h"

#include <algorithm>
#include <array>

#include "kernels/lookahead.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/packed_matmul.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

// A tile of the result stays in 12 registers, or 24 of AVX-512's. Its rows of x stay in the first cache, and
// a block of panels, each `panel_width` columns of w, stays in the second.
constexpr int tile_rows = 6;
constexpr int tile_panels = lanes == 16 ? 2 : 1;
constexpr int panel_width = 2 * lanes;
constexpr int tile_width = tile_panels * panel_width;
constexpr int block_depth = 512;
constexpr int block_floats = tile_panels * 48 * 1024;

int panels_for(int width) { return (width + panel_width - 1) / panel_width; }

// A sum must wait for the one before it, so a tile of few rows spans several panels to have enough of them.
constexpr int panels_in_tile(int rows) { return rows == 1 ? 4 : rows <= 3 ? 2 : tile_panels; }

HWY_INLINE void store_sum(float* place, Vector sum, Finish finish) {
  if (finish.add) sum = sum + hn::LoadU(floats, place);
  hn::StoreU(finish.relu ? hn::ZeroIfNegative(sum) : sum, floats, place);
}

template <int rows, int panels>
HWY_INLINE void multiply_tile(Matrix y, Matrix x, const float* w, Finish finish, Lookahead& ahead) {
  constexpr int vectors = 2 * panels;
  std::array<std::array<Vector, vectors>, rows> sums;
#pragma GCC unroll 8
  for (int i = 0; i < rows; ++i) {
#pragma GCC unroll 8
    for (int v = 0; v < vectors; ++v) {
      if (v * lanes % cache_line_floats == 0) hwy::Prefetch(y[i] + v * lanes);
      sums[i][v] = finish.bias ? hn::LoadU(floats, finish.bias + v * lanes) : all(0);
    }
  }
  const auto add_products = [&](std::ptrdiff_t k) HWY_ATTR {
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
      const Vector factor = all(x[i][k]);
#pragma GCC unroll 8
      for (int v = 0; v < vectors; ++v) {
        const float* weights = w + (v / 2 * x.cols + k) * panel_width + v % 2 * lanes;
        sums[i][v] = hn::MulAdd(factor, hn::Load(floats, weights), sums[i][v]);
      }
    }
  };
  constexpr int step = std::min(8, Lookahead::step_lines * cache_line_floats / tile_width);
  std::ptrdiff_t k = 0;
  for (; k + step <= x.cols; k += step) {
    if constexpr (panels == tile_panels) ahead.step();
#pragma GCC unroll 8
    for (int next = 0; next < step; ++next) add_products(k + next);
  }
  for (; k < x.cols; ++k) add_products(k);
#pragma GCC unroll 8
  for (int i = 0; i < rows; ++i) {
#pragma GCC unroll 8
    for (int v = 0; v < vectors; ++v) store_sum(y[i] + v * lanes, sums[i][v], finish);
  }
}

// One tile's rows against a block of whole panels.
template <int rows, int panels = panels_in_tile(rows)>
HWY_NOINLINE void multiply_strip(Matrix y, Matrix x, const float* w, Finish finish, Lookahead ahead) {
  if constexpr (rows > 1) {
    if (y.rows < rows) return multiply_strip<rows - 1>(y, x, w, finish, ahead);
  }
  constexpr int width = panels * panel_width;
  int col = 0;
  for (; col + width <= y.cols; col += width, w += x.cols * width) {
    multiply_tile<rows, panels>(y.slice_cols(col, width), x, w, finish.from_col(col), ahead);
  }
  if constexpr (panels > 1) {
    multiply_strip<rows, 1>(y.slice_cols(col, y.cols - col), x, w, finish.from_col(col), ahead);
  }
}

// The last panel may reach past the edge of y, so its tile goes through a buffer.
void multiply_edge(Matrix y, Matrix x, const float* panel, Finish finish, Lookahead ahead) {
  std::array<float, std::size_t{tile_rows} * panel_width> buffer{};
  std::array<float, panel_width> bias{};
  const Matrix tile = Matrix::dense(buffer.data(), y.rows, panel_width);
  if (finish.bias) std::copy_n(finish.bias, y.cols, bias.data());
  finish.bias = bias.data();
  for (int i = 0; finish.add && i < y.rows; ++i) std::copy_n(y[i], y.cols, tile[i]);
  multiply_strip<tile_rows>(tile, x, panel, finish, ahead);
  for (int i = 0; i < y.rows; ++i) std::copy_n(tile[i], y.cols, y[i]);
}

// All of y, for one block of the summed dimension.
void multiply_depth_block(Matrix y, Matrix x, const float* panels, Finish finish) {
  const int depth = x.cols;
  const int block_width = std::max(1, block_floats / depth / tile_width) * tile_width;
  const int strips = (y.rows + tile_rows - 1) / tile_rows;
  for (int col = 0; col < y.cols; col += block_width) {
    const int cols = std::min(block_width, y.cols - col);
    const int whole = cols / panel_width * panel_width;
    const float* block = panels + static_cast<std::ptrdiff_t>(col) * depth;
    for (int strip = 0, row = 0, rows = 0; strip < strips; ++strip, row += rows) {
      // Tall tiles are the most efficient, so the last two share their rows evenly.
      const int left = y.rows - row;
      rows = left <= tile_rows ? left : std::min(tile_rows, (left + 1) / 2);
      const Matrix sums = y.slice_rows(row, rows);
      const Matrix factors = x.slice_rows(row, rows);
      const Lookahead ahead(block, sizeof(float) * cols * depth, strip, strips);
      multiply_strip<tile_rows>(sums.slice_cols(col, whole), factors, block, finish.from_col(col), ahead);
      if (whole == cols) continue;
      multiply_edge(sums.slice_cols(col + whole, cols - whole), factors, block + whole * depth,
                    finish.from_col(col + whole), ahead);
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

void pack(Packed packed, Matrix w, bool transposed) {
  for (int first = 0; first < packed.depth; first += block_depth) {
    const int depth = std::min(block_depth, packed.depth - first);
    float* block = packed.panels + block_offset(first, packed.width);
    if (transposed) {
      pack_transposed_block(block, w.slice_cols(first, depth));
    } else {
      pack_block(block, w.slice_rows(first, depth));
    }
  }
}

void copy_packed_row(float* y, Packed w, int row) {
  for (int first = 0; first < w.depth; first += block_depth) {
    const std::ptrdiff_t depth = std::min(block_depth, w.depth - first);
    const float* panel = w.panels + block_offset(first, w.width) + row / panel_width * depth * panel_width;
    for (int k = 0; k < depth; ++k) y[first + k] = panel[k * panel_width + row % panel_width];
  }
}

void matmul(Matrix y, Matrix x, Packed w, Finish finish, int first_col) {
  static_assert(column_step % panel_width == 0);
  for (int first = 0; first < w.depth; first += block_depth) {
    const int depth = std::min(block_depth, w.depth - first);
    const Finish part{.bias = first == 0 ? finish.bias : nullptr,
                      .add = finish.add || first > 0,
                      .relu = finish.relu && first + depth == w.depth};
    const float* panels =
        w.panels + block_offset(first, w.width) + static_cast<std::ptrdiff_t>(first_col) * depth;
    multiply_depth_block(y, x.slice_cols(first, depth), panels, part.from_col(first_col));
  }
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(pack);
HWY_EXPORT(copy_packed_row);
HWY_EXPORT(matmul);

Packed reserve_packed(Worker& memory, int depth, int width) {
  const std::size_t padded_width = (width + column_step - 1) / column_step * column_step;
  return {memory.array<float>(padded_width * depth).data(), depth, width};
}

void pack(Packed packed, Matrix w) { HWY_DYNAMIC_DISPATCH(pack)(packed, w, false); }
void pack_transposed(Packed packed, Matrix w) { HWY_DYNAMIC_DISPATCH(pack)(packed, w, true); }
void copy_row(float* y, Packed w, int row) { HWY_DYNAMIC_DISPATCH(copy_packed_row)(y, w, row); }

void matmul(Matrix y, Matrix x, Packed w, Finish finish, int first_col) {
  HWY_DYNAMIC_DISPATCH(matmul)(y, x, w, finish, first_col);
}

}  // namespace tolk::kernel
#endif
