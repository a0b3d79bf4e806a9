#include "kernels/products/weight_form.h"

#include "base/environment.h"
#include "base/error.h"
#include "base/jobs.h"
#include "kernels/products/int8.h"
#include "kernels/products/onednn/matmul.h"

namespace tolk {
namespace {

// The rule depends on the CPU and the shape alone, and not on a timing, so that results repeat. Where our
// kernels use the same instructions as oneDNN's they are faster, since they need none of the copies of
// operands.h. It takes over where it has better ones: AMX, VNNI without AVX-512, or another architecture's.
bool goes_to_onednn(Precision precision, int depth, int width) {
  static const std::string wanted = environment("TOLK_PRODUCTS");
  if (wanted == "onednn" || wanted == "tolk") return wanted == "onednn";
  if (!wanted.empty()) throw Error("TOLK_PRODUCTS is '{}'. Set it to onednn or tolk, or unset it.", wanted);
  return kernel::onednn::has_better_instructions(precision) &&
         kernel::onednn::Panels(precision, depth, width).stays_packed();
}

}  // namespace

void WeightForm::allocate(Arena& memory) {
  for (Array& array : arrays) {
    Matrix& matrix = array.values;
    matrix.data = memory.array<float>(static_cast<std::size_t>(matrix.rows) * matrix.cols).data();
  }
}

Matrix WeightForm::values(Buffer& scratch) const {
  scratch.resize(static_cast<std::size_t>(width) * depth);
  const Matrix w = Matrix::dense(scratch.data(), width, depth);
  for (int row = 0; row < w.rows; ++row) copy_row(w[row], row);
  return w;
}

int WeightForm::parts(int rows) const {
  constexpr std::size_t least_products = 1 << 17;  // a few microseconds: far more than a hand-over takes
  const std::size_t worthwhile = static_cast<std::size_t>(rows) * depth * width / least_products;
  return worthwhile < 2 ? 1 : static_cast<int>(std::min<std::size_t>(worthwhile, threads_of_job()));
}

// Threads share the columns first, since each then reads weights of its own.
void WeightForm::multiply(Arena& arena, Matrix y, Matrix x, Epilogue epilogue) const {
  const Arena::Scope scope(arena);
  const Input prepared = input(arena, x);
  const int wanted = parts(y.rows);
  if (wanted == 1) return multiply_block(y, prepared, 0, 0, epilogue);
  const int across = std::min(wanted, (y.cols + grid.cols - 1) / grid.cols);
  const int down = std::min(wanted / across, (y.rows + grid.rows - 1) / grid.rows);
  const auto work = [&](int part) {
    const Share rows(y.rows, grid.rows, part / across, down);
    const Share cols(y.cols, grid.cols, part % across, across);
    multiply_block(y.slice_rows(rows.first, rows.count).slice_cols(cols.first, cols.count), prepared,
                   rows.first, cols.first, epilogue);
  };
  share_parts(across * down, std::cref(work));
}

void WeightForm::add_weight_gradient(Matrix dw, Matrix dy, Matrix x) const {
  kernel::onednn::add_transposed_matmul(dw, dy, x);
}

std::shared_ptr<WeightForm> make_form(Precision precision, Matrix shape, Transpose transpose) {
  if (precision == Precision::bf16 && !has_bf16())
    throw Error("the precision bf16 needs a CPU with AVX512_BF16, which this one lacks. Choose fp32.");
  const bool transposed = transpose == Transpose::yes;
  if (goes_to_onednn(precision, transposed ? shape.cols : shape.rows, transposed ? shape.rows : shape.cols))
    return kernel::onednn_form(precision, shape, transpose);
  if (precision == Precision::int8)
    return kernel::has_vnni() ? kernel::vnni_form(shape) : std::make_shared<kernel::Int8Form>(shape);
  if (precision == Precision::bf16) return kernel::bf16_form(shape, transpose);
  return kernel::fp32_form(shape, transpose);
}

std::string describe_products() {
  const auto is_onednn = [](Precision precision) { return goes_to_onednn(precision, 512, 512); };
  const char* bf16 = !has_bf16() ? "not on this CPU" : is_onednn(Precision::bf16) ? "by oneDNN" : "by tolk";
  return fmt::format(
      "fp32 by {}; bf16 {}; int8 by {}",
      is_onednn(Precision::fp32) ? "oneDNN" : "tolk, and its weights' gradients by oneDNN", bf16,
      is_onednn(Precision::int8) ? fmt::format("oneDNN from {} rows on", kernel::least_int8_rows) : "tolk");
}

}  // namespace tolk
