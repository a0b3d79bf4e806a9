#include "kernels/products/onednn/operands.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/onednn/operands.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

// bf16 is the upper half of a float. The lower half is rounded away, to the nearest or else the even value.
void round_to_bf16(std::uint16_t* y, Matrix x) {
  constexpr hn::RebindToSigned<Floats> ints;
  constexpr hn::Rebind<std::int16_t, Floats> halves;
  for_matrix(x, [&](int row, auto at) HWY_ATTR {
    const auto bits = hn::BitCast(ints, at.load(x[row]));
    const auto rounded = bits + hn::Set(ints, 0x7FFF) + (hn::ShiftRight<16>(bits) & hn::Set(ints, 1));
    auto* place = reinterpret_cast<std::int16_t*>(y) + static_cast<std::ptrdiff_t>(row) * x.cols + at.first;
    hn::StoreU(hn::DemoteTo(halves, hn::ShiftRight<16>(rounded)), halves, place);
  });
}

void write_tile(Matrix y, Matrix sums, Epilogue epilogue, onednn::Dequantiser dequantiser) {
  constexpr hn::RebindToSigned<Floats> ints;
  const auto* offsets = reinterpret_cast<const float*>(dequantiser.offsets);
  for_matrix(y, [&](int row, auto at) HWY_ATTR {
    Vector sum = at.load(sums[row]);
    const Vector bias = epilogue.bias ? at.load(epilogue.bias) : all(0);
    if (offsets) {
      const auto total = hn::BitCast(ints, sum) - hn::BitCast(ints, at.load(offsets));
      const Vector scale = at.load(dequantiser.column_scales) * all(dequantiser.row_scales[row]);
      sum = hn::MulAdd(hn::ConvertTo(floats, total), scale, bias);
    } else {
      sum = sum + bias;
    }
    if (epilogue.add) sum = sum + at.load(y[row]);
    at.store(y[row], epilogue.relu ? hn::Max(all(0), sum) : sum);
  });
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(round_to_bf16);
HWY_EXPORT(write_tile);

void* onednn::dense_rows(Arena& arena, Matrix x, int rows, Precision precision) {
  const std::size_t row_bytes = static_cast<std::size_t>(x.cols) * bytes_of(precision);
  // Rounding writes whole vectors, so it needs some room past the end.
  std::byte* dense = arena.array<std::byte>(rows * row_bytes + cache_line_bytes).data();
  if (precision == Precision::bf16) {
    HWY_DYNAMIC_DISPATCH(round_to_bf16)(reinterpret_cast<std::uint16_t*>(dense), x);
  } else {
    for (int row = 0; row < x.rows; ++row) std::memcpy(dense + row * row_bytes, x[row], row_bytes);
  }
  std::memset(dense + x.rows * row_bytes, 0, (rows - x.rows) * row_bytes);
  return dense;
}

void* onednn::unsigned_rows(Arena& arena, Int8Rows x, int count, int rows) {
  using Quads = decltype(Int8Block::quads);
  const std::span<Quads> dense = arena.array<Quads>(static_cast<std::size_t>(rows) * x.row_blocks);
  const std::size_t blocks = static_cast<std::size_t>(count) * x.row_blocks;
  for (std::size_t block = 0; block < blocks; ++block) {
    Quads quads = x.blocks[block].quads;
    for (std::int32_t& quad : quads) quad ^= static_cast<std::int32_t>(0x01010101U * input_offset);
    dense[block] = quads;
  }
  std::ranges::fill(dense.subspan(blocks), Quads{});
  return dense.data();
}

void onednn::finish_tile(Matrix y, Matrix sums, Epilogue epilogue, Dequantiser dequantiser) {
  HWY_DYNAMIC_DISPATCH(write_tile)(y, sums, epilogue, dequantiser);
}

}  // namespace tolk::kernel
#endif
