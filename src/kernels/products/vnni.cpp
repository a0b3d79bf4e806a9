// The int8 form of a weight on CPUs with AVX-512 VNNI, where one instruction adds the products of four bytes
// to each 32-bit sum. It reads the stored layout as it is, and scales each tile while that is in registers.
// oneDNN can do neither, which costs it a fifth to a half. No sum can overflow here, so activations are free
// of the bounds in quantise.h, and use the whole range of a byte.
#include <algorithm>

#include "base/jobs.h"
#include "kernels/products/int8.h"
#include "kernels/products/lookahead.h"
#include "kernels/products/onednn/matmul.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/vnni.cpp"
#include <hwy/foreach_target.h>

#include "kernels/products/bf16-inl.h"
#include "kernels/products/int8-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3

bool has_vnni_instructions() { return __builtin_cpu_supports("avx512vnni"); }

// --- Activations

constexpr int step_values = 4 * lanes;  // the floats that make one vector of bytes
using Step = std::array<Vector, 4>;

// Calls use(values times their balance, the first one's place), with zeros past the end of the row.
template <class Use>
HWY_INLINE void for_steps(const float* row, int cols, const float* balance, const Use& use) {
  int first = 0;
  Step values;
  for (; first + step_values <= cols; first += step_values) {
#pragma GCC unroll 4
    for (int v = 0; v < 4; ++v)
      values[v] = hn::LoadU(floats, row + first + v * lanes) * hn::LoadU(floats, balance + first + v * lanes);
    use(values, first);
  }
  if (first == cols) return;
#pragma GCC unroll 4
  for (int v = 0; v < 4; ++v) {
    const int place = first + v * lanes;
    values[v] = load_first(row + place, cols - place) * load_first(balance + place, cols - place);
  }
  use(values, first);
}

// Two blocks of values as bytes, in the order of Int8Block.
HWY_INLINE Ints to_quads(const Step& values, Vector factor) {
  const auto pair = [&](int v) HWY_ATTR {
    return _mm512_packs_epi32(_mm512_cvtps_epi32((values[v] * factor).raw),
                              _mm512_cvtps_epi32((values[v + 1] * factor).raw));
  };
  // Packing leaves four neighbours in each lane. Those of four quads are brought together, then transposed.
  const __m512i lane_order = _mm512_setr_epi32(0, 8, 1, 9, 4, 12, 5, 13, 2, 10, 3, 11, 6, 14, 7, 15);
  const __m512i transposed = _mm512_set4_epi32(0x0F0B0703, 0x0E0A0602, 0x0D090501, 0x0C080400);
  return {_mm512_shuffle_epi8(_mm512_permutexvar_epi32(lane_order, _mm512_packs_epi16(pair(0), pair(2))),
                              transposed)};
}

// Each lane combines all lanes of one vector. Four vectors share that work, whose steps are slow.
constexpr int group_rows = 4;
using GroupInts = hn::Vec128<std::int32_t>;

template <class Combine>
HWY_INLINE GroupInts fold(const std::array<Ints, group_rows>& v, const Combine& combine) {
  const auto merge = [&](Ints a, Ints b) HWY_ATTR {
    return combine(hn::InterleaveLower(ints, a, b), hn::InterleaveUpper(ints, a, b));
  };
  const Ints merged = merge(merge(v[0], v[2]), merge(v[1], v[3]));
  const auto half = combine(hn::LowerHalf(merged), hn::UpperHalf(hn::Full256<std::int32_t>(), merged));
  return combine(hn::LowerHalf(half), hn::UpperHalf(hn::Full128<std::int32_t>(), half));
}

// `y` has room for whole groups of rows.
void quantise_for_vnni(DenseInt8Rows y, Matrix x, const float* balance) {
  const hn::Full128<float> group_floats;
  const hn::Full128<std::int32_t> group_ints;
  for (int first = 0; first < x.rows; first += group_rows, y = y.from_row(group_rows)) {
    const auto row = [&](int i) { return x[std::min(first + i, x.rows - 1)]; };
    // Magnitudes are compared as integers, among which NaN is the greatest.
    std::array<Ints, group_rows> gathered;
#pragma GCC unroll 4
    for (int i = 0; i < group_rows; ++i) {
      gathered[i] = hn::BitCast(ints, all(1e-18F));
      for_steps(row(i), x.cols, balance, [&](const Step& values, int /*place*/) HWY_ATTR {
        const auto bits = [&](int v) HWY_ATTR { return hn::BitCast(ints, hn::Abs(values[v])); };
        gathered[i] = hn::Max(gathered[i], hn::Max(hn::Max(bits(0), bits(1)), hn::Max(bits(2), bits(3))));
      });
    }
    const auto greatest =
        hn::BitCast(group_floats, fold(gathered, [](auto a, auto b) HWY_ATTR { return hn::Max(a, b); }));
    // The difference is 0, or NaN for a row that is not finite.
    hn::StoreU(greatest * hn::Set(group_floats, 1.0F / 127) + (greatest - greatest), group_floats, y.scales);
    std::array<float, group_rows> factors;
    hn::StoreU(hn::Set(group_floats, 127) / greatest, group_floats, factors.data());

    const Ints offsets = hn::Set(ints, static_cast<std::int32_t>(0x01010101U * weight_offset));
#pragma GCC unroll 4
    for (int i = 0; i < group_rows; ++i) {
      gathered[i] = hn::Zero(ints);
      for_steps(row(i), x.cols, balance, [&](const Step& values, int place) HWY_ATTR {
        const Ints quads = to_quads(values, all(factors[i]));
        hn::StoreU(quads, ints, y.quads + i * y.stride + place / 4);
        gathered[i] = add_quad_products(gathered[i], offsets, quads);
      });
    }
    hn::StoreU(hn::Neg(fold(gathered, [](auto a, auto b) HWY_ATTR { return a + b; })), group_ints, y.starts);
  }
}

