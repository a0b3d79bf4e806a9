#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "base/random.h"
#include "compare/analysis/analysis.h"
#include "compare/report/report.h"
#include "support/errors.h"
#include "train/run/convergence.h"

namespace tolk {
namespace {

using testing::ElementsAre;

// Systems A, B and so on, each with a seed for every number, which gets that many of 200 lines wrong.
Results results_with_errors(const std::vector<std::vector<int>>& wrong_lines) {
  const std::vector<std::string> reference(200, "a b c d e f");
  const TestSet test{.sources = reference, .references = {reference}};
  Results results{.tests = {{.systems = std::vector<SystemResults>(wrong_lines.size())}}};
  std::vector<SeedOutputs> outputs(wrong_lines.size());
  for (int system = 0; system < std::ssize(wrong_lines); ++system) {
    results.systems.push_back({std::string(1, static_cast<char>('A' + system))});
    for (const int wrong : wrong_lines[system]) {
      std::fill_n(outputs[system].emplace_back(reference).begin(), wrong, "x y z");
      results.systems[system].models.emplace_back();
    }
  }
  score_and_test_significance(test, outputs, BleuTokenizer::v13a, 1, results.tests[0]);
  return results;
}

TEST(Verdict, AllowsForTheSpreadOverSeeds) {
  const std::vector<std::string> one_seed = verdict(results_with_errors({{100}, {60}}));
  EXPECT_TRUE(mentions(one_seed.front(), {"B translates best"}));
  EXPECT_TRUE(mentions(one_seed.back(), {"one seed"}));
  EXPECT_TRUE(
      mentions(verdict(results_with_errors({{99, 100, 101}, {59, 60, 61}})).front(), {"B translates best"}));
  EXPECT_TRUE(
      mentions(verdict(results_with_errors({{60, 100, 140}, {20, 60, 100}})).front(), {"no clear winner"}));
  EXPECT_TRUE(mentions(verdict(results_with_errors({{60}, {60}})).front(), {"identical"}));
}

TEST(Fairness, WarnsOnlyOfWhatDiffersMuch) {
  Results results = results_with_errors({{100}, {60}});
  for (SystemFacts& system : results.systems) {
    system.model = {.parameters = 1000};
    system.log = {.finished = true, .tokens = 5000, .seconds = 50};
    system.data = {"hash", 10};
    system.training_speed = {110};
  }
  results.systems[1].model->parameters = 1100;
  EXPECT_THAT(fairness_warnings(results), testing::IsEmpty());
  results.systems[1].model->parameters = 3000;
  results.systems[0].training_speed = {300};
  EXPECT_THAT(fairness_warnings(results),
              ElementsAre(testing::HasSubstr("B had 3.0 times the parameters of A"),
                          testing::HasSubstr("logged training speed of A")));
}

TEST(Verdict, SaysAtThisBudgetUnlessAllHaveConvergedToSomething) {
  const auto first_sentence = [](const Results& results) { return verdict(results).front(); };
  Results results = results_with_errors({{100}, {60}});
  results.systems[0].converged = results.systems[1].converged = true;
  EXPECT_THAT(first_sentence(results), testing::StartsWith("B translates best, with"));
  results.systems[0].converged = false;
  EXPECT_THAT(first_sentence(results), testing::StartsWith("B translates best at this budget"));
  EXPECT_THAT(first_sentence(results_with_errors({{200}, {199}})), testing::HasSubstr("at this budget"));
}

TEST(Verdict, SaysWhenTheFastestHardlyLeads) {
  Results results = results_with_errors({{100}, {60}, {100}});
  const auto verdict_with = [&](double speed_of_b) {
    for (const auto& [system, speed] : {std::pair(0, 1000.0), {1, speed_of_b}, {2, 500.0}})
      results.systems[system].training_speed = {speed};
    return fmt::format("{}", fmt::join(verdict(results), " "));
  };
  EXPECT_TRUE(mentions(verdict_with(990), {"A trains fastest", "less than 10% faster than B"}));
  EXPECT_THAT(verdict_with(800), testing::Not(testing::HasSubstr("less than 10%")));
}

// 200 sentences of 8 words, of which the last 16 count as long. A word is wrong with the chance `wrong`.
class SimulatedSystems {
 public:
  static constexpr int sentences = 200;
  static constexpr int first_long = 184;

  static std::vector<std::string> output(Random random, const std::function<double(int line)>& wrong,
                                         int lines = sentences) {
    std::vector<std::string> texts(lines);
    for (int line = 0; line < lines; ++line) {
      for (int word = 0; word < 8; ++word)
        texts[line] += random.uniform(8 * line + word) < wrong(line)
                           ? "x "
                           : std::string(1, static_cast<char>('a' + word)) + ' ';
    }
    return texts;
  }

