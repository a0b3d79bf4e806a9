#include "kernels/products/row_major_weight.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/row_major_weight.cpp"
#include <hwy/foreach_target.h>

#include "kernels/products/int8-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

// The chosen rows lie all over the memory, where the CPU cannot foresee them, so they are prefetched.
constexpr int rows_ahead = 12;

HWY_INLINE void prefetch_row(const void* w, std::span<const int> rows, std::size_t place, int row_bytes) {
  const std::ptrdiff_t row = rows[std::min(place + rows_ahead, rows.size() - 1)];
  for (int byte = 0; byte < row_bytes; byte += cache_line_bytes)
    hwy::Prefetch(static_cast<const char*>(w) + row * row_bytes + byte);
}

void multiply_float_rows(Matrix y, Matrix x, Matrix w, ChosenRows chosen) {
  const std::span<const int> rows = chosen.rows;
  for (std::size_t place = 0; place < rows.size(); ++place) {
    prefetch_row(w.data, rows, place, w.stride * static_cast<int>(sizeof(float)));
    const float* row = w[rows[place]];
    for (int i = 0; i < x.rows; ++i) {
      Vector sum = all(0);
      for_vectors(x.cols, [&](auto at) HWY_ATTR { sum = hn::MulAdd(at.load(x[i]), at.load(row), sum); });
      y[i][place] = sum_of(sum) + chosen.biases[place];
    }
  }
}

// The dot products of a row of signed bytes with `count` chosen rows of unsigned ones, all of `quads` quads.
// Each ends up spread over lanes / count neighbouring lanes, so all rows share the cost of adding lanes up.
template <int count, bool vnni>
HWY_INLINE Ints dot_products(const std::int32_t* x, const std::int32_t* w, std::ptrdiff_t quads,
                             const int* rows) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (count > 1) {
    const Ints low = dot_products<count / 2, vnni>(x, w, quads, rows);
    const Ints high = dot_products<count / 2, vnni>(x, w, quads, rows + count / 2);
    return hn::ConcatEven(ints, high, low) + hn::ConcatOdd(ints, high, low);
  }
#endif
  const std::int32_t* row = w + rows[0] * quads;
  const std::int32_t* later_row = w + rows[rows_ahead] * quads;
  Ints sum = hn::Zero(ints);
  for (std::ptrdiff_t quad = 0; quad < quads; quad += lanes) {
    hwy::Prefetch(later_row + quad);
    const Ints weights = hn::Load(ints, row + quad);
    const Ints inputs = hn::LoadU(ints, x + quad);
    sum = vnni ? add_quad_products(sum, weights, inputs)
               : sum + add_halves(add_products(hn::Zero(ints), weights, inputs));
  }
  return sum;
}

// One row of the result, rounded as the whole product's is.
void multiply_int8_rows(std::span<float> y, DenseInt8Rows x, const std::int32_t* w, int quads,
                        ChosenRows chosen, bool vnni) {
  const int* rows = chosen.rows.data();
  for_vectors(y.size(), [&](auto at) HWY_ATTR {
    const Ints totals = vnni ? dot_products<lanes, true>(x.quads, w, quads, rows + at.first)
                             : dot_products<lanes, false>(x.quads, w, quads, rows + at.first);
    const WholeVector whole{at.first};
    at.store(y.data(), hn::MulAdd(hn::ConvertTo(floats, totals + hn::Set(ints, *x.starts)),
                                  whole.load(chosen.scales) * all(*x.scales), whole.load(chosen.biases)));
  });
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(multiply_float_rows);
HWY_EXPORT(multiply_int8_rows);

// The widest vector, and the rows that are prefetched beyond it.
constexpr int row_padding = 32;

RowMajorWeight::RowMajorWeight(const Weight& weight) : values_(weight.values) {
  if (!values_.empty()) return;
  int8_ = dynamic_cast<const Int8Form*>(weight.storage.get());
  if (int8_ == nullptr) {
    copy_ = Pages(weight.size() * sizeof(float));
    copy_.prefer_huge();
    values_ = Matrix::dense(reinterpret_cast<float*>(copy_.data()), weight.rows(), weight.cols());
    for (int row = 0; row < weight.rows(); ++row) weight.storage->copy_row(values_[row], row);
    return;
  }
  quantised_ = int8_->quantised();
  row_bytes_ = (weight.cols() + cache_line_bytes - 1) / cache_line_bytes * cache_line_bytes;
  copy_ = Pages(static_cast<std::size_t>(weight.rows()) * row_bytes_);
  copy_.prefer_huge();
  const int quads = blocks_for(weight.cols()) * block_quads;
  for (int row = 0; row < weight.rows(); ++row) {
    const std::uint32_t* from =
        quantised_.panels + row / int8_panel_width * panel_quads(weight.cols()) + row % int8_panel_width;
    auto* to = reinterpret_cast<std::uint32_t*>(copy_.data() + std::ptrdiff_t{row} * row_bytes_);
    for (std::ptrdiff_t quad = 0; quad < quads; ++quad) to[quad] = from[quad * int8_panel_width];
  }
}

ChosenRows RowMajorWeight::choose(Arena& arena, std::span<const int> rows, const float* bias) const {
  const std::span<int> padded = arena.array<int>(rows.size() + row_padding);
  std::ranges::copy(rows, padded.begin());
  std::ranges::fill(padded.last(row_padding), 0);
  const auto gathered = [&](const float* all) {
    const std::span<float> values = arena.array<float>(padded.size());
    std::ranges::transform(padded, values.begin(), [all](int row) { return all ? all[row] : 0; });
    return values.data();
  };
  return {padded.first(rows.size()), int8_ ? gathered(quantised_.scales) : nullptr, gathered(bias)};
}

void RowMajorWeight::multiply(Arena& arena, Matrix y, Matrix x, ChosenRows chosen) const {
  if (!values_.empty()) return HWY_DYNAMIC_DISPATCH(multiply_float_rows)(y, x, values_, chosen);
  const Arena::Scope scope(arena);
  const DenseInt8Rows rounded = int8_->dense_input(arena, x);
  for (int i = 0; i < x.rows; ++i) {
    HWY_DYNAMIC_DISPATCH(multiply_int8_rows)
    (y.row(i), rounded.from_row(i), reinterpret_cast<const std::int32_t*>(copy_.data()), row_bytes_ / 4,
     chosen, int8_->uses_vnni());
  }
}

}  // namespace tolk::kernel
#endif
