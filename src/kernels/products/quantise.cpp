#include "kernels/products/quantise.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/quantise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

// The two bounds of quantise.h, less room for rounding, which moves each value by up to a half.
constexpr float greatest_pair = 127;
constexpr float greatest_length = 178.9F;

// A lane for each quad.
constexpr hn::CappedTag<float, block_quads> quad_floats;
constexpr hn::RebindToSigned<decltype(quad_floats)> quad_ints;
constexpr int quad_lanes = hn::MaxLanes(quad_floats);

// Calls use(the block's values, its index), with zeros past the end of the row.
template <class Use>
HWY_INLINE void for_blocks(const float* row, int cols, const Use& use) {
  std::array<float, block_values> rest;
  if (const int left = cols % block_values; left != 0) {
    std::fill(std::copy_n(row + cols - left, left, rest.begin()), rest.end(), 0.0F);
  }
  for (int block = 0; block < blocks_for(cols); ++block) {
    use(block < cols / block_values ? row + block * block_values : rest.data(), block);
  }
}

HWY_INLINE auto balanced(const float* values, const float* balance, int block, int place) {
  return hn::LoadU(quad_floats, values + place) *
         hn::LoadU(quad_floats, balance + block * block_values + place);
}

HWY_INLINE float scale_of_row(const float* row, int cols, const float* balance) {
  auto pair = hn::Zero(quad_floats);
  auto square = hn::Zero(quad_floats);
  auto total = hn::Zero(quad_floats);  // keeps a NaN, which Max would drop
  for_blocks(row, cols, [&](const float* values, int block) HWY_ATTR {
#pragma GCC unroll 2
    for (int first = 0; first < block_values; first += block_values / 2) {
      auto squares = hn::Zero(quad_floats);
      for (int quad = 0; quad < block_quads; quad += quad_lanes) {
        const auto a = balanced(values, balance, block, first + quad);
        const auto b = balanced(values, balance, block, first + block_quads + quad);
        pair = hn::Max(pair, hn::Max(hn::Abs(a + b), hn::Max(hn::Abs(a), hn::Abs(b))));
        squares = hn::MulAdd(a, a, hn::MulAdd(b, b, squares));
      }
      square = hn::Max(square, hn::SumOfLanes(quad_floats, squares));
      total = total + squares;
    }
  });
  if (!std::isfinite(hn::GetLane(hn::SumOfLanes(quad_floats, total)))) return std::nanf("");
  constexpr float least = 1e-18F;  // below it, squares would vanish
  return std::max({least, hn::GetLane(hn::MaxOfLanes(quad_floats, pair)) / greatest_pair,
                   std::sqrt(hn::GetLane(square)) / greatest_length});
}

HWY_INLINE void quantise_row(Int8Block* blocks, const float* row, int cols, const float* balance,
                             float scale) {
  const auto factor = hn::Set(quad_floats, 1 / scale);
  const auto low_byte = hn::Set(quad_ints, 0xFF);
  for_blocks(row, cols, [&](const float* values, int block) HWY_ATTR {
    auto sums = hn::Zero(quad_ints);  // both halves', 16 bits apart
    for (int quad = 0; quad < block_quads; quad += quad_lanes) {
      const auto byte = [&](int place) HWY_ATTR {
        return hn::NearestInt(balanced(values, balance, block, place * block_quads + quad) * factor);
      };
      const auto a = byte(0);
      const auto b = byte(1);
      const auto c = byte(2);
      const auto d = byte(3);
      hn::StoreU((a & low_byte) | hn::ShiftLeft<8>(b & low_byte) | hn::ShiftLeft<16>(c & low_byte) |
                     hn::ShiftLeft<24>(d),
                 quad_ints, &blocks[block].quads[quad]);
      sums = sums + a + b + hn::ShiftLeft<16>(c + d);
    }
    const std::int32_t both = hn::GetLane(hn::SumOfLanes(quad_ints, sums));
    const auto first = static_cast<std::int16_t>(both);
    const auto cancel = [](std::int32_t sum) { return static_cast<std::uint32_t>(sum) * -weight_offset; };
    blocks[block].start = static_cast<std::int32_t>((cancel(first) & 0xFFFFU) | cancel(both - first));
  });
}

