#pragma once

#include <array>
#include <cstdint>

#include "tensor/arena.h"

// Quantisation to int8: each row of floats becomes bytes times a scale, for weights and activations alike.
//
// Without VNNI, the fast way to multiply bytes sums the products in 16 bits. A row's scale is therefore the
// smallest with which no such sum can overflow, whatever the other factor holds:
//  - Each half of a block is a vector no longer than 181, and by Cauchy–Schwarz the dot product of two of
//    those is at most 181² < 2¹⁵.
//  - One instruction adds two products with unsigned bytes, and saturates. Neither of the two values that it
//    pairs, nor their sum, goes beyond ±128, and 128 · 255 < 2¹⁵.
namespace tolk::kernel {

inline constexpr int block_quads = 8;  // a quad is four bytes in a 32-bit lane
inline constexpr int block_values = 4 * block_quads;
inline constexpr int int8_panel_width = 16;
inline constexpr int weight_offset = 128;  // added to a weight's bytes, since one factor must be unsigned

constexpr int blocks_for(int depth) { return (depth + block_values - 1) / block_values; }
constexpr int int8_panels_for(int width) { return (width + int8_panel_width - 1) / int8_panel_width; }

// Consecutive values of a row. Byte b of quad q is value b · block_quads + q, so the lower 16 bits of the
// quads hold the first half of the block, and the upper 16 bits the second.
struct Int8Block {
  std::array<std::int32_t, block_quads> quads;
  std::int32_t start;  // for each half, in 16 bits, −weight_offset · its sum: that cancels the offset
};

struct Int8Rows {
  const Int8Block* blocks = nullptr;
  const float* scales = nullptr;
  int row_blocks = 0;

  Int8Rows from_row(int row) const {
    return {blocks + static_cast<std::ptrdiff_t>(row) * row_blocks, scales + row, row_blocks};
  }
};

// Activations without the blocks' sums, in rows of whole cache lines that end in zeros.
struct DenseInt8Rows {
  std::int32_t* quads = nullptr;   // in the order of Int8Block
  std::int32_t* starts = nullptr;  // −weight_offset · the row's sum: that cancels the offset
  float* scales = nullptr;
  std::ptrdiff_t stride = 0;

  DenseInt8Rows() = default;
  // Not initialised, and with room for three more rows. Rows are an odd number of cache lines apart, so that
  // they fall into different sets of the cache.
  DenseInt8Rows(Arena& arena, int rows, int depth);

  DenseInt8Rows from_row(int row) const {
    DenseInt8Rows rest = *this;
    rest.quads += row * stride;
    rest.starts += row;
    rest.scales += row;
    return rest;
  }
};

// A weight in int8: W[i][k] = scales[i] · byte · balance[k]. The layout is the same on every CPU, and is
// stored in files. All three arrays are padded with zeros to whole panels and blocks.
struct Quantised {
  std::uint32_t* panels = nullptr;  // quads, as [panel][block][quad][row of the panel]
  float* scales = nullptr;
  float* balance = nullptr;  // the smoothing factor of each input
  int depth = 0;
  int width = 0;
};

constexpr std::size_t panel_quads(int depth) {
  return static_cast<std::size_t>(blocks_for(depth)) * block_quads * int8_panel_width;
}

// Quantises activations, times a weight's balance. A row that holds NaN or infinity gets a scale that is NaN.
Int8Rows quantise_rows(Arena& arena, Matrix x, const float* balance);

// Fills the arrays of `result`.    w: [width, depth]
void quantise_weight(const Quantised& result, Matrix w);

void dequantise_row(float* y, const Quantised& w, int row);

// A row's bytes, whole blocks of them, in the order of Int8Block. Returns their sum.
int copy_signed_row(std::int8_t* y, const Quantised& w, int row);

}  // namespace tolk::kernel
