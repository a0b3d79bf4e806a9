// Int8 products, above all at the values that would overflow their 16-bit sums.
#include <algorithm>
#include <functional>
#include <limits>

#include "kernels/forms.h"
#include "kernels/products/int8.h"
#include "support/instruction_sets.h"
#include "support/matrices.h"

namespace tolk {
namespace {

class Int8 : public UnderEachInstructionSet {
 protected:
  Matrix matrix(int rows, int cols, const std::function<float(int, int)>& value) {
    const Matrix x = arena.scratch(rows, cols + 3).slice_cols(3, cols);
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < cols; ++j) x[i][j] = value(i, j);
    }
    return x;
  }

  Matrix noise(int rows, int cols) {
    const Random random(++seed_);
    return matrix(rows, cols, [&](int i, int j) { return random.normal(i * cols + j); });
  }

  Form quantised(Matrix w) { return prepared(arena, std::make_shared<kernel::Int8Form>(w), w); }

  // The values that the bytes stand for.
  Matrix rounded(const Form& w) {
    const Matrix values = arena.scratch(w->width, w->depth);
    for (int i = 0; i < values.rows; ++i) w->copy_row(values[i], i);
    return values;
  }

  Matrix rounded(Matrix x, const Form& w) {
    const float* balance = w->arrays.back().values.data;
    const kernel::Int8Rows bytes = kernel::quantise_rows(arena, x, balance);
    return matrix(x.rows, x.cols, [&](int i, int k) {
      const std::int32_t quad = bytes.from_row(i).blocks[k / 32].quads[k % 8];
      return bytes.scales[i] * static_cast<float>(static_cast<std::int8_t>(quad >> k % 32 / 8 * 8)) /
             balance[k];
    });
  }

  Matrix product(Matrix x, const Form& w) {
    const Matrix y = arena.scratch(x.rows, w->width);
    w->multiply(arena, y, x);
    return y;
  }

  static double dot(std::span<const float> a, std::span<const float> b) {
    double sum = 0;
    for (std::size_t k = 0; k < a.size(); ++k) sum += double{a[k]} * b[k];
    return sum;
  }

  Arena arena;

 private:
  int seed_ = 0;
};
UNDER_EACH_INSTRUCTION_SET(Int8);

TEST_P(Int8, EachRowIsRoundedByItsOwnScale) {
  const Matrix x = noise(19, 77);
  for (float& value : x.row(3)) value *= 1e6F;
  for (float& value : x.row(4)) value *= 1e-6F;
  std::ranges::fill(x.row(5), 0.0F);
  const Matrix back = rounded(x, quantised(noise(200, 77)));
  for (int i = 0; i < x.rows; ++i) {
    const float greatest = std::max(std::ranges::max(x.row(i)), -std::ranges::min(x.row(i)));
    EXPECT_TRUE(equals(back.slice_rows(i, 1), x.slice_rows(i, 1), greatest / 110)) << i;
  }
  const Matrix w = noise(200, 77);
  EXPECT_TRUE(equals(rounded(quantised(w)), w, 0.03));
}

TEST_P(Int8, AHugeInputThatMeetsSmallWeightsLeavesTheOthersTheirBits) {
  const Matrix x = noise(9, 64);
  const Matrix w = noise(200, 64);
  for (int i = 0; i < x.rows; ++i) x[i][5] = 100;
  for (int j = 0; j < w.rows; ++j) w[j][5] /= 100;
  // Rounded to a 127th of 100, the others would make errors of 1.8 on average.
  EXPECT_TRUE(equals(
      product(x, quantised(w)), [&](int i, int j) { return dot(x.row(i), w.row(j)); }, 1));
}

TEST_P(Int8, AProductEqualsAPlainLoopOverTheRoundedValues) {
  for (const auto& [rows, depth, width] : std::vector<std::array<int, 3>>{
           {1, 1, 1}, {2, 7, 15}, {3, 32, 16}, {5, 33, 17}, {13, 5, 65}, {4, 2100, 150}, {61, 96, 40}}) {
    const Matrix x = noise(rows, depth);
    const Form w = quantised(noise(width, depth));
    const Matrix bias = noise(1, width);
    const Matrix y = noise(rows, width);
    const auto plain = [x = rounded(x, w), w = rounded(w)](int i, int j) { return dot(x.row(i), w.row(j)); };

    w->multiply(arena, y, x, {.bias = bias.data, .relu = true});
    const auto first = [&](int i, int j) { return std::max(0.0, plain(i, j) + bias[0][j]); };
    EXPECT_TRUE(equals(y, first, 1e-4)) << depth;

    const int from = last_block_start(w);
    w->multiply_block(y.slice_cols(from, width - from), w->input(arena, x), 0, from,
                      {.bias = bias.data, .add = true});
    const auto second = [&](int i, int j) { return first(i, j) + (j < from ? 0 : plain(i, j) + bias[0][j]); };
    EXPECT_TRUE(equals(y, second, 1e-4)) << depth;
  }
}

