// Our fp32 forms of a weight: packed, and plain. oneDNN 2 cannot keep weights packed without AVX-512, and
// packing them again at every call costs most where rows are few: in recurrent steps and in search.
#include <algorithm>

#include "kernels/elementwise.h"
#include "kernels/products/weight_form.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/fp32.cpp"
#include <hwy/foreach_target.h>

#include "kernels/products/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

struct FloatStrip {
  Matrix x;

  int depth() const { return x.cols; }
  HWY_INLINE Vector broadcast(int row, std::ptrdiff_t k) const { return all(x[row][k]); }
  static HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector sum) { return hn::MulAdd(a, b, sum); }
};

void multiply_floats(Matrix y, Matrix x, const float* panels, Epilogue epilogue) {
  const auto strip_of = [&](int row, int rows) { return FloatStrip{x.slice_rows(row, rows)}; };
  multiply_depth_block(y, strip_of, x.cols, panels, epilogue);
}

// Panel p holds columns [p · panel_width, (p + 1) · panel_width) of w, row after row, padded with zeros.
void pack_block(float* panels, Matrix w) {
  const int whole = w.cols / panel_width * panel_width;
  for (int k = 0; k < w.rows; ++k) {
    float* line = panels + k * panel_width;
    for (int col = 0; col < whole; col += panel_width, line += w.rows * panel_width) {
      hn::Store(hn::LoadU(floats, w[k] + col), floats, line);
      hn::Store(hn::LoadU(floats, w[k] + col + lanes), floats, line + lanes);
    }
    if (whole == w.cols) continue;
    std::fill(std::copy(w[k] + whole, w[k] + w.cols, line), line + panel_width, 0.0F);
  }
}

// The same for the transpose of w. Four values of four rows are transposed at once, in registers.
void pack_transposed_block(float* panels, Matrix w) {
  for (int first = 0; first < w.rows; first += panel_width, panels += w.cols * panel_width) {
    const Matrix rows = w.slice_rows(first, std::min(panel_width, w.rows - first));
    if (rows.rows < panel_width) std::fill_n(panels, w.cols * panel_width, 0.0F);
    int done = 0;
#if HWY_TARGET != HWY_SCALAR
    constexpr hn::Full128<float> four;
    for (; rows.rows == panel_width && done + 4 <= w.cols; done += 4) {
#pragma GCC unroll 8
      for (int j = 0; j < panel_width; j += 4) {
        const auto row = [&](int i) HWY_ATTR { return hn::LoadU(four, rows[j + i] + done); };
        const auto a = hn::InterleaveLower(four, row(0), row(2));
        const auto b = hn::InterleaveLower(four, row(1), row(3));
        const auto c = hn::InterleaveUpper(four, row(0), row(2));
        const auto d = hn::InterleaveUpper(four, row(1), row(3));
        float* place = panels + done * panel_width + j;
        hn::Store(hn::InterleaveLower(four, a, b), four, place);
        hn::Store(hn::InterleaveUpper(four, a, b), four, place + panel_width);
        hn::Store(hn::InterleaveLower(four, c, d), four, place + 2 * panel_width);
        hn::Store(hn::InterleaveUpper(four, c, d), four, place + 3 * panel_width);
      }
    }
#endif
    for (int j = 0; j < rows.rows; ++j) {
      for (int k = done; k < w.cols; ++k) panels[k * panel_width + j] = rows[j][k];
    }
  }
}

void pack(const WeightForm& form, float* packed, Matrix w) {
  for (int first = 0; first < form.depth; first += block_depth) {
    const int depth = std::min(block_depth, form.depth - first);
    float* block = packed + block_offset(first, form.width);
    if (form.transposed) {
      pack_transposed_block(block, w.slice_cols(first, depth));
    } else {
      pack_block(block, w.slice_rows(first, depth));
    }
  }
}

void copy_packed_row(float* y, const WeightForm& w, int row) {
  for (int first = 0; first < w.depth; first += block_depth) {
    const std::ptrdiff_t depth = std::min(block_depth, w.depth - first);
    const float* panel = w.data() + block_offset(first, w.width) + row / panel_width * depth * panel_width;
    for (int k = 0; k < depth; ++k) y[first + k] = panel[k * panel_width + row % panel_width];
  }
}

