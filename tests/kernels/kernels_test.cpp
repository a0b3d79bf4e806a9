// The kernels that no operator wraps, and the products at sizes that cross their blocks.
#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "kernels/attention.h"
#include "kernels/forms.h"
#include "kernels/products/onednn/matmul.h"
#include "kernels/softmax.h"
#include "kernels/update.h"
#include "support/instruction_sets.h"
#include "support/matrices.h"
#include "tensor/arena.h"

namespace tolk {
namespace {

class Kernels : public UnderEachInstructionSet {
 protected:
  // Rows lie further apart than they are wide, as in a slice.
  Matrix noise(int rows, int cols) {
    return with_noise(arena_.scratch(rows, cols + 3), Random(++seed_)).slice_cols(3, cols);
  }
  std::vector<float> noise(int count) {
    const Matrix x = noise(1, count);
    return {x.data, x.data + count};
  }

 private:
  Arena arena_;
  int seed_ = 0;
};
UNDER_EACH_INSTRUCTION_SET(Kernels);

const std::vector<std::array<int, 3>> product_shapes = {
    {1, 1, 1},      {2, 7, 15},   {3, 16, 16}, {7, 33, 17},  {13, 5, 65},   {4, 1031, 35},
    {11, 515, 133}, {1, 19, 150}, {2, 9, 85},  {55, 24, 40}, {17, 600, 230}};

TEST(InstructionSets, HoldingThemBackChangesTheWidthOfAVector) {
  std::set<int> widths;
  for (const std::int64_t set : UnderEachInstructionSet::of_this_cpu()) {
    hwy::SetSupportedTargetsForTest(set);
    widths.insert(kernel::attention_weight_cols(1));
  }
  hwy::SetSupportedTargetsForTest(0);
  if ((hwy::SupportedTargets() & HWY_AVX2) == 0) GTEST_SKIP() << "needs a CPU with AVX2";
  EXPECT_TRUE(widths.contains(4) && widths.contains(8));
}

TEST_P(Kernels, APackedProductEqualsAPlainLoop) {
  for (const auto& shape : product_shapes) {
    const auto [rows, depth, width] = shape;
    const Matrix x = noise(rows, depth);
    const Matrix w = noise(depth, width);
    const Matrix transposed = noise(width, depth);
    const Matrix bias = noise(1, width);
    const Matrix y = noise(rows, width);
    auto product = [&](int i, int j, bool transpose) {
      double sum = 0;
      for (int k = 0; k < x.cols; ++k) sum += double{x[i][k]} * (transpose ? transposed[j][k] : w[k][j]);
      return sum;
    };

    Arena memory;
    const auto forward = prepared(memory, kernel::fp32_form(transposed, Transpose::yes), transposed);
    forward->multiply(memory, y, x, {.bias = bias.data, .relu = true});
    auto first = [&](int i, int j) { return std::max(0.0, product(i, j, true) + bias[0][j]); };
    EXPECT_TRUE(equals(y, first, 1e-4)) << testing::PrintToString(shape);

    const Matrix row = noise(1, depth);
    forward->copy_row(row.data, width - 1);
    EXPECT_TRUE(equals(row, transposed.slice_rows(width - 1, 1), 0));

    const auto backward = prepared(memory, kernel::fp32_form(w, Transpose::no), w);
    const int from = last_block_start(backward);
    backward->multiply(memory, y.slice_cols(0, from), x, {.add = true});
    backward->multiply_block(y.slice_cols(from, width - from), backward->input(memory, x), 0, from,
                             {.bias = bias.data, .add = true});
    auto second = [&](int i, int j) {
      return first(i, j) + product(i, j, false) + (j < from ? 0 : bias[0][j]);
    };
    EXPECT_TRUE(equals(y, second, 1e-4)) << testing::PrintToString(shape);
  }
}

TEST_P(Kernels, PlainValuesMultiplyExactlyAsPackedOnes) {
  Arena memory;
  for (const auto [rows, depth, width] : product_shapes) {
    for (const Transpose transpose : {Transpose::yes, Transpose::no}) {
      const Matrix x = noise(rows, depth);
      const Matrix w = transpose == Transpose::yes ? noise(width, depth) : noise(depth, width);
      const Matrix plain = noise(rows, width);
      const Matrix packed = noise(rows, width);
      plain_form(w, transpose)->multiply(memory, plain, x);
      prepared(memory, kernel::fp32_form(w, transpose), w)->multiply(memory, packed, x);
      EXPECT_TRUE(equals(plain, packed, 0));
    }
  }
}

TEST_P(Kernels, ATransposedProductEqualsAPlainLoop) {
  for (const auto [out, rows, in] : product_shapes) {
    const Matrix dy = noise(rows, out);
    const Matrix x = noise(rows, in);
    const Matrix dw = noise(out, in);
    for (int i = 0; i < out; ++i) std::ranges::fill(dw.row(i), 2.0F);
    kernel::onednn::add_transposed_matmul(dw, dy, x);
    auto expected = [&](int i, int j) {
      double sum = 2;
      for (int k = 0; k < x.rows; ++k) sum += double{dy[k][i]} * x[k][j];
      return sum;
    };
    EXPECT_TRUE(equals(dw, expected, 1e-4));
  }
}

TEST_P(Kernels, TopKEqualsAStableSort) {
  for (const int size : {1, 5, 16, 203}) {
    std::vector<float> row = noise(size);
    for (float& value : row)
      value = value < -0.5 ? -std::numeric_limits<float>::infinity() : std::round(20 * value);
    std::vector<int> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](int a, int b) { return row[a] > row[b]; });

