// The int8 form of a weight. The usual kernel widens every pair of products to 32 bits, which takes as many
// multiplier slots as the products do. This one sums a whole block in 16 bits first: quantise.h says why that
// is safe. The sums are exact, so only the scaling of each is rounded.
#include "kernels/products/int8.h"

#include <algorithm>
#include <array>

#include "kernels/products/lookahead.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/int8.cpp"
#include <hwy/foreach_target.h>

#include "kernels/products/int8-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

// The 16-bit sums of a tile stay in 12 registers, and its 32-bit totals in the L1 cache.
constexpr int panel_vectors = int8_panel_width / lanes;
constexpr int int8_tile_rows = std::clamp(12 / panel_vectors, 1, 6);
using Totals = std::array<std::int32_t, int8_panel_width>;

template <int rows>
HWY_INLINE void add_block(Totals* totals, const Int8Block* x, std::ptrdiff_t row_blocks,
                          const std::int32_t* w) {
  std::array<std::array<Ints, panel_vectors>, rows> sums;
#pragma GCC unroll 8
  for (int i = 0; i < rows; ++i) {
#pragma GCC unroll 4
    for (Ints& sum : sums[i]) sum = hn::Set(ints, x[i * row_blocks].start);
  }
#pragma GCC unroll 8
  for (int quad = 0; quad < block_quads; ++quad, w += int8_panel_width) {
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
      const Ints factor = hn::Set(ints, x[i * row_blocks].quads[quad]);
#pragma GCC unroll 4
      for (int v = 0; v < panel_vectors; ++v) {
        sums[i][v] = add_products(sums[i][v], hn::LoadU(ints, w + v * lanes), factor);
      }
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < rows; ++i) {
#pragma GCC unroll 4
    for (int v = 0; v < panel_vectors; ++v) {
      std::int32_t* total = &totals[i][v * lanes];
      hn::Store(hn::Load(ints, total) + add_halves(sums[i][v]), ints, total);
    }
  }
}

// What turns a tile's totals into its result. Both start at the tile's first column.
struct Int8Epilogue {
  const float* scales;
  Epilogue epilogue;
};

template <int rows>
HWY_INLINE void store_tile(Matrix y, const Totals* totals, const float* row_scales, Int8Epilogue end) {
  for_vectors(y.cols, [&](auto at) HWY_ATTR {
    const Vector scales = hn::LoadU(floats, end.scales + at.first);
    const Vector bias = end.epilogue.bias ? at.load(end.epilogue.bias) : all(0);
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
      const Vector total = hn::ConvertTo(floats, hn::Load(ints, &totals[i][at.first]));
      Vector sum = hn::MulAdd(total, scales * all(row_scales[i]), bias);
      if (end.epilogue.add) sum = sum + at.load(y[i]);
      at.store(y[i], end.epilogue.relu ? hn::Max(all(0), sum) : sum);
    }
  });
}

// One tile's rows against some panels.
template <int rows>
HWY_NOINLINE void multiply_int8_strip(Matrix y, Int8Rows x, const std::int32_t* w, Int8Epilogue end,
                                      WeightPrefetcher ahead) {
  if constexpr (rows > 1) {
    if (y.rows < rows) return multiply_int8_strip<rows - 1>(y, x, w, end, ahead);
  }
  for (int col = 0; col < y.cols; col += int8_panel_width) {
    HWY_ALIGN std::array<Totals, rows> totals;
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
      hwy::Prefetch(y[i] + col);
#pragma GCC unroll 4
      for (int v = 0; v < panel_vectors; ++v) hn::Store(hn::Zero(ints), ints, &totals[i][v * lanes]);
    }
    for (int block = 0; block < x.row_blocks; ++block, w += block_quads * int8_panel_width) {
      ahead.step();
      add_block<rows>(totals.data(), x.blocks + block, x.row_blocks, w);
    }
    store_tile<rows>(y.slice_cols(col, std::min(int8_panel_width, y.cols - col)), totals.data(), x.scales,
                     end);
    end.scales += int8_panel_width;
    if (end.epilogue.bias) end.epilogue.bias += int8_panel_width;
  }
}

void multiply_int8(Matrix y, Int8Rows x, const Quantised& w, Epilogue epilogue, int first_col) {
  constexpr std::size_t cached_quads = 32768;  // a block of panels stays in the L2 cache
  const std::size_t quads = panel_quads(w.depth);
  const int block_width = static_cast<int>(std::max<std::size_t>(1, cached_quads / quads)) * int8_panel_width;
  const int strips = (y.rows + int8_tile_rows - 1) / int8_tile_rows;
  for (int col = 0; col < y.cols; col += block_width) {
    const Matrix block = y.slice_cols(col, std::min(block_width, y.cols - col));
    const auto* panels =
        reinterpret_cast<const std::int32_t*>(w.panels) + (first_col + col) / int8_panel_width * quads;
    const Int8Epilogue end{w.scales + first_col + col, epilogue.from_col(first_col + col)};
    const std::size_t bytes = int8_panels_for(block.cols) * quads * sizeof *panels;
    for (int strip = 0; strip < strips; ++strip) {
      const int row = strip * int8_tile_rows;
      multiply_int8_strip<int8_tile_rows>(block.slice_rows(row, std::min(int8_tile_rows, y.rows - row)),
                                          x.from_row(row), panels, end, {panels, bytes, strip, strips});
    }
  }
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(multiply_int8);

Int8Form::Int8Form(Matrix shape, Grid grid) : WeightForm(shape, Transpose::yes, grid) {
  const int panels = int8_panels_for(width);
  arrays = {{".panels", Matrix::dense(nullptr, panels, static_cast<int>(panel_quads(depth))), true},
            {".scales", Matrix::dense(nullptr, panels, int8_panel_width)},
            {".balance", Matrix::dense(nullptr, blocks_for(depth), block_values)}};
}

WeightForm::Input Int8Form::input(Arena& arena, Matrix x) const {
  return {x, new (arena.array<Int8Rows>(1).data()) Int8Rows(quantise_rows(arena, x, quantised().balance))};
}

DenseInt8Rows Int8Form::dense_input(Arena& arena, Matrix x) const {
  const DenseInt8Rows dense(arena, x.rows, depth);
  const Int8Rows rounded = quantise_rows(arena, x, quantised().balance);
  for (int i = 0; i < x.rows; ++i) {
    const std::span<std::int32_t> quads(dense.from_row(i).quads, dense.stride);
    std::ranges::fill(quads, 0);
    for (std::ptrdiff_t block = 0; block < rounded.row_blocks; ++block)
      std::ranges::copy(rounded.from_row(i).blocks[block].quads, quads.begin() + block * block_quads);
    dense.starts[i] = 0;
    for (const std::byte byte : std::as_bytes(quads))
      dense.starts[i] -= weight_offset * static_cast<std::int8_t>(byte);
    dense.scales[i] = rounded.scales[i];
  }
  return dense;
}

void Int8Form::multiply_block(Matrix y, Input x, int first_row, int first_col, Epilogue epilogue) const {
  const Int8Rows rows = static_cast<const Int8Rows*>(x.extra)->from_row(first_row);
  HWY_DYNAMIC_DISPATCH(multiply_int8)(y, rows, quantised(), epilogue, first_col);
}

}  // namespace tolk::kernel
#endif
