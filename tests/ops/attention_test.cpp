#include "ops/attention.h"

#include <gmock/gmock.h>

#include <bit>
#include <numeric>

#include "kernels/attention.h"
#include "ops/operators.h"

namespace tolk {
namespace {

class Attention : public Operators {
 protected:
  // Rows in any order, as a reordered cache has them, and counts on both sides of a vector's width.
  const std::vector<std::vector<int>> rows = {
      {4}, {0, 1, 2}, {8, 3, 5, 1, 0, 2, 7, 6}, {18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2}};
  const std::vector<std::span<const int>> visible{rows.begin(), rows.end()};

  std::vector<double> softmax(int query, const std::function<double(int place, int row)>& score) const {
    std::vector<double> weights;
    for (const int row : rows[query])
      weights.push_back(std::exp(score(static_cast<int>(weights.size()), row)));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= total;
    return weights;
  }

  double mix(int query, const std::vector<double>& weights, const Weight& values, int col) const {
    double sum = 0;
    for (std::size_t j = 0; j < weights.size(); ++j) sum += weights[j] * values.values[rows[query][j]][col];
    return sum;
  }
};
UNDER_EACH_INSTRUCTION_SET(Attention);

TEST_P(Attention, ScaledDotProductWithABias) {
  constexpr int heads = 2;
  constexpr int key_size = 83;
  constexpr int value_size = 67;
  const Weight& q = declare(4, heads * key_size);
  const Weight& k = declare(19, heads * key_size);
  const Weight& v = declare(19, heads * value_size);
  const Weight& bias = declare(4 * heads, 17);
  fill();
  auto op = [&](Context& ctx) {
    return attention(ctx, as_input(ctx, q), as_input(ctx, k), as_input(ctx, v), visible,
                     {.heads = heads, .scale = 0.1F, .bias = as_input(ctx, bias)});
  };
  auto expected_weights = [&](int query, int head) {
    return softmax(query, [&](int place, int row) {
      const float* first = q.values[query] + head * key_size;
      return 0.1 * std::inner_product(first, first + key_size, k.values[row] + head * key_size, 0.0) +
             bias.values[query * heads + head][place];
    });
  };
  EXPECT_TRUE(
      equals(op(context), [&](int i, int j) { return mix(i, expected_weights(i, j / value_size), v, j); }));

  AttentionRecord record;
  context.attention_record = &record;
  op(context);
  for (int row = 0; row < 4 * heads; ++row) {
    EXPECT_THAT(record.at({}).at(row % heads).at(row / heads),
                testing::Pointwise(testing::FloatNear(1e-5), expected_weights(row / heads, row % heads)));
  }
  EXPECT_TRUE(has_right_gradients(op));
}

// Queries that see prefixes of one list are computed together, and those with lists of their own one by one.
TEST_P(Attention, QueriesThatShareTheirKeysGetTheSameBitsAsAlone) {
  constexpr int queries = 23;
  std::vector<int> shared(19);
  std::iota(shared.rbegin(), shared.rend(), 0);
  shared[2] = shared[1];
  std::vector<std::span<const int>> together;
  std::vector<std::vector<int>> copies;
  for (int query = 0; query < queries; ++query) {
    together.emplace_back(std::span(shared).first(1 + query * 7 % 19));
    copies.emplace_back(together.back().begin(), together.back().end());
  }
  const std::vector<std::span<const int>> alone{copies.begin(), copies.end()};
  const Weight& q = declare(queries, 2 * 19);
  const Weight& k = declare(19, 19);
  const Weight& v = declare(19, 35);
  fill();
  const auto over = [&](Visible lists) {
    return [&, lists](Context& ctx) {
      return attention(ctx, as_input(ctx, q), as_input(ctx, k), as_input(ctx, v), lists,
                       {.heads = 2, .scale = 0.2F});
    };
  };
  EXPECT_TRUE(equals(over(together)(context), Matrix(over(alone)(context)), 0));
  EXPECT_TRUE(has_right_gradients(over(together)));
}

TEST_P(Attention, PairsHoldKeysAndValuesToEightBits) {
  const Weight& q = declare(4, 2 * 37);
  const Weight& k = declare(19, 2 * 37);
  const Weight& v = declare(19, 2 * 37);
  fill();
  k.values[0][0] = v.values[1][1] = 0;
  const Tensor pairs = context.alloc(19, 2 * 37);
  kernel::pair_keys_and_values(pairs, k.values, v.values);
  const Tensor rounded = context.alloc(19, 2 * 37);
  for (int i = 0; i < pairs.rows; ++i) {
    for (int j = 0; j < pairs.cols; ++j) {
      rounded[i][j] = std::bit_cast<float>(std::bit_cast<std::uint32_t>(pairs[i][j]) << 16);
      EXPECT_NEAR(pairs[i][j], k.values[i][j], std::abs(k.values[i][j]) / 255 + 1e-30);
      EXPECT_NEAR(rounded[i][j], v.values[i][j], std::abs(v.values[i][j]) / 255);
    }
  }
  const Tensor queries = as_input(context, q);
  EXPECT_TRUE(equals(attention_to_pairs(context, queries, pairs, visible, {.heads = 2}),
                     Matrix(attention(context, queries, pairs, rounded, visible, {.heads = 2})), 0));
}

// The first distance of each bucket, by 8 · 16^(k / 8) and 16 · 8^(k / 16) rounded up.
TEST(DistanceBuckets, WidenLogarithmically) {
  const std::vector both = {0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91};
  const std::vector past = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                            16, 19, 21, 24, 27, 31, 35, 40, 46, 52, 59, 67, 77, 87, 99, 113};
  for (int distance = 1; distance < 300; ++distance) {
    auto bucket_among = [&](const std::vector<int>& firsts) {
      return std::ranges::upper_bound(firsts, distance) - firsts.begin() - 1;
    };
    EXPECT_EQ(DistanceBuckets{}.bucket(distance, 0), bucket_among(both)) << distance;
    EXPECT_EQ(DistanceBuckets{}.bucket(0, distance), 16 + bucket_among(both)) << distance;
    EXPECT_EQ(DistanceBuckets{.both_sides = false}.bucket(distance, 0), bucket_among(past)) << distance;
  }
}

TEST_P(Attention, Additive) {
  const Weight& q = declare(4, 21);
  const Weight& k = declare(19, 21);
  const Weight& scorer = declare(1, 21);
  const Weight& v = declare(19, 13);
  fill();
  auto op = [&](Context& ctx) {
    const Tensor scores = additive_scores(ctx, as_input(ctx, q), as_input(ctx, k), scorer, visible);
    return attention(ctx, {}, {}, as_input(ctx, v), visible, {.bias = scores});
  };
  EXPECT_TRUE(equals(op(context), [&](int i, int j) {
    auto score = [&](int /*place*/, int row) {
      double sum = 0;
      for (int c = 0; c < 21; ++c) sum += scorer.values[0][c] * std::tanh(q.values[i][c] + k.values[row][c]);
      return sum;
    };
    return mix(i, softmax(i, score), v, j);
  }));
  EXPECT_TRUE(has_right_gradients(op));
}

}  // namespace
}  // namespace tolk