TEST_P(Int8, WithVnniAProductEqualsAPlainLoopOverValuesRoundedToTheWholeRange) {
  if (!kernel::has_vnni()) GTEST_SKIP() << "needs AVX-512 with VNNI";
  for (const auto& [rows, depth, width] : std::vector<std::array<int, 3>>{{1, 1, 1},
                                                                          {2, 7, 15},
                                                                          {3, 64, 64},
                                                                          {5, 33, 17},
                                                                          {13, 100, 130},
                                                                          {7, 2100, 150},
                                                                          {101, 9000, 70}}) {
    const Matrix values = noise(width, depth);
    const Form w = prepared(arena, kernel::vnni_form(values), values);
    const float* balance = w->arrays.back().values.data;
    // Whole multiples of a row's scale, and a little more or less, so that there is one right way to round.
    const Random random(depth);
    const auto byte = [&](int i, int k) {
      return k == i % values.cols ? -127 : random.below(255, i * values.cols + k) - 127.0F;
    };
    const auto scaled = [&](int i, int k, float off) {
      return (byte(i, k) + off) * (i + 1) / 500 / balance[k];
    };
    const Matrix x = matrix(rows, depth, [&](int i, int k) {
      return scaled(i, k, std::abs(byte(i, k)) == 127 ? 0 : k % 2 * 0.8F - 0.4F);
    });
    const Matrix exact = matrix(rows, depth, [&](int i, int k) { return scaled(i, k, 0); });
    const auto plain = [&, w = rounded(w)](int i, int j) { return dot(exact.row(i), w.row(j)); };
    const Matrix bias = noise(1, width);
    const Matrix wider = noise(rows, width + 1);
    const Matrix y = wider.slice_cols(0, width);
    const float beyond = wider[0][width];

    w->multiply(arena, y, x, {.bias = bias.data, .relu = true});
    const auto first = [&](int i, int j) { return std::max(0.0, plain(i, j) + bias[0][j]); };
    EXPECT_TRUE(equals(y, first, 2e-5 * rows * std::sqrt(depth))) << depth;

    const int from = last_block_start(w);
    const int top = (rows - 1) / w->grid.rows * w->grid.rows;
    w->multiply_block(y.slice_cols(from, width - from).slice_rows(top, rows - top), w->input(arena, x), top,
                      from, {.add = true});
    const auto second = [&](int i, int j) { return first(i, j) + (j < from || i < top ? 0 : plain(i, j)); };
    EXPECT_TRUE(equals(y, second, 2e-5 * rows * std::sqrt(depth))) << depth;
    EXPECT_EQ(wider[0][width], beyond);
  }
}

// Rows of ±1 in some places of each half block. Two equal ones make as great a product as there can be.
TEST_P(Int8, NothingOverflowsAtFullRange) {
  for (int places = 0xFFFF; places > 0; places -= 251) {
    for (const int pattern : {places, places & 0x0101, places & 0x0F0F}) {
      const Arena::Scope scope(arena);
      const Matrix x = matrix(
          2, 64, [&](int i, int k) { return static_cast<float>((pattern >> k % 16 & 1) * (1 - 2 * i)); });
      const Matrix y = product(x, quantised(x));
      ASSERT_TRUE(equals(
          y, [&](int i, int j) { return dot(x.row(i), x.row(j)); }, dot(x.row(0), x.row(0)) / 40))
          << pattern;
    }
  }
}

TEST_P(Int8, NaNAndInfinityGiveNaN) {
  const Matrix x = noise(3, 40);
  x[0][1] = std::numeric_limits<float>::quiet_NaN();
  x[1][39] = std::numeric_limits<float>::infinity();
  const Matrix w = noise(2, 40);
  for (const Form& form : {quantised(w), prepared(arena, make_form(Precision::int8, w), w)}) {
    const Matrix y = product(x, form);
    EXPECT_TRUE(std::isnan(y[0][0]) && std::isnan(y[1][1]) && std::isfinite(y[2][0]));
  }
}

}  // namespace
}  // namespace tolk
