#include "kernels/products/row_major_weight.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/row_major_weight.cpp"
#include <hwy/foreach_target.h>

#include "kernels/products/int8-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

// The chosen rows lie all over the memory, where the CPU cannot foresee them.
HWY_INLINE void prefetch_row(const void* w, std::span<const int> rows, std::size_t place, int row_bytes) {
  constexpr std::size_t ahead = 12;
  const std::ptrdiff_t row = rows[std::min(place + ahead, rows.size() - 1)];
  for (int byte = 0; byte < row_bytes; byte += cache_line_bytes)
    hwy::Prefetch(static_cast<const char*>(w) + row * row_bytes + byte);
}

void multiply_float_rows(Matrix y, Matrix x, Matrix w, std::span<const int> rows, const float* bias) {
  for (std::size_t place = 0; place < rows.size(); ++place) {
    prefetch_row(w.data, rows, place, w.stride * static_cast<int>(sizeof(float)));
    const float* row = w[rows[place]];
    for (int i = 0; i < x.rows; ++i) {
      Vector sum = all(0);
      for_vectors(x.cols, [&](auto at) HWY_ATTR { sum = hn::MulAdd(at.load(x[i]), at.load(row), sum); });
      y[i][place] = sum_of(sum) + (bias ? bias[rows[place]] : 0);
    }
  }
}

// The dot products of one row of signed bytes with the chosen rows of unsigned ones. Both have `quads` quads.
void sum_int8_rows(std::int32_t* totals, const std::int32_t* x, const std::int32_t* w, int quads,
                   std::span<const int> rows, bool vnni) {
  for (std::size_t place = 0; place < rows.size(); ++place) {
    prefetch_row(w, rows, place, 4 * quads);
    const std::int32_t* row = w + std::ptrdiff_t{rows[place]} * quads;
    Ints sum = hn::Zero(ints);
    for (int quad = 0; quad < quads; quad += lanes) {
      const Ints weights = hn::Load(ints, row + quad);
      const Ints inputs = hn::LoadU(ints, x + quad);
      sum = vnni ? add_quad_products(sum, weights, inputs)
                 : sum + add_halves(add_products(hn::Zero(ints), weights, inputs));
    }
    totals[place] = hn::GetLane(hn::SumOfLanes(ints, sum));
  }
}

// y = y · scales + bias, rounded as the whole product's is.
void scale_totals(std::span<float> y, const float* scales, const float* bias) {
  for_vectors(y.size(), [&](auto at) HWY_ATTR {
    at.store(y.data(), hn::MulAdd(at.load(y.data()), at.load(scales), at.load(bias)));
  });
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(multiply_float_rows);
HWY_EXPORT(sum_int8_rows);
HWY_EXPORT(scale_totals);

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

void RowMajorWeight::multiply(Arena& arena, Matrix y, Matrix x, std::span<const int> rows,
                              const float* bias) const {
  if (!values_.empty()) return HWY_DYNAMIC_DISPATCH(multiply_float_rows)(y, x, values_, rows, bias);
  const Arena::Scope scope(arena);
  const DenseInt8Rows rounded = int8_->dense_input(arena, x);
  const std::span<std::int32_t> totals = arena.array<std::int32_t>(rows.size());
  const std::span<float> scales = arena.array<float>(rows.size());
  const std::span<float> biases = arena.array<float>(rows.size());
  for (int i = 0; i < x.rows; ++i) {
    HWY_DYNAMIC_DISPATCH(sum_int8_rows)
    (totals.data(), rounded.from_row(i).quads, reinterpret_cast<const std::int32_t*>(copy_.data()),
     row_bytes_ / 4, rows, int8_->uses_vnni());
    for (std::size_t place = 0; place < rows.size(); ++place) {
      y[i][place] = static_cast<float>(totals[place] + rounded.starts[i]);
      scales[place] = quantised_.scales[rows[place]] * rounded.scales[i];
      biases[place] = bias ? bias[rows[place]] : 0;
    }
    HWY_DYNAMIC_DISPATCH(scale_totals)(y.row(i), scales.data(), biases.data());
  }
}

}  // namespace tolk::kernel
#endif
