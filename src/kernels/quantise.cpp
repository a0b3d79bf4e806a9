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
  const int whole = cols / block_values;
  for (int block = 0; block < whole; ++block) use(row + block * block_values, block);
  if (whole * block_values == cols) return;
  std::array<float, block_values> rest{};
  std::copy(row + whole * block_values, row + cols, rest.begin());
  use(rest.data(), whole);
}

HWY_INLINE float scale_of_row(const float* row, int cols) {
  auto pair = hn::Zero(quad_floats);
  auto square = hn::Zero(quad_floats);
  auto total = hn::Zero(quad_floats);  // keeps a NaN, which Max would drop
  for_blocks(row, cols, [&](const float* values, int /*block*/) HWY_ATTR {
    for (const float* half : {values, values + 2 * block_quads}) {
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

float quantise_row(ByteBlock* blocks, const float* row, int cols) {
  const float scale = scale_of_row(row, cols);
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
  return scale;
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(quantise_row);

ByteRows quantise_rows(Worker& worker, Matrix x) {
  const std::size_t row_blocks = blocks_for(x.cols);
  const std::span<ByteBlock> blocks = worker.array<ByteBlock>(x.rows * row_blocks);
  const std::span<float> scales = worker.array<float>(x.rows);
  for (int i = 0; i < x.rows; ++i) {
    scales[i] = HWY_DYNAMIC_DISPATCH(quantise_row)(&blocks[i * row_blocks], x[i], x.cols);
  }
  return {blocks.data(), scales.data(), blocks_for(x.cols)};
}

Quantised quantise_weight(std::uint32_t* panels, float* scales, Matrix w) {
  constexpr std::uint32_t add_offset = 0x01010101U * weight_offset;
  std::vector<ByteBlock> blocks(blocks_for(w.cols));
  for (int row = 0; row < byte_panels_for(w.rows) * byte_panel_width; ++row) {
    if (row == w.rows) std::ranges::fill(blocks, ByteBlock{});
    scales[row] = row < w.rows ? HWY_DYNAMIC_DISPATCH(quantise_row)(blocks.data(), w[row], w.cols) : 0;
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
  for (unsigned k = 0; k < w.depth; ++k) {
    const std::uint32_t quad = quads[(k / block_values * block_quads + k % block_quads) * byte_panel_width];
    const int byte = static_cast<std::uint8_t>(quad >> (k % block_values / block_quads * 8));
    y[k] = scale * static_cast<float>(byte - weight_offset);
  }
}

}  // namespace tolk::kernel
#endif
