#include <numbers>
#include <numeric>

#include "ops/operators.h"
#include "ops/output_layer.h"
#include "tolk/operators.h"

namespace tolk {
namespace {

using Layers = Operators;
UNDER_EACH_INSTRUCTION_SET(Layers);

TEST_P(Layers, Linear) {
  const Weight& x = declare(7, 19);
  const Affine affine = declare_affine(19, 37);
  fill();
  for (const Activation activation : {Activation::none, Activation::relu, Activation::tanh}) {
    auto op = [&](Context& ctx) { return linear(ctx, as_input(ctx, x), affine, activation); };
    EXPECT_TRUE(equals(op(context), [&](int i, int j) {
      const double y = plain_affine(affine, x.values[i], j);
      if (activation == Activation::relu) return std::max(y, 0.0);
      return activation == Activation::tanh ? std::tanh(y) : y;
    }));
    EXPECT_TRUE(has_right_gradients(op));
  }
}

TEST_P(Layers, SmoothActivations) {
  const Weight& x = declare(7, 19);
  const Affine affine = declare_affine(19, 37);
  fill();
  kernel::add(x.values.slice_rows(0, 1), x.values.slice_rows(0, 1), 30);  // far out in both tails
  auto plain = [](Activation activation, double z) {
    if (activation == Activation::gelu) return z / 2 * (1 + std::erf(z / std::numbers::sqrt2));
    if (activation == Activation::swish) return z / (1 + std::exp(-z));
    return z / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (z + 0.044715 * z * z * z)));
  };
  for (const Activation activation : {Activation::gelu, Activation::gelu_tanh, Activation::swish}) {
    auto op = [&](Context& ctx) { return linear(ctx, as_input(ctx, x), affine, activation); };
    EXPECT_TRUE(equals(
        op(context), [&](int i, int j) { return plain(activation, plain_affine(affine, x.values[i], j)); }));
    EXPECT_TRUE(has_right_gradients(op));
  }
}

TEST_P(Layers, Arithmetic) {
  const Weight& a = declare(3, 19);
  const Weight& b = declare(3, 19);
  fill();
  auto op = [&](Context& ctx) {
    const Tensor x = as_input(ctx, a);
    return add(ctx, multiply(ctx, x, as_input(ctx, b)), multiply(ctx, x, 0.3F));
  };
  EXPECT_TRUE(equals(op(context), [&](int i, int j) { return a.values[i][j] * (b.values[i][j] + 0.3); }));
  EXPECT_TRUE(has_right_gradients(op));
}

TEST_P(Layers, RmsNorm) {
  const Weight& x = declare(5, 21);
  const Norm norm{.gain = &declare(1, 21), .epsilon = 0.1F};
  fill();
  auto op = [&](Context& ctx) { return layer_norm(ctx, as_input(ctx, x), norm); };
  EXPECT_TRUE(equals(op(context), [&](int i, int j) {
    const std::span<float> row = x.values.row(i);
    const double mean_square = std::inner_product(row.begin(), row.end(), row.begin(), 0.0) / 21;
    return norm.gain->values[0][j] * row[j] / std::sqrt(mean_square + 0.1);
  }));
  EXPECT_TRUE(has_right_gradients(op));
}

TEST_P(Layers, StepwiseLinear) {
  const Weight& x = declare(7, 5);
  const Affine affine = declare_affine(5, 11);
  fill();
  auto op = [&](Context& ctx) {
    const Tensor all = as_input(ctx, x);
    StepwiseLinear steps(ctx, affine, 7);
    steps(ctx, all.slice_rows(0, 4), Activation::tanh);
    steps(ctx, all.slice_rows(4, 3), Activation::tanh);
    return steps.outputs();
  };
  EXPECT_TRUE(
      equals(op(context), [&](int i, int j) { return std::tanh(plain_affine(affine, x.values[i], j)); }));
  EXPECT_TRUE(has_right_gradients(op));
}

TEST_P(Layers, LayerNorm) {
  const Weight& x = declare(5, 21);
  const Norm norm{&declare(1, 21), &declare(1, 21), 0.1F};
  fill();
  auto op = [&](Context& ctx) { return layer_norm(ctx, as_input(ctx, x), norm); };
  EXPECT_TRUE(equals(op(context), [&](int i, int j) {
    const std::span<float> row = x.values.row(i);
    const double mean = std::accumulate(row.begin(), row.end(), 0.0) / 21;
    const double variance = std::inner_product(row.begin(), row.end(), row.begin(), 0.0) / 21 - mean * mean;
    return norm.gain->values[0][j] * (row[j] - mean) / std::sqrt(variance + 0.1) + norm.bias->values[0][j];
  }));
  EXPECT_TRUE(has_right_gradients(op));
}

TEST_P(Layers, DropoutIsAPlainSumOutsideTraining) {
  const Weight& residual = declare(3, 19);
  const Weight& x = declare(3, 19);
  fill();
  auto op = [&](Context& ctx) { return add_dropout(ctx, as_input(ctx, residual), as_input(ctx, x), 0.3F); };
  EXPECT_TRUE(equals(op(context), [&](int i, int j) { return residual.values[i][j] + x.values[i][j]; }));
  EXPECT_TRUE(has_right_gradients(op));
}

