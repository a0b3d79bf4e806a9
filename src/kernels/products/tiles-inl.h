// The loops that the fp32 and bf16 products share. The precision enters as a Strip: a few rows of the left
// factor, with depth(), broadcast(row, k) and multiply_add(a, b, sum). Highway includes this file once for
// each instruction set.
#if defined(TOLK_TILES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TOLK_TILES_INL_H
#undef TOLK_TILES_INL_H
#else
#define TOLK_TILES_INL_H
#endif

#include "kernels/products/lookahead.h"
#include "kernels/products/weight_form.h"
#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

// A packed weight is cut into blocks of the summed dimension, and each block into panels of a few columns.
// The panels' width depends on the instruction set, so this layout is never stored.
//
// A tile of the result stays in 12 registers, or 24 of AVX-512's. Its rows of x stay in the L1 cache, and
// a block of panels, each `panel_width` columns of w, stays in L2.
inline constexpr int tile_rows = 6;
inline constexpr int tile_panels = lanes == 16 ? 2 : 1;
inline constexpr int panel_width = 2 * lanes;
inline constexpr int tile_width = tile_panels * panel_width;
inline constexpr int block_depth = 512;
inline constexpr int block_floats = tile_panels * 48 * 1024;

inline int block_width(int depth) { return block_floats / depth / tile_width * tile_width; }
inline int panels_for(int width) { return (width + panel_width - 1) / panel_width; }

inline std::size_t block_offset(int first_depth, int width) {
  return static_cast<std::size_t>(first_depth) * panels_for(width) * panel_width;
}

// A tile of few rows spans several panels, to have enough independent sums to hide the latency of each.
constexpr int panels_in_tile(int rows) { return rows == 1 ? 4 : rows <= 3 ? 2 : tile_panels; }

HWY_INLINE void store_sum(float* place, Vector sum, Epilogue epilogue) {
  if (epilogue.add) sum = sum + hn::LoadU(floats, place);
  hn::StoreU(epilogue.relu ? hn::ZeroIfNegative(sum) : sum, floats, place);
}

template <int rows, int panels, class Strip>
HWY_INLINE void multiply_tile(Matrix y, Strip x, const float* w, Epilogue epilogue, WeightPrefetcher& ahead) {
  constexpr int vectors = 2 * panels;
  std::array<std::array<Vector, vectors>, rows> sums;
#pragma GCC unroll 8
  for (int i = 0; i < rows; ++i) {
#pragma GCC unroll 8
    for (int v = 0; v < vectors; ++v) {
      if (v * lanes % cache_line_floats == 0) hwy::Prefetch(y[i] + v * lanes);
      sums[i][v] = epilogue.bias ? hn::LoadU(floats, epilogue.bias + v * lanes) : all(0);
    }
  }
  const auto add_products = [&](std::ptrdiff_t k) HWY_ATTR {
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
      const Vector factor = x.broadcast(i, k);
#pragma GCC unroll 8
      for (int v = 0; v < vectors; ++v) {
        const float* weights = w + (v / 2 * x.depth() + k) * panel_width + v % 2 * lanes;
        sums[i][v] = Strip::multiply_add(factor, hn::Load(floats, weights), sums[i][v]);
      }
    }
  };
  constexpr int step = std::min(8, WeightPrefetcher::step_lines * cache_line_floats / tile_width);
  std::ptrdiff_t k = 0;
  for (; k + step <= x.depth(); k += step) {
    if constexpr (panels == tile_panels) ahead.step();
#pragma GCC unroll 8
    for (int next = 0; next < step; ++next) add_products(k + next);
  }
  for (; k < x.depth(); ++k) add_products(k);
#pragma GCC unroll 8
  for (int i = 0; i < rows; ++i) {
#pragma GCC unroll 8
    for (int v = 0; v < vectors; ++v) store_sum(y[i] + v * lanes, sums[i][v], epilogue);
  }
}

// One tile's rows against a block of whole panels.
template <int rows, int panels = panels_in_tile(rows), class Strip>
HWY_NOINLINE void multiply_strip(Matrix y, Strip x, const float* w, Epilogue epilogue,
                                 WeightPrefetcher ahead) {
  if constexpr (rows > 1) {
    if (y.rows < rows) return multiply_strip<rows - 1>(y, x, w, epilogue, ahead);
  }
  constexpr int width = panels * panel_width;
  int col = 0;
  for (; col + width <= y.cols; col += width, w += x.depth() * width) {
    multiply_tile<rows, panels>(y.slice_cols(col, width), x, w, epilogue.from_col(col), ahead);
  }
  if constexpr (panels > 1) {
    multiply_strip<rows, 1>(y.slice_cols(col, y.cols - col), x, w, epilogue.from_col(col), ahead);
  }
}

// The last panel may reach past the edge of y, so its tile goes through a buffer.
template <class Strip>
void multiply_edge(Matrix y, Strip x, const float* panel, Epilogue epilogue, WeightPrefetcher ahead) {
  std::array<float, std::size_t{tile_rows} * panel_width> buffer{};
  std::array<float, panel_width> bias{};
  const Matrix tile = Matrix::dense(buffer.data(), y.rows, panel_width);
  if (epilogue.bias) std::copy_n(epilogue.bias, y.cols, bias.data());
  epilogue.bias = bias.data();
  for (int i = 0; epilogue.add && i < y.rows; ++i) std::copy_n(y[i], y.cols, tile[i]);
  multiply_strip<tile_rows>(tile, x, panel, epilogue, ahead);
  for (int i = 0; i < y.rows; ++i) std::copy_n(tile[i], y.cols, y[i]);
}

// All of y, for one block of the summed dimension. strip_of(first row, rows) gives a Strip of x.
template <class StripOf>
void multiply_depth_block(Matrix y, const StripOf& strip_of, int depth, const float* panels,
                          Epilogue epilogue) {
  const int strips = (y.rows + tile_rows - 1) / tile_rows;
  // A lone strip that reads several panels side by side looks a whole tile ahead.
  const std::size_t lone_distance =
      tile_panels > 1 ? sizeof(float) * tile_width * depth : WeightPrefetcher::near;
  for (int col = 0; col < y.cols; col += block_width(depth)) {
    const int cols = std::min(block_width(depth), y.cols - col);
    const int whole = cols / panel_width * panel_width;
    const float* block = panels + static_cast<std::ptrdiff_t>(col) * depth;
    for (int strip = 0, row = 0, rows = 0; strip < strips; ++strip, row += rows) {
      rows = strip_rows(y.rows - row, tile_rows);
      const Matrix sums = y.slice_rows(row, rows);
      const auto factors = strip_of(row, rows);
      const WeightPrefetcher ahead(block, sizeof(float) * cols * depth, strip, strips, lone_distance);
      multiply_strip<tile_rows>(sums.slice_cols(col, whole), factors, block, epilogue.from_col(col), ahead);
      if (whole == cols) continue;
      multiply_edge(sums.slice_cols(col + whole, cols - whole), factors, block + whole * depth,
                    epilogue.from_col(col + whole), ahead);
    }
  }
}

// The first block of the summed dimension adds the bias, later ones add to y, and the last applies the ReLU.
inline Epilogue epilogue_of_block(Epilogue epilogue, bool first, bool last) {
  return {
      .bias = first ? epilogue.bias : nullptr, .add = epilogue.add || !first, .relu = epilogue.relu && last};
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
