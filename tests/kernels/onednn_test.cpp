// The products that oneDNN computes, against plain loops. They run whether or not it keeps weights packed on
// this CPU, and CMakeLists.txt repeats them with oneDNN held to each instruction set.
#include "base/jobs.h"
#include "kernels/forms.h"
#include "kernels/products/int8.h"
#include "kernels/products/onednn/matmul.h"
#include "support/matrices.h"

namespace tolk {
namespace {

using Sizes = std::array<int, 3>;
const std::vector<Sizes> sizes_across_tiles = {{1, 1, 1},     {2, 7, 15},    {7, 33, 17},   {13, 50, 65},
                                               {1, 19, 257},  {4, 2051, 35}, {48, 64, 256}, {101, 37, 530},
                                               {33, 530, 70}, {251, 515, 7}};

class Noise {
 protected:
  // A slice, with noise on both sides of it.
  Matrix noise(int rows, int cols) {
    return with_noise(arena.scratch(rows, cols + 5), Random(++seed)).slice_cols(3, cols);
  }
  Matrix dense_noise(int rows, int cols) {
    return with_noise(Matrix::dense(arena.scratch(rows, cols).data, rows, cols), Random(++seed));
  }

  Arena arena;
  int seed = 0;
};

// Our bf16 kernel needs the same checks. kernels_test.cpp has those of our fp32 kernel.
enum class Kind { onednn_fp32, onednn_bf16, our_bf16 };

class FloatForms : public testing::TestWithParam<std::tuple<Kind, Sizes>>, protected Noise {
 protected:
  void SetUp() override {
    // oneDNN emulates what an AVX-512 lacks of bf16.
    if (kind == Kind::onednn_bf16 && !kernel::onednn::has_avx512())
      GTEST_SKIP() << "needs a CPU with AVX-512";
    if (kind == Kind::our_bf16 && !has_bf16()) GTEST_SKIP() << "needs a CPU with AVX512_BF16";
  }

  // bf16 has 8 significant bits.
  double rounded(float value) const {
    if (precision == Precision::fp32) return value;
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    return std::ldexp(std::nearbyint(256 * fraction) / 256, exponent);
  }

  Form form_for(Matrix w, Transpose transpose) const {
    return kind == Kind::our_bf16 ? kernel::bf16_form(w, transpose)
                                  : kernel::onednn_form(precision, w, transpose);
  }
  Form packed(Matrix w, Transpose transpose = Transpose::yes) {
    return prepared(arena, form_for(w, transpose), w);
  }

  const Kind kind = std::get<Kind>(GetParam());
  const Precision precision = kind == Kind::onednn_fp32 ? Precision::fp32 : Precision::bf16;
  const Sizes sizes = std::get<Sizes>(GetParam());
};
INSTANTIATE_TEST_SUITE_P(, FloatForms,
                         testing::Combine(testing::Values(Kind::onednn_fp32, Kind::onednn_bf16,
                                                          Kind::our_bf16),
                                          testing::ValuesIn(sizes_across_tiles)));

TEST_P(FloatForms, BothLayoutsMultiplyAsAPlainLoop) {
  const auto [rows, depth, width] = sizes;
  const Matrix w = noise(width, depth);
  const Matrix turned = noise(depth, width);
  for (int k = 0; k < depth; ++k) {
    for (int j = 0; j < width; ++j) turned[k][j] = -w[j][k];
  }
  const Form forward = packed(w);
  const Form backward = packed(turned, Transpose::no);
  const Matrix bias = noise(1, width);

  for (const Matrix x : {noise(rows, depth), dense_noise(rows, depth)}) {
    const Matrix product = noise(rows, width);
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < width; ++j) {
        double sum = 0;
        for (int k = 0; k < depth; ++k) sum += rounded(x[i][k]) * rounded(w[j][k]);
        product[i][j] = static_cast<float>(sum);
      }
    }
    const auto activated = [&](int i, int j) { return std::max(0.0F, product[i][j] + bias[0][j]); };
    const Matrix y = noise(rows, width);
    forward->multiply(arena, y, x, {.bias = bias.data, .relu = true});
    EXPECT_TRUE(equals(y, activated, 4e-4));