// --- Products

// A tile's sums stay in 24 registers.
constexpr int vnni_tile_rows = 6;
constexpr int vnni_tile_panels = 4;

// Some panels of a weight, and what belongs to their columns.
struct Columns {
  const std::int32_t* panels;
  int quads;  // in each column
  const float* scales;
  Epilogue epilogue;

  Columns from_col(int col) const {
    return {panels + std::ptrdiff_t{col} * quads, quads, scales + col, epilogue.from_col(col)};
  }
};

// Only the last panel may reach past the edge of y.
template <int rows, int panels>
HWY_INLINE void multiply_vnni_tile(Matrix y, DenseInt8Rows x, const Columns& w, WeightPrefetcher& ahead) {
  std::array<std::array<Ints, panels>, rows> sums;
#pragma GCC unroll 8
  for (int i = 0; i < rows; ++i) {
#pragma GCC unroll 4
    for (int p = 0; p < panels; ++p) {
      sums[i][p] = hn::Set(ints, x.starts[i]);
      hwy::Prefetch(y[i] + p * lanes);
    }
  }
  const std::ptrdiff_t panel_size = std::ptrdiff_t{w.quads} * lanes;
  const std::int32_t* weights = w.panels;
  constexpr int step = WeightPrefetcher::step_lines / vnni_tile_panels;
  for (const std::int32_t *quad = x.quads, *end = quad + w.quads; quad < end; quad += step) {
    if constexpr (panels == vnni_tile_panels) ahead.step();
#pragma GCC unroll 2
    for (int next = 0; next < step; ++next, weights += lanes) {
      std::array<Ints, panels> loaded;
#pragma GCC unroll 4
      for (int p = 0; p < panels; ++p) loaded[p] = hn::LoadU(ints, weights + p * panel_size);
#pragma GCC unroll 8
      for (int i = 0; i < rows; ++i) {
        const Ints factor = hn::Set(ints, quad[i * x.stride + next]);
#pragma GCC unroll 4
        for (int p = 0; p < panels; ++p) sums[i][p] = add_quad_products(sums[i][p], loaded[p], factor);
      }
    }
  }

  const __mmask16 inside = panels > 1 ? 0xFFFF : hn::FirstN(floats, y.cols).raw;
  const auto load = [&](const float* values)
                        HWY_ATTR { return Vector{_mm512_maskz_loadu_ps(inside, values)}; };
  std::array<std::array<Vector, panels>, rows> results;
#pragma GCC unroll 4
  for (int p = 0; p < panels; ++p) {
    const Vector scales = load(w.scales + p * lanes);
    const Vector bias = w.epilogue.bias ? load(w.epilogue.bias + p * lanes) : all(0);
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i)
      results[i][p] = hn::MulAdd(hn::ConvertTo(floats, sums[i][p]), scales * all(x.scales[i]), bias);
  }
  const auto for_results = [&](const auto& use) HWY_ATTR __attribute__((always_inline)) {
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
#pragma GCC unroll 4
      for (int p = 0; p < panels; ++p) use(results[i][p], y[i] + p * lanes);
    }
  };
  if (w.epilogue.add) for_results([&](Vector& sum, const float* place) HWY_ATTR { sum = sum + load(place); });
  if (w.epilogue.relu)
    for_results([](Vector& sum, const float* /*place*/) HWY_ATTR { sum = hn::Max(all(0), sum); });
  for_results([&](const Vector& sum, float* place)
                  HWY_ATTR { _mm512_mask_storeu_ps(place, inside, sum.raw); });
}

