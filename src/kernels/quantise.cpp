#include "kernels/quantise.h"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/quantise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

// Both leave room for rounding, which moves each value by up to a half.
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

HWY_INLINE float scale_of_row(const float* row, int cols) {
  auto pair = hn::Zero(quad_floats);
  auto square = hn::Zero(quad_floats);
  auto total = hn::Zero(quad_floats);  // keeps a NaN, which Max would drop
  for_blocks(row, cols, [&](const float* values, int /*block*/) HWY_ATTR {
#pragma GCC unroll 2
    for (int first = 0; first < block_values; first += block_values / 2) {
      const float* half = values + first;
      auto squares = hn::Zero(quad_floats);
      for (int quad = 0; quad < block_quads; quad += quad_lanes) {
        const auto a = hn::LoadU(quad_floats, half + quad);
        const auto b = hn::LoadU(quad_floats, half + block_quads + quad);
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

HWY_INLINE void quantise_row(ByteBlock* blocks, const float* row, int cols, float scale) {
  const auto factor = hn::Set(quad_floats, 1 / scale);
  const auto low_byte = hn::Set(quad_ints, 0xFF);
  for_blocks(row, cols, [&](const float* values, int block) HWY_ATTR {
    auto sums = hn::Zero(quad_ints);  // both halves', 16 bits apart
    for (int quad = 0; quad < block_quads; quad += quad_lanes) {
      const auto byte = [&](int place) HWY_ATTR {
        return hn::NearestInt(hn::LoadU(quad_floats, values + place * block_quads + quad) * factor);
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
void quantise(ByteBlock* blocks, float* scales, Matrix x) {
  for (int i = -1; i < x.rows; ++i) {
    if (i + 1 < x.rows) scales[i + 1] = scale_of_row(x[i + 1], x.cols);
    if (i >= 0)
      quantise_row(blocks + static_cast<std::ptrdiff_t>(i) * blocks_for(x.cols), x[i], x.cols, scales[i]);
  }
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(quantise);

ByteRows quantise_rows(Worker& worker, Matrix x) {
  const std::size_t row_blocks = blocks_for(x.cols);
  const std::span<ByteBlock> blocks = worker.array<ByteBlock>(x.rows * row_blocks);
  const std::span<float> scales = worker.array<float>(x.rows);
  HWY_DYNAMIC_DISPATCH(quantise)(blocks.data(), scales.data(), x);
  return {blocks.data(), scales.data(), blocks_for(x.cols)};
}

Quantised quantise_weight(std::uint32_t* panels, float* scales, Matrix w) {
  constexpr std::uint32_t add_offset = 0x01010101U * weight_offset;
  std::vector<ByteBlock> blocks(blocks_for(w.cols));
  for (int row = 0; row < byte_panels_for(w.rows) * byte_panel_width; ++row) {
    if (row == w.rows) std::ranges::fill(blocks, ByteBlock{});
    scales[row] = 0;
    if (row < w.rows) HWY_DYNAMIC_DISPATCH(quantise)(blocks.data(), scales + row, w.slice_rows(row, 1));
    std::uint32_t* place = panels + row / byte_panel_width * panel_quads(w.cols) + row % byte_panel_width;
    for (const ByteBlock& block : blocks) {
      for (int quad = 0; quad < block_quads; ++quad, place += byte_panel_width) {
        *place = static_cast<std::uint32_t>(block.quads[quad]) ^ add_offset;
      }
    }
  }
  return {panels, scales, w.cols, w.rows};
}

void copy_row(float* y, const Quantised& w, int row) {
  const std::uint32_t* quads =
      w.panels + row / byte_panel_width * panel_quads(w.depth) + row % byte_panel_width;
  const float scale = w.scales[row];
  for (int first = 0; first < w.depth; first += block_values) {
    std::array<float, block_values> block;
    for (int quad = 0; quad < block_quads; ++quad, quads += byte_panel_width) {
#pragma GCC unroll 4
      for (int byte = 0; byte < 4; ++byte) {
        const int value = static_cast<std::uint8_t>(*quads >> 8 * byte) - weight_offset;
        block[byte * block_quads + quad] = scale * static_cast<float>(value);
      }
    }
    std::copy_n(block.begin(), std::min(block_values, w.depth - first), y + first);
  }
}

}  // namespace tolk::kernel
#endif
