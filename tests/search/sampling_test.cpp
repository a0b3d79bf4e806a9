#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numeric>

#include "search/beam_search.h"
#include "search/scripted_model.h"

namespace tolk {
namespace {

using Sequence = std::vector<int>;
using Distribution = std::map<Sequence, double>;
using Samples = std::vector<std::vector<Hypothesis>>;

constexpr int end_id = 0;

// Every source and prefix has logits of its own.
Script varied_script(int vocabulary, int seed = 1) {
  return [=](const Sequence& source, const Sequence& prefix) {
    Random random(seed);
    for (const int id : source) random = random.fork(id + 1000);
    for (const int id : prefix) random = random.fork(id);
    std::vector<float> logits(vocabulary);
    for (int id = 0; id < vocabulary; ++id) logits[id] = random.normal(id);
    return logits;
  };
}

std::vector<double> softmax_of(const std::vector<float>& logits, double temperature = 1) {
  std::vector<double> weights;
  for (const double logit : logits) weights.push_back(std::exp(logit / temperature));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

// The definitions, token by token: what is likelier than a token decides whether it is kept.
std::vector<double> reshaped(const std::vector<float>& logits, const Sampling& sampling, int banned) {
  const std::vector<double> all = softmax_of(logits, sampling.temperature);
  std::vector<double> kept(all.size());
  for (int id = 0; id < std::ssize(all); ++id) {
    int rank = 0;
    double above = 0;
    for (int other = 0; other < std::ssize(all); ++other) {
      if (other == banned || all[other] <= all[id]) continue;
      ++rank;
      above += all[other];
    }
    const bool passes = (sampling.top_k == 0 || rank < sampling.top_k) && above < sampling.top_p &&
                        all[id] >= sampling.epsilon;
    if (id != banned && (rank == 0 || passes)) kept[id] = all[id];
  }
  const double total = std::accumulate(kept.begin(), kept.end(), 0.0);
  for (double& probability : kept) probability /= total;
  return kept;
}

// The probability of every sequence of at most `limit` tokens.
void add_sequences(const std::function<std::vector<double>(const Sequence&)>& next, const Sequence& prefix,
                   double probability, int limit, Distribution& all) {
  if (std::ssize(prefix) == limit) {
    all[prefix] = probability;
    return;
  }
  const std::vector<double> tokens = next(prefix);
  if (tokens[end_id] > 0) all[prefix] = probability * tokens[end_id];
  for (int id = 1; id < std::ssize(tokens); ++id) {
    Sequence longer = prefix;
    longer.push_back(id);
    if (tokens[id] > 0) add_sequences(next, longer, probability * tokens[id], limit, all);
  }
}

class BanOne : public Constraint {
 public:
  explicit BanOne(int id) : id_(id) {}
  std::optional<int> next(int state, int id, int /*tokens_left*/) const override {
    return id == id_ ? std::nullopt : std::optional(state);
  }

 private:
  int id_;
};

Samples draw_samples(const Ensemble& ensemble, const std::vector<Sequence>& sources,
                     const std::vector<Random>& random, int limit, SearchOptions options) {
  Tokens tokens;
  for (const Sequence& source : sources) tokens.add(source);
  options.random = random;
  Context ctx;
  return beam_search(ctx, ensemble, tokens, Sequence(sources.size(), limit), options);
}

// 20,000 samples of one source, from 40 streams.
Samples many_samples(const Ensemble& ensemble, int limit, const Sampling& sampling, int banned = -1) {
  std::vector<Random> random;
  for (int stream = 0; stream < 40; ++stream) random.push_back(Random(7).fork(stream));
  const BanOne constraint(banned);
  return draw_samples(ensemble, std::vector<Sequence>(random.size(), {1}), random, limit,
                      {.beam = 500, .constraint = &constraint, .sampling = sampling});
}

// Pearson's χ² of the samples, in standard deviations above what chance gives. An impossible one is infinite.
double misfit(const Samples& samples, const Distribution& expected) {
  std::map<Sequence, int> counts;
  int total = 0;
  for (const std::vector<Hypothesis>& sentence : samples) {
    for (const Hypothesis& sample : sentence) {
      if (!expected.contains(sample.ids)) return HUGE_VAL;
      ++counts[sample.ids];
      ++total;
    }
  }
  EXPECT_EQ(total, 20'000);
  double chi_squared = 0;
  for (const auto& [sequence, probability] : expected)
    chi_squared += std::pow(counts[sequence] - total * probability, 2) / (total * probability);
  const auto freedom = static_cast<double>(expected.size() - 1);
  return (chi_squared - freedom) / std::sqrt(2 * freedom);
}

Distribution expected_of(const Script& script, int limit, const Sampling& sampling, int banned = -1) {
  Distribution all;
  add_sequences([&](const Sequence& prefix) { return reshaped(script({1}, prefix), sampling, banned); }, {},
                1, limit, all);
  return all;
}

constexpr double most_misfit = 4;

TEST(Sampling, WholeSequencesFollowTheModelsDistribution) {
  const Script script = varied_script(5);
  const auto model = scripted_model(5, script);
  for (const Sampling sampling : {Sampling{}, Sampling{.temperature = 0.7}, Sampling{.temperature = 2},
                                  Sampling{.top_k = 3}, Sampling{.top_p = 0.8}, Sampling{.epsilon = 0.1},
                                  Sampling{.temperature = 1.5, .top_k = 4, .top_p = 0.85, .epsilon = 0.12}}) {
    for (const int banned : {-1, 2}) {
      EXPECT_LT(misfit(many_samples(*model, 3, sampling, banned), expected_of(script, 3, sampling, banned)),
                most_misfit)
          << sampling.temperature << ' ' << sampling.top_k << ' ' << sampling.top_p << ' ' << sampling.epsilon
          << ' ' << banned;
    }
  }
  // The test can tell a slightly different distribution.
  EXPECT_GT(misfit(many_samples(*model, 3, {.temperature = 1.1}), expected_of(script, 3, {})), most_misfit);
}

TEST(Sampling, TheLongTailGetsItsShare) {
  const Script script = varied_script(300);
  const auto model = scripted_model(300, script);
  for (const Sampling sampling : {Sampling{}, Sampling{.top_k = 17}, Sampling{.top_k = 200},
                                  Sampling{.top_p = 0.9}, Sampling{.epsilon = 0.002}}) {
    EXPECT_LT(misfit(many_samples(*model, 1, sampling), expected_of(script, 1, sampling)), most_misfit)
        << sampling.top_k << ' ' << sampling.top_p << ' ' << sampling.epsilon;
  }
}

TEST(Sampling, AnEnsembleIsSampledFromTheMeanOfItsModels) {
  const std::array scripts = {varied_script(5, 1), varied_script(5, 2)};
  const std::array models = {scripted_model(5, scripts[0]), scripted_model(5, scripts[1])};
  const auto mean = [&](const Sequence& prefix) {
    std::vector<double> sum = softmax_of(scripts[0]({1}, prefix));
    for (int id = 0; id < 5; ++id) sum[id] = (sum[id] + softmax_of(scripts[1]({1}, prefix))[id]) / 2;
    return sum;
  };
  Distribution expected;
  add_sequences(mean, {}, 1, 2, expected);
  EXPECT_LT(misfit(many_samples(Ensemble({models[0].get(), models[1].get()}), 2, {}), expected), most_misfit);
}

TEST(Sampling, ASampleDependsOnNeitherItsNeighboursNorTheNumberOfSamples) {
  const auto model = scripted_model(9, varied_script(9));
  const Samples together = draw_samples(*model, {{1}, {2, 3}, {1}}, {Random(1), Random(2), Random(3)}, 8,
                                        {.beam = 20, .sampling = Sampling()});
  const Samples alone = draw_samples(*model, {{2, 3}}, {Random(2)}, 8, {.beam = 6, .sampling = Sampling()});
  ASSERT_EQ(alone[0].size(), 6);
  for (int sample = 0; sample < 6; ++sample) EXPECT_EQ(alone[0][sample].ids, together[1][sample].ids);
  EXPECT_FALSE(std::ranges::equal(together[0], together[2], {}, &Hypothesis::ids, &Hypothesis::ids));
}

TEST(Sampling, TheLikeliestTokenAloneIsGreedySearchWithTheModelsOwnScores) {
  const auto model = scripted_model(40, varied_script(40));
  for (int source = 0; source < 20; ++source) {
    const Hypothesis greedy = draw_samples(*model, {{source}}, {}, 12, {})[0].at(0);
    for (const Sampling sampling :
         {Sampling{.temperature = 3, .top_k = 1}, Sampling{.top_p = 1e-6}, Sampling{.epsilon = 1}}) {
      const Hypothesis drawn =
          draw_samples(*model, {{source}}, {Random(5)}, 12, {.sampling = sampling})[0].at(0);
      EXPECT_EQ(drawn.ids, greedy.ids);
      EXPECT_NEAR(drawn.log_probability, greedy.log_probability, 1e-4);
      EXPECT_EQ(drawn.complete, greedy.complete);
    }
  }
}

}  // namespace
}  // namespace tolk
