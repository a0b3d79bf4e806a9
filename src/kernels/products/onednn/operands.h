#pragma once

#include <cstdint>

#include "kernels/products/onednn/matmul.h"
#include "kernels/products/quantise.h"
#include "kernels/products/weight_form.h"

// oneDNN keeps weights packed only if the other two matrices are dense, and it cannot scale by row. So the
// left factor is copied as it is converted, and each tile of the result is finished here while it is cached.
namespace tolk::kernel::onednn {

// x in fp32 or rounded to bf16, followed by zeros up to `rows`.
void* dense_rows(Arena& arena, Matrix x, int rows, Precision precision);

// The bytes of x, plus `input_offset`, in the order that Int8Block has them. That order keeps the pairs that
// quantise.h bounds together, so no sum saturates even without VNNI.
inline constexpr int input_offset = 128;
void* unsigned_rows(Arena& arena, Int8Rows x, int count, int rows);

// What turns the integer sums of a tile into floats: (sum − offset) · row's scale · column's scale.
struct Dequantiser {
  const std::int32_t* offsets = nullptr;  // for each column
  const float* column_scales = nullptr;
  const float* row_scales = nullptr;
};

// Writes a tile of sums to y. They are integers if `dequantiser` has offsets. All arrays start at the tile.
void finish_tile(Matrix y, Matrix sums, Epilogue epilogue, Dequantiser dequantiser);

// Calls use(tile of y, its first row, its first column) for the block y of a product. Tiles that share their
// weights follow each other.
template <class Use>
void for_tiles(Matrix y, int first_row, int first_col, const Use& use) {
  for (int col = 0; col < y.cols; col += tile_cols) {
    const Matrix columns = y.slice_cols(col, std::min(tile_cols, y.cols - col));
    for (int row = 0; row < y.rows; row += tile_rows)
      use(columns.slice_rows(row, std::min(tile_rows, y.rows - row)), first_row + row, first_col + col);
  }
}

}  // namespace tolk::kernel::onednn