    for (const int k : {1, (size + 3) / 4, size}) {
      std::vector<kernel::Scored> best(k);
      kernel::top_k(row, best);
      for (int i = 0; i < k; ++i) {
        EXPECT_EQ(best[i].value, row[order[i]]);
        EXPECT_TRUE(best[i].index == order[i] || std::isinf(best[i].value));
      }
    }
  }
}

TEST_P(Kernels, LogSumExpHoldsAtExtremesAndShowsANaN) {
  std::vector<float> row(19, -1e4F);
  row[3] = row[18] = 500;
  EXPECT_FLOAT_EQ(kernel::log_sum_exp(row), 500 + std::log(2.0F));
  for (const int place : {5, 17}) {
    std::vector<float> damaged = row;
    damaged[place] = std::numeric_limits<float>::quiet_NaN();
    EXPECT_TRUE(std::isnan(kernel::log_sum_exp(damaged)));
    EXPECT_TRUE(std::isnan(kernel::cross_entropy(damaged, 3, 0, 1).smoothed));
  }
}

TEST_P(Kernels, TheExponentialIsGoodOverItsRange) {
  for (int step = 1; step < 1000; ++step) {
    const float x = -0.04F * static_cast<float>(step);
    std::vector row = {0.0F, x};
    kernel::cross_entropy(row, 0, 0, 1);  // leaves the second one's probability
    ASSERT_NEAR(row[1] * (1 + std::exp(-double{x})), 1, 3e-6) << x;
  }
}

TEST_P(Kernels, AdamWEqualsItsEquations) {
  const std::vector<float> values = noise(37);
  const std::vector<float> gradient = noise(37);
  const std::vector<float> mean = noise(37);
  std::array after = {values, gradient, mean, std::vector(37, 0.5F)};
  kernel::adamw(after[0], after[1], after[2], after[3], {0.5F, 0.01F, 0.9F, 0.98F, 1e-3F, 0.1F, 3});
  for (int i = 0; i < 37; ++i) {
    const double g = 0.5 * gradient[i];
    const double m = 0.9 * mean[i] + 0.1 * g;
    const double v = 0.98 * 0.5 + 0.02 * g * g;
    const double direction = m / (1 - std::pow(0.9, 3)) / (std::sqrt(v / (1 - std::pow(0.98, 3))) + 1e-3);
    EXPECT_NEAR(after[0][i], values[i] - 0.01 * (direction + 0.1 * values[i]), 1e-6);
    EXPECT_EQ(after[1][i], 0);
    EXPECT_NEAR(after[2][i], m, 1e-6);
    EXPECT_NEAR(after[3][i], v, 1e-6);
  }
}

TEST_P(Kernels, SumsOverTheFlatBufferEqualPlainLoops) {
  const std::vector<float> a = noise(2051);
  std::vector<float> b = noise(2051);
  EXPECT_NEAR(kernel::sum_of_squares(a), std::inner_product(a.begin(), a.end(), a.begin(), 0.0), 1e-3);

  std::array after = {a, b, a};
  kernel::move_add(after[0], after[1]);
  kernel::mix(Matrix::dense(after[2].data(), 1, 2051), 0.75F, Matrix::dense(b.data(), 1, 2051), 0.25F);
  for (std::size_t i = 0; i < a.size(); ++i) {
    ASSERT_EQ(after[0][i], a[i] + b[i]);
    ASSERT_EQ(after[1][i], 0);
    ASSERT_NEAR(after[2][i], 0.75 * a[i] + 0.25 * b[i], 1e-6);
  }
}

}  // namespace
}  // namespace tolk