// One tile's rows against a block of panels.
template <int rows>
HWY_NOINLINE void multiply_vnni_strip(Matrix y, DenseInt8Rows x, const Columns& w, WeightPrefetcher ahead) {
  if constexpr (rows > 1) {
    if (y.rows < rows) return multiply_vnni_strip<rows - 1>(y, x, w, ahead);
  }
  constexpr int width = vnni_tile_panels * lanes;
  int col = 0;
  for (; col + width <= y.cols; col += width)
    multiply_vnni_tile<rows, vnni_tile_panels>(y.slice_cols(col, width), x, w.from_col(col), ahead);
  for (; col < y.cols; col += lanes)
    multiply_vnni_tile<rows, 1>(y.slice_cols(col, std::min(lanes, y.cols - col)), x, w.from_col(col), ahead);
}

// Passes over the rows once for each block of panels, which stays in the L1 cache meanwhile.
void multiply_vnni_rows(Matrix y, DenseInt8Rows x, const Columns& all_columns) {
  constexpr int cached_quads = 8192;
  constexpr int tile_width = vnni_tile_panels * lanes;
  const int block_width = std::max(1, cached_quads / all_columns.quads / tile_width) * tile_width;
  const int strips = (y.rows + vnni_tile_rows - 1) / vnni_tile_rows;
  for (int col = 0; col < y.cols; col += block_width) {
    const Matrix block = y.slice_cols(col, std::min(block_width, y.cols - col));
    const Columns w = all_columns.from_col(col);
    // A lone strip reads a tile's panels side by side, so it looks a whole tile ahead.
    const std::size_t bytes = sizeof *w.panels * w.quads * (strips == 1 ? tile_width : block.cols);
    for (int strip = 0, row = 0, rows = 0; strip < strips; ++strip, row += rows) {
      rows = strip_rows(y.rows - row, vnni_tile_rows);
      multiply_vnni_strip<vnni_tile_rows>(block.slice_rows(row, rows), x.from_row(row), w,
                                          {w.panels, bytes, strip, strips, bytes});
    }
  }
}

// Takes as many rows at a time as stay in the L2 cache.
void multiply_vnni(Matrix y, DenseInt8Rows x, const Quantised& weight, Epilogue epilogue, int first_col) {
  constexpr int cached_quads = 120'000;
  const int quads = blocks_for(weight.depth) * block_quads;
  const int most_rows = std::max(48, cached_quads / quads);
  const int parts = (y.rows + most_rows - 1) / most_rows;
  const Columns w{reinterpret_cast<const std::int32_t*>(weight.panels), quads, weight.scales, epilogue};
  for (int part = 0; part < parts; ++part) {
    const auto [first, rows] = Share(y.rows, vnni_tile_rows, part, parts);
    multiply_vnni_rows(y.slice_rows(first, rows), x.from_row(first), w.from_col(first_col));
  }
}

#else

// Every instruction set needs definitions, but make_form() keeps the last two from being reached.
bool has_vnni_instructions() { return false; }
void quantise_for_vnni(DenseInt8Rows /*y*/, Matrix /*x*/, const float* /*balance*/) { __builtin_trap(); }
void multiply_vnni(Matrix /*y*/, DenseInt8Rows /*x*/, const Quantised& /*weight*/, Epilogue /*epilogue*/,
                   int /*first_col*/) {
  __builtin_trap();
}

#endif

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(has_vnni_instructions);
HWY_EXPORT(quantise_for_vnni);
HWY_EXPORT(multiply_vnni);

namespace {

class VnniForm : public Int8Form {
 public:
  explicit VnniForm(Matrix shape) : Int8Form(shape, {.cols = 64}) {}

  bool uses_vnni() const override { return true; }

  DenseInt8Rows dense_input(Arena& arena, Matrix x) const override {
    const DenseInt8Rows rows(arena, x.rows, depth);
    HWY_DYNAMIC_DISPATCH(quantise_for_vnni)(rows, x, quantised().balance);
    return rows;
  }

  Input input(Arena& arena, Matrix x) const override {
    return {x, new (arena.array<DenseInt8Rows>(1).data()) DenseInt8Rows(dense_input(arena, x))};
  }

  void multiply_block(Matrix y, Input x, int first_row, int first_col, Epilogue epilogue) const override {
    const DenseInt8Rows rows = static_cast<const DenseInt8Rows*>(x.extra)->from_row(first_row);
    HWY_DYNAMIC_DISPATCH(multiply_vnni)(y, rows, quantised(), epilogue, first_col);
  }
};

}  // namespace

std::shared_ptr<WeightForm> vnni_form(Matrix shape) { return std::make_shared<VnniForm>(shape); }

// oneDNN honours ONEDNN_MAX_CPU_ISA, and Highway answers for the code that would run our kernel.
bool has_vnni() { return onednn::has_avx512_vnni() && HWY_DYNAMIC_DISPATCH(has_vnni_instructions)(); }

}  // namespace tolk::kernel
#endif