TEST_P(Layers, DropoutMasksAreIndependentAndTheSameOnEveryCpu) {
  auto draw_two = [&] {
    const Context::Recording recording(context, {}, Random(3));
    const Tensor ones = context.alloc(200, 101);
    kernel::fill(ones, 1);
    std::array<std::vector<float>, 2> masks;
    for (std::vector<float>& mask : masks) {
      const Tensor y = dropout(context, ones, 0.25F);
      mask.assign(y.data, y[y.rows]);
    }
    return masks;
  };
  const auto masks = draw_two();
  const auto& [a, b] = masks;
  const auto count = static_cast<double>(a.size());
  EXPECT_NEAR(std::ranges::count(a, 0.0F) / count, 0.25, 0.01);
  EXPECT_NEAR(std::accumulate(a.begin(), a.end(), 0.0) / count, 1, 0.015);
  EXPECT_NEAR(std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / count, 1, 0.02);
  EXPECT_NEAR(std::inner_product(a.begin() + 1, a.end(), a.begin(), 0.0) / count, 1, 0.02);

  hwy::SetSupportedTargetsForTest(0);
  EXPECT_EQ(draw_two(), masks);
}

TEST_P(Layers, EmbeddingWithSinusoids) {
  const Weight& table = declare(6, 9);
  fill();
  const std::vector ids = {4, 0, 4, 5};
  std::vector positions = {3, 4, 0, 5};
  auto op = [&](Context& ctx) {
    const Tensor x = embed(ctx, table, ids);
    add_sinusoids(ctx, x, positions);
    return x;
  };
  for (const int position : {63, 64, 3000}) {
    positions[2] = position;
    EXPECT_TRUE(equals(op(context), [&](int i, int j) {
      const double angle = positions[i] / std::pow(10000, 2.0 * (j % 5) / 9);
      return 3 * table.values[ids[i]][j] + (j < 5 ? std::sin(angle) : std::cos(angle));
    }));
  }
  EXPECT_TRUE(has_right_gradients(op));
}

TEST_P(Layers, GatherAndConcat) {
  const Weight& a = declare(3, 9);
  const Weight& b = declare(4, 5);
  fill();
  const std::vector rows = {2, 0, 2, 2};
  auto op = [&](Context& ctx) {
    return concat(ctx, {gather(ctx, as_input(ctx, a), rows), as_input(ctx, b).slice_cols(1, 3)});
  };
  EXPECT_TRUE(
      equals(op(context), [&](int i, int j) { return j < 9 ? a.values[rows[i]][j] : b.values[i][j - 8]; }));
  EXPECT_TRUE(has_right_gradients(op));
}

TEST_P(Layers, Pooling) {
  const Weight& x = declare(4, 11);
  fill();
  const Sentences sentences = sentences_of({1, 3});
  const Matrix v = x.values;
  auto mean = [&](Context& ctx) { return mean_pool(ctx, as_input(ctx, x), sentences); };
  auto max = [&](Context& ctx) { return max_pool(ctx, as_input(ctx, x), sentences); };
  EXPECT_TRUE(equals(mean(context),
                     [&](int i, int j) { return i == 0 ? v[0][j] : (v[1][j] + v[2][j] + v[3][j]) / 3; }));
  EXPECT_TRUE(equals(max(context), [&](int i, int j) {
    return i == 0 ? v[0][j] : std::max({v[1][j], v[2][j], v[3][j]});
  }));
  EXPECT_TRUE(has_right_gradients(mean));
  EXPECT_TRUE(has_right_gradients(max));
}

TEST_P(Layers, ProjectedLossOverSeveralBlocks) {
  constexpr int rows = 401;
  constexpr int words = 21;
  const Weight& hidden = declare(rows, 5);
  const Affine output = declare_affine(5, words);
  fill();
  std::vector<int> labels(rows);
  for (int i = 0; i < rows; ++i) labels[i] = i * 5 % words;

  const std::span<float> scores =
      projected_log_probabilities(context, as_input(context, hidden), output, labels);
  Loss expected;
  for (int i = 0; i < rows; ++i) {
    double total = 0;
    for (int j = 0; j < words; ++j) total += std::exp(plain_affine(output, hidden.values[i], j));
    for (int j = 0; j < words; ++j) {
      const double nats = std::log(total) - plain_affine(output, hidden.values[i], j);
      expected.smoothed += nats * (0.2 / words + (j == labels[i] ? 0.8 : 0));
      if (j != labels[i]) continue;
      expected.nats += nats;
      ASSERT_NEAR(scores[i], -nats, 1e-5);
    }
  }

  auto loss = [&](Context& ctx) {
    return projected_loss(ctx, as_input(ctx, hidden), output, labels, 0.2F, 0.5F);
  };
  EXPECT_NEAR(loss(context).smoothed, expected.smoothed, 1e-3);
  EXPECT_NEAR(loss(context).nats, expected.nats, 1e-3);
  EXPECT_TRUE(gradient_equals_slope(parameters, [&](Context& ctx) { return 0.5 * loss(ctx).smoothed; }));
}

}  // namespace
}  // namespace tolk