// A row's scale takes a chain of slow steps, so the next row's is worked out before this one is needed.
void quantise(Int8Block* blocks, float* scales, Matrix x, const float* balance) {
  if (x.rows > 0) scales[0] = scale_of_row(x[0], x.cols, balance);
  for (int i = 0; i < x.rows; ++i, blocks += blocks_for(x.cols)) {
    if (i + 1 < x.rows) scales[i + 1] = scale_of_row(x[i + 1], x.cols, balance);
    quantise_row(blocks, x[i], x.cols, balance, scales[i]);
  }
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(quantise);

namespace {

// A few huge inputs would set a row's scale and leave the rest no bits. They meet weights that hardly vary,
// or they would swamp the result too. So each input is multiplied by the root of its weights' spread, and
// those are divided by it: the smoothing of Xiao et al. (2023), without their sample of inputs.
void find_balance(float* balance, Matrix w) {
  std::vector<double> sums(w.cols);
  std::vector<double> squares(w.cols);
  // A thousand rows or so tell the spread well enough.
  int rows = 0;
  for (int row = 0; row < w.rows; row += 1 + w.rows / 2048, ++rows) {
    for (int k = 0; k < w.cols; ++k) {
      sums[k] += w[row][k];
      squares[k] += double{w[row][k]} * w[row][k];
    }
  }
  // Few rows may agree by chance, and a column of zeros must not be divided by.
  const double trust = 0.999 * (1 - 1.0 / rows);
  const double least = 1e-4 * std::accumulate(squares.begin(), squares.end(), 1e-12) / w.cols;
  for (int k = 0; k < w.cols; ++k) {
    const double variance = (squares[k] - trust * sums[k] * sums[k] / rows + least) / rows;
    balance[k] = static_cast<float>(std::sqrt(std::sqrt(variance)));
  }
}

}  // namespace

DenseInt8Rows::DenseInt8Rows(Arena& arena, int rows, int depth)
    : stride(static_cast<std::ptrdiff_t>((depth + cache_line_bytes - 1) / cache_line_bytes | 1) *
             cache_line_floats) {
  const std::size_t room = rows + 3;
  quads = arena.array<std::int32_t>(room * stride).data();
  starts = arena.array<std::int32_t>(room).data();
  scales = arena.array<float>(room).data();
}

Int8Rows quantise_rows(Arena& arena, Matrix x, const float* balance) {
  const std::size_t row_blocks = blocks_for(x.cols);
  const std::span<Int8Block> blocks = arena.array<Int8Block>(x.rows * row_blocks);
  const std::span<float> scales = arena.array<float>(x.rows);
  HWY_DYNAMIC_DISPATCH(quantise)(blocks.data(), scales.data(), x, balance);
  return {blocks.data(), scales.data(), blocks_for(x.cols)};
}

void quantise_weight(const Quantised& result, Matrix w) {
  std::vector<float> inverse(std::size_t{block_values} * blocks_for(w.cols));
  std::fill_n(result.balance, inverse.size(), 0.0F);
  find_balance(result.balance, w);
  for (int k = 0; k < w.cols; ++k) inverse[k] = 1 / result.balance[k];

  constexpr std::uint32_t add_offset = 0x01010101U * weight_offset;
  std::vector<Int8Block> blocks(blocks_for(w.cols));
  for (int row = 0; row < int8_panels_for(w.rows) * int8_panel_width; ++row) {
    if (row == w.rows) std::ranges::fill(blocks, Int8Block{});
    result.scales[row] = 0;
    if (row < w.rows) {
      HWY_DYNAMIC_DISPATCH(quantise)
      (blocks.data(), result.scales + row, w.slice_rows(row, 1), inverse.data());
    }
    std::uint32_t* place =
        result.panels + row / int8_panel_width * panel_quads(w.cols) + row % int8_panel_width;
    for (const Int8Block& block : blocks) {
      for (int quad = 0; quad < block_quads; ++quad, place += int8_panel_width) {
        *place = static_cast<std::uint32_t>(block.quads[quad]) ^ add_offset;
      }
    }
  }
}

int copy_signed_row(std::int8_t* y, const Quantised& w, int row) {
  const std::uint32_t* quads =
      w.panels + row / int8_panel_width * panel_quads(w.depth) + row % int8_panel_width;
  const int bytes = blocks_for(w.depth) * block_values;
  for (int first = 0; first < bytes; first += 4, quads += int8_panel_width) {
    const std::uint32_t quad = *quads ^ 0x01010101U * weight_offset;
    std::memcpy(y + first, &quad, sizeof quad);
  }
  int sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int k = 0; k < bytes; ++k) sum += y[k];
  return sum;
}

void dequantise_row(float* y, const Quantised& w, int row) {
  const std::uint32_t* quads =
      w.panels + row / int8_panel_width * panel_quads(w.depth) + row % int8_panel_width;
  const float scale = w.scales[row];
  for (int first = 0; first < w.depth; first += block_values) {
    std::array<std::uint32_t, block_quads> gathered;
    for (std::uint32_t& quad : gathered) quad = *std::exchange(quads, quads + int8_panel_width);
    std::array<float, block_values> block;
#pragma GCC unroll 4
    for (int byte = 0; byte < 4; ++byte) {
#pragma omp simd
      for (int quad = 0; quad < block_quads; ++quad) {
        const int k = byte * block_quads + quad;
        const int value = static_cast<int>(gathered[quad] >> 8 * byte & 0xFFU) - weight_offset;
        block[k] = scale * static_cast<float>(value) * w.balance[first + k];
      }
    }
    std::copy_n(block.begin(), std::min(block_values, w.depth - first), y + first);
  }
}

}  // namespace tolk::kernel
#endif
