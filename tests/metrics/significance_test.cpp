#include "metrics/significance.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "base/random.h"

namespace tolk {
namespace {

// Lines of four words, of which TER counts one as wrong in the first `wrong` lines.
Bootstrap bootstrap_with_errors(int lines, int wrong) {
  const std::vector<std::string> reference(lines, "a b c d");
  std::vector<std::string> hypothesis = reference;
  std::fill_n(hypothesis.begin(), wrong, "a b c x");
  const auto ter = make_ter();
  return bootstrap(*ter, ter->statistics(hypothesis, {&reference, 1}));
}

TEST(Significance, TheIntervalOfAProportionIsTheBinomialOne) {
  const Bootstrap system = bootstrap_with_errors(400, 200);
  EXPECT_DOUBLE_EQ(system.score, 12.5);
  EXPECT_NEAR(score_interval(system).margin(), 25 * 1.96 * std::sqrt(0.25 / 400), 0.15);
}

// Each score is the sum of a sentence's part, which differs between the systems, a seed's part, and noise.
TEST(Significance, TheJointIntervalCoversTheTruthWhicheverVarianceIsLarge) {
  constexpr int rounds = 300;
  constexpr int sentences = 30;
  for (const auto& [of_sentences, of_seeds] : {std::pair(0.0, 0.0), {2.0, 0.0}, {0.0, 1.0}, {1.0, 0.3}}) {
    int covered = 0;
    for (int round = 0; round < rounds; ++round) {
      std::array<std::vector<Bootstrap>, 2> systems;
      for (int seed = 0; seed < 6; ++seed) {
        const Random random = Random(round).fork(seed % 2);
        std::vector<double> scores;
        for (int line = 0; line < sentences; ++line)
          scores.push_back(of_sentences * random.normal(line) +
                           of_seeds * random.fork(seed).normal(sentences) + random.fork(seed).normal(line));
        systems[seed % 2].push_back(bootstrap_of_mean(scores, 200));
      }
      const Interval interval = joint_estimate(systems[0], systems[1]).interval;
      covered += interval.low <= 0 && interval.high >= 0;
    }
    EXPECT_NEAR(covered, 0.957 * rounds, 0.037 * rounds) << of_sentences << ' ' << of_seeds;
  }
}

TEST(Significance, IdenticalSystemsNeverDiffer) {
  for (const int lines : {1, 2, 50}) {
    const Bootstrap system = bootstrap_with_errors(lines, lines / 2);
    EXPECT_EQ(paired_bootstrap_p_value(system, system), 1);
    EXPECT_EQ(paired_bootstrap_p_value(system, mean_bootstrap(std::vector(3, system))), 1);
  }
}

TEST(Significance, PairingFindsAGapThatTheIntervalsHide) {
  const Bootstrap a = bootstrap_with_errors(400, 215);
  const Bootstrap b = bootstrap_with_errors(400, 200);
  EXPECT_LT(score_interval(a).low, score_interval(b).high);
  EXPECT_LT(paired_bootstrap_p_value(a, b), 0.01);
  EXPECT_GT(difference_interval(a, b).low, 0);
  EXPECT_GT(paired_bootstrap_p_value(bootstrap_with_errors(400, 201), b), significance_level);
}

// Student's distribution has a closed form for one and for two degrees of freedom.
TEST(Significance, WelchsTestFollowsStudentsDistribution) {
  const std::vector<double> a = {1, 3};
  EXPECT_NEAR(welch_p_value(a, std::vector{5.0}), 1 - 2 * std::atan(3) / std::numbers::pi, 1e-12);
  const double t = 4 / std::sqrt(2);
  EXPECT_NEAR(welch_p_value(a, std::vector{5.0, 7.0}), 1 - t / std::sqrt(2 + t * t), 1e-12);
  EXPECT_EQ(welch_p_value(a, a), 1);
  EXPECT_EQ(welch_p_value(std::vector{2.0, 2.0}, std::vector{3.0, 3.0}), 0);
}

TEST(Significance, HolmsCorrectionKeepsTheOrder) {
  EXPECT_THAT(holm_adjusted(std::vector{0.04, 0.01, 0.03, 0.9}),
              testing::Pointwise(testing::DoubleEq(), std::vector{0.09, 0.04, 0.09, 0.9}));
}

TEST(Significance, TheNormalTailIsCloseToWhatManyMoreDrawsCount) {
  const std::vector<std::string> reference(100, "a b c d");
  std::vector<std::string> first = reference;
  std::vector<std::string> second = reference;
  std::fill_n(first.begin(), 55, "a b c x");
  std::fill_n(second.rbegin(), 23, "a b c x");
  const auto ter = make_ter();
  const auto p_value = [&](int draws, PValueTail tail) {
    return paired_bootstrap_p_value(bootstrap(*ter, ter->statistics(first, {&reference, 1}), draws),
                                    bootstrap(*ter, ter->statistics(second, {&reference, 1}), draws), tail);
  };
  ASSERT_DOUBLE_EQ(p_value(1000, PValueTail::empirical), 1.0 / 1001);
  const double counted = p_value(200'000, PValueTail::empirical);
  EXPECT_GT(p_value(1000, PValueTail::normal), counted / 3);
  EXPECT_LT(p_value(1000, PValueTail::normal), counted * 3);
}

}  // namespace
}  // namespace tolk