void matmul(Matrix y, Matrix x, const WeightForm& w, Epilogue epilogue, int first_col) {
  static_assert(WeightForm::Grid().cols % panel_width == 0);
  for (int first = 0; first < w.depth; first += block_depth) {
    const int depth = std::min(block_depth, w.depth - first);
    const Epilogue part = epilogue_of_block(epilogue, first == 0, first + depth == w.depth);
    const float* panels =
        w.data() + block_offset(first, w.width) + static_cast<std::ptrdiff_t>(first_col) * depth;
    multiply_floats(y, x.slice_cols(first, depth), panels, part.from_col(first_col));
  }
}

// Each block of the weights is packed just before its use, and stays in the cache.
void plain_matmul(Matrix y, Matrix x, const WeightForm& w, Epilogue epilogue, int first_col) {
  thread_local Buffer panels(block_floats);
  const Matrix values = w.arrays[0].values;
  for (int first = 0; first < w.depth; first += block_depth) {
    const int depth = std::min(block_depth, w.depth - first);
    const Epilogue part = epilogue_of_block(epilogue, first == 0, first + depth == w.depth);
    for (int col = 0; col < y.cols; col += block_width(depth)) {
      const int cols = std::min(block_width(depth), y.cols - col);
      if (w.transposed) {
        pack_transposed_block(panels.data(),
                              values.slice_rows(first_col + col, cols).slice_cols(first, depth));
      } else {
        pack_block(panels.data(), values.slice_rows(first, depth).slice_cols(first_col + col, cols));
      }
      multiply_floats(y.slice_cols(col, cols), x.slice_cols(first, depth), panels.data(),
                      part.from_col(first_col + col));
    }
  }
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(pack);
HWY_EXPORT(copy_packed_row);
HWY_EXPORT(matmul);
HWY_EXPORT(plain_matmul);

namespace {

class Fp32Form : public WeightForm {
 public:
  Fp32Form(Matrix shape, Transpose transpose) : WeightForm(shape, transpose, {}) {
    arrays = {{".packed", Matrix::dense(nullptr, depth, padded(width))}};
  }

  std::optional<Precision> precision() const override { return Precision::fp32; }
  void prepare(Matrix w) override { HWY_DYNAMIC_DISPATCH(pack)(*this, data(), w); }
  void copy_row(float* y, int row) const override { HWY_DYNAMIC_DISPATCH(copy_packed_row)(y, *this, row); }

  void multiply_block(Matrix y, Input x, int first_row, int first_col, Epilogue epilogue) const override {
    HWY_DYNAMIC_DISPATCH(matmul)(y, x.x.slice_rows(first_row, y.rows), *this, epilogue, first_col);
  }
};

class PlainForm : public WeightForm {
 public:
  PlainForm(Matrix w, Transpose transpose) : WeightForm(w, transpose, {}) { arrays = {{"", w}}; }

  std::optional<Precision> precision() const override { return std::nullopt; }
  void prepare(Matrix w) override { copy(arrays[0].values, w); }
  void copy_row(float* y, int row) const override { std::ranges::copy(arrays[0].values.row(row), y); }
  Matrix values(Buffer& /*scratch*/) const override { return arrays[0].values; }

  void multiply_block(Matrix y, Input x, int first_row, int first_col, Epilogue epilogue) const override {
    HWY_DYNAMIC_DISPATCH(plain_matmul)(y, x.x.slice_rows(first_row, y.rows), *this, epilogue, first_col);
  }
};

}  // namespace

std::shared_ptr<WeightForm> fp32_form(Matrix shape, Transpose transpose) {
  return std::make_shared<Fp32Form>(shape, transpose);
}

}  // namespace tolk::kernel

std::shared_ptr<tolk::WeightForm> tolk::plain_form(Matrix w, Transpose transpose) {
  return std::make_shared<kernel::PlainForm>(w, transpose);
}
#endif
