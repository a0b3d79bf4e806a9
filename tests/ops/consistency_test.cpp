#include "ops/consistency.h"

#include "ops/operators.h"

namespace tolk {
namespace {

using Consistency = Operators;
UNDER_EACH_INSTRUCTION_SET(Consistency);

TEST_P(Consistency, EqualsAPlainLoopAndFiniteDifferencesOverSeveralBlocks) {
  constexpr int tokens = 101;
  constexpr int words = 21;
  const Weight& hidden = declare(2 * tokens, 5);
  const Affine output = declare_affine(5, words);
  fill();
  const auto probability = [&](int row, int word) {
    double total = 0;
    for (int j = 0; j < words; ++j) total += std::exp(plain_affine(output, hidden.values[row], j));
    return std::exp(plain_affine(output, hidden.values[row], word)) / total;
  };

  std::vector<int> labels(tokens);
  Loss expected;
  for (int i = 0; i < tokens; ++i) {
    labels[i] = i * 5 % words;
    for (int j = 0; j < words; ++j) {
      const double p = probability(i, j);
      const double q = probability(tokens + i, j);
      const double nats = -(std::log(p) + std::log(q)) / 2;
      expected.smoothed += nats * (0.2 / words + (j == labels[i] ? 0.8 : 0));
      expected.smoothed += 3.0 / 4 * (p * std::log(p / q) + q * std::log(q / p));
      if (j == labels[i]) expected.nats += nats;
    }
  }

  const auto loss = [&](Context& ctx) {
    return projected_consistent_loss(ctx, as_input(ctx, hidden), output, labels, 0.2F, 3, 0.5F);
  };
  EXPECT_NEAR(loss(context).smoothed, expected.smoothed, 1e-3);
  EXPECT_NEAR(loss(context).nats, expected.nats, 1e-3);
  EXPECT_TRUE(gradient_equals_slope(parameters, [&](Context& ctx) { return 0.5 * loss(ctx).smoothed; }));
}

}  // namespace
}  // namespace tolk