  static Results compared(const std::vector<SeedOutputs>& outputs, bool by_length) {
    const std::vector<std::string> reference = output(
        Random(), [](int) { return 0; }, static_cast<int>(outputs[0][0].size()));
    TestSet test{.sources = reference, .references = {reference}};
    if (by_length) test.lengths = {{1, 9}, {10, 20}};
    for (int line = 0; by_length && line < sentences; ++line)
      test.lengths[line >= first_long].lines.push_back(line);
    Results results{.systems = {{"A"}, {"B"}}, .tests = {{.systems = {{}, {}}}}};
    score_and_test_significance(test, outputs, BleuTokenizer::v13a, 1, results.tests[0]);
    return results;
  }
};

TEST(Verdict, NamesAWinnerByLengthOrByChrfOnlyIfItsTestDoes) {
  const auto details = [](double wrong_when_long) {
    const auto wrong = [&](int line) { return line < SimulatedSystems::first_long ? 0.15 : wrong_when_long; };
    const auto even = [](int /*line*/) { return 0.15; };
    return verdict(SimulatedSystems::compared(
        {{SimulatedSystems::output(Random(1), even)}, {SimulatedSystems::output(Random(2), wrong)}},
        true))[1];
  };
  EXPECT_TRUE(mentions(details(0.2),
                       {"no clear winner by chrF", "the 16 longest", "no system's BLEU clearly holds up"}));
  EXPECT_TRUE(mentions(details(0.8), {"holds up clearly better for A"}));
}

// Sentences differ in difficulty, and seeds in luck. Both systems are the same recipe.
TEST(Verdict, ARecipeSeldomBeatsItselfUnderOtherSeeds) {
  constexpr int comparisons = 200;
  int winners = 0;
  int covered = 0;
  int covered_by_sentences = 0;
  for (int comparison = 0; comparison < comparisons; ++comparison) {
    const Random random = Random(7).fork(comparison);
    std::vector<SeedOutputs> outputs(2);
    for (int seed = 0; seed < 6; ++seed) {
      const double luck = 0.03 * random.fork(100).normal(seed);
      const auto wrong = [&](int line) { return 0.1 + 0.2 * random.uniform(line) + luck; };
      outputs[seed % 2].push_back(SimulatedSystems::output(random.fork(seed), wrong, 40));
    }
    const Results results = SimulatedSystems::compared(outputs, false);
    const Difference& gap = results.tests[0].pairs[0].differences[bleu_index];
    winners += verdict(results).front().find("translates best") != std::string::npos;
    covered += gap.interval.low <= 0 && gap.interval.high >= 0;
    covered_by_sentences += gap.p_value >= significance_level;
  }
  EXPECT_LE(winners, 13);
  EXPECT_THAT(covered, testing::AllOf(testing::Ge(184), testing::Le(198)));
  EXPECT_LT(covered_by_sentences, 170) << "the seeds' luck must matter in this simulation";
}

RunLog log_with(const std::vector<double>& scores, const std::vector<double>& losses) {
  RunLog log{.finished = true, .updates = 100.0 * scores.size()};
  for (std::size_t i = 0; i < scores.size(); ++i) {
    log.validation_score.push_back({.update = 100.0 * (i + 1), .value = scores[i]});
    log.validation_loss.push_back({.update = 100.0 * (i + 1), .value = losses[i]});
  }
  return log;
}

TEST(Convergence, LooksPastTheFlatEndThatADecayMakes) {
  EXPECT_FALSE(has_converged(log_with({5, 9, 12, 14.6, 15.1, 15.2}, {5, 4.2, 3.7, 3.4, 3.31, 3.3})));
  EXPECT_TRUE(has_converged(log_with({5, 18, 21, 21.4, 21.1, 21.3}, {5, 3.2, 3, 3, 3.05, 3.1})));
  EXPECT_TRUE(has_converged(log_with({90, 99.8, 100, 100}, {0.5, 0.13, 0.11, 0.1})));
  // A score that has not yet taken off, one that never does, and too few validations to tell.
  EXPECT_FALSE(has_converged(log_with({2, 2, 2, 2}, {6, 5.5, 5, 4.6})));
  EXPECT_FALSE(has_converged(log_with({0.1, 0.1, 0.1, 0.1}, {6, 6, 6, 6})));
  EXPECT_FALSE(has_converged(log_with({30}, {2})));
  EXPECT_FALSE(has_converged(log_with({}, {})));
}

}  // namespace
}  // namespace tolk
