#include "compare/protocol/tuning.h"

#include <gmock/gmock.h>

#include <cmath>

namespace tolk {
namespace {

// Tunes on a score that peaks at `best`. Values above `diverges` diverge, and negative ones are refused.
struct Landscape {
  double best = 0;
  double diverges = 1e9;
  double cost = 0;  // in whole trainings

  std::optional<TuningOutcome> search(const std::string& grid) {
    std::map<std::string, double> trained;
    const auto value = [](const Combination& values) { return number_in(values[0].value()).value_or(0); };
    return tune(parse_sweeps({grid}, "--tune"),
                {"BLEU", [&](const Combination& values) { return value(values) < 1000; },
                 [&](const Combination& values, double share) -> std::optional<Standing> {
                   cost += share - std::exchange(trained[values[0].value()], share);
                   if (value(values) > diverges) return std::nullopt;
                   return Standing{share * (40 - std::abs(std::log((value(values) + 1e-4) / best))), 1};
                 }});
  }

  std::vector<std::string> tried(const std::string& grid) {
    const TuningOutcome outcome = search(grid).value_or(TuningOutcome());
    std::vector<std::string> values;
    for (const Trial& trial : outcome.trials)
      values.push_back(trial.values[0].value() + (&trial == &outcome.trials[outcome.chosen] ? "!" : ""));
    return values;
  }
};

using testing::ElementsAre;

TEST(Tuning, DropsWeakCandidatesEarly) {
  Landscape landscape{.best = 8};
  EXPECT_THAT(landscape.tried("a=1,2,4,8,16,32,64,128"),
              ElementsAre("1", "2", "4", "8!", "16", "32", "64", "128"));
  EXPECT_EQ(landscape.cost, 8 * 0.25 + 4 * 0.25 + 2 * 0.5);
}

TEST(Tuning, GrowsANumericGridUntilTheBestIsInside) {
  EXPECT_THAT(Landscape{.best = 0.016}.tried("a=0.001,0.002,0.004"),
              ElementsAre("0.001", "0.002", "0.004", "0.008", "0.016!", "0.032"));
  EXPECT_THAT(Landscape{.best = 0.001}.tried("a=0.003,0.009"),
              ElementsAre("0.003", "0.009", "0.001!", "0.000333"));
  EXPECT_THAT(Landscape{.best = 1e-4}.tried("a=0.1,0.2,0.3"), ElementsAre("0.1", "0.2", "0.3", "0!"));
  EXPECT_THAT(Landscape{.best = 8}.tried("a=2,4,6"), ElementsAre("2", "4", "6", "8!", "10"));
  EXPECT_THAT(Landscape{.best = 5000}.tried("a=256,512"), ElementsAre("256", "512!"));
  EXPECT_THAT(Landscape{.best = 1}.tried("a=x,y"), ElementsAre("x!", "y"));
  EXPECT_THAT(Landscape{.best = 900}.search("a=1,2").value_or(TuningOutcome()).keys_at_edge,
              ElementsAre("a"));
}

TEST(Tuning, GoesOnWithoutWhatDiverges) {
  EXPECT_THAT((Landscape{.best = 9, .diverges = 3}.tried("a=1,2,4")), ElementsAre("1", "2!", "4"));
  EXPECT_FALSE((Landscape{.best = 9, .diverges = 0}.search("a=1,2,4")));
}

}  // namespace
}  // namespace tolk