    const int from = last_block_start(backward);
    backward->multiply(arena, y.slice_cols(0, from), x, {.add = true});
    backward->multiply_block(y.slice_cols(from, width - from), backward->input(arena, x), 0, from,
                             {.add = true});
    const auto difference = [&](int i, int j) { return activated(i, j) - product[i][j]; };
    EXPECT_TRUE(equals(y, difference, 4e-4));
  }

  Buffer scratch;
  const auto stored = [&](int j, int k) { return rounded(w[j][k]); };
  EXPECT_TRUE(equals(forward->values(scratch), stored, 0));
}

TEST_P(FloatForms, ThreadsThatShareAProductChangeNoBit) {
  const auto [rows, depth, width] = sizes;
  const Matrix x = noise(rows, depth);
  const Form w = packed(noise(width, depth));
  const Matrix alone = noise(rows, width);
  const Matrix shared = noise(rows, width);
  w->multiply(arena, alone, x);
  run_jobs(6, 1, [&](int /*worker*/, std::size_t /*job*/) { w->multiply(arena, shared, x); });
  EXPECT_TRUE(equals(shared, alone, 0));
}

TEST_P(FloatForms, AWeightsGradientEqualsAPlainLoop) {
  const auto [out, rows, in] = sizes;
  const Matrix dy = noise(rows, out);
  const Matrix x = noise(rows, in);
  const Matrix before = with_noise(noise(out, in), Random(0));
  const Matrix dw = with_noise(dense_noise(out, in), Random(0));
  form_for(dw, Transpose::no)->add_weight_gradient(dw, dy, x);
  const auto sum = [&](int i, int j) {
    double total = before[i][j];
    for (int k = 0; k < x.rows; ++k) total += rounded(dy[k][i]) * rounded(x[k][j]);
    return total;
  };
  EXPECT_TRUE(equals(dw, sum, 4e-4));
}

// int8_test.cpp holds our kernel to a plain loop.
class OneDnnInt8 : public testing::Test, protected Noise {
 protected:
  void expect_the_bits_of_our_kernel(Matrix x, Matrix w) {
    const Matrix bias = noise(1, w.rows);
    const auto product = [&](const Form& form, int threads) {
      const Matrix y = with_noise(noise(x.rows, w.rows), Random(0));
      run_jobs(threads, 1, [&](int /*worker*/, std::size_t /*job*/) {
        form->multiply(arena, y, x, {.bias = bias.data, .add = true, .relu = true});
      });
      return y;
    };
    const Matrix ours = product(prepared(arena, std::make_shared<kernel::Int8Form>(w), w), 1);
    const Form theirs = prepared(arena, kernel::onednn_form(Precision::int8, w, Transpose::yes), w);
    for (const int threads : {1, 6}) EXPECT_TRUE(equals(product(theirs, threads), ours, 0)) << x.cols;
  }
};

TEST_F(OneDnnInt8, GivesTheBitsOfOurKernel) {
  for (const auto& [rows, depth, width] : sizes_across_tiles) {
    for (const int more : {0, kernel::least_int8_rows})
      expect_the_bits_of_our_kernel(noise(rows + more, depth), noise(width, depth));
  }
}

// Rows of ±1 in some places of each half block make the greatest pairs that there can be.
TEST_F(OneDnnInt8, NothingSaturatesAtFullRange) {
  const Matrix x = noise(2 * 64, 64);
  for (int i = 0; i < x.rows; ++i) {
    const int places = (0xFFFF - i / 2 * 1021) & (i % 3 == 0 ? 0x0101 : 0xFFFF);
    for (int k = 0; k < x.cols; ++k) x[i][k] = static_cast<float>((places >> k % 16 & 1) * (1 - i % 2 * 2));
  }
  expect_the_bits_of_our_kernel(x, x);
}

}  // namespace
}  // namespace tolk
