#include "search/beam_search.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>

#include "search/scripted_model.h"
#include "support/errors.h"

namespace tolk {
namespace {

using Ids = std::vector<int>;

constexpr int eos_id = 0;
constexpr int vocabulary_size = 4;

// Every source and prefix has logits of its own.
std::vector<float> random_logits(const Ids& source, const Ids& prefix) {
  Random random(1);
  for (const int id : source) random = random.fork(id + 100);
  for (const int id : prefix) random = random.fork(id);
  std::vector<float> logits(vocabulary_size);
  for (int id = 0; id < vocabulary_size; ++id) logits[id] = 1.5F * random.normal(id);
  return logits;
}

// Probabilities after each listed prefix, and `otherwise` after the rest.
Script from_table(const std::map<Ids, std::vector<float>>& table, const std::vector<float>& otherwise) {
  return [=](const Ids&, const Ids& prefix) {
    std::vector<float> logits = table.contains(prefix) ? table.at(prefix) : otherwise;
    for (float& value : logits) value = std::log(value);
    return logits;
  };
}

double forced_score(const Ids& source, Ids target) {
  target.push_back(eos_id);
  double score = 0;
  Ids prefix;
  for (const int id : target) {
    const std::vector<float> logits = random_logits(source, prefix);
    double total = 0;
    for (const double logit : logits) total += std::exp(logit);
    score += logits[id] - std::log(total);
    prefix.push_back(id);
  }
  return score;
}

// All sequences of at most `limit` ids from `alphabet`, best first.
std::vector<Hypothesis> exhaustive(const Ids& source, const Ids& alphabet, int limit, double penalty) {
  std::vector<Hypothesis> all(1);
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Ids ids = all[index].ids;
    all[index].log_probability = forced_score(source, ids);
    all[index].rank_score = all[index].log_probability / std::pow(ids.size() + 1, penalty);
    if (std::ssize(ids) == limit) continue;
    for (const int id : alphabet) {
      all.push_back({ids});
      all.back().ids.push_back(id);
    }
  }
  std::ranges::sort(all, std::greater(), &Hypothesis::rank_score);
  return all;
}

std::vector<std::vector<Hypothesis>> search_all(const Script& script, const std::vector<Ids>& sources,
                                                const Ids& limits, const SearchOptions& options) {
  Tokens tokens;
  for (const Ids& source : sources) tokens.add(source);
  Context ctx;
  return beam_search(ctx, *scripted_model(vocabulary_size, script), tokens, limits, options);
}

std::vector<Hypothesis> search_one(const Script& script, const Ids& source, int limit,
                                   const SearchOptions& options) {
  return search_all(script, {source}, {limit}, options).at(0);
}

void expect_same(const std::vector<Hypothesis>& found, const std::vector<Hypothesis>& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t rank = 0; rank < found.size(); ++rank) {
    EXPECT_EQ(found[rank].ids, expected[rank].ids) << "rank " << rank;
    EXPECT_NEAR(found[rank].log_probability, expected[rank].log_probability, 1e-4);
    EXPECT_NEAR(found[rank].rank_score, expected[rank].rank_score, 1e-4);
  }
}

class BannedToken : public Constraint {
 public:
  explicit BannedToken(int id) : id_(id) {}
  std::optional<int> next(int state, int id, int /*tokens_left*/) const override {
    return id == id_ ? std::nullopt : std::optional(state);
  }

 private:
  int id_;
};

TEST(BeamSearch, AWideBeamEqualsExhaustiveSearch) {
  for (const double penalty : {0.0, 0.6, 1.0, 2.0}) {
    expect_same(search_one(random_logits, {1, 2}, 4, {.beam = 200, .length_penalty = penalty}),
                exhaustive({1, 2}, {1, 2, 3}, 4, penalty));
  }
}

TEST(BeamSearch, AConstraintRemovesSequencesAndLeavesTheScoresOfTheRest) {
  const BannedToken banned(2);
  expect_same(search_one(random_logits, {3}, 5, {.beam = 200, .constraint = &banned}),
              exhaustive({3}, {1, 3}, 5, 1));
}

TEST(BeamSearch, BlockingRemovesJustTheSequencesThatRepeatAnNgram) {
  for (const int n : {1, 2, 3}) {
    std::vector<Hypothesis> expected = exhaustive({3}, {1, 2, 3}, 5, 1);
    std::erase_if(expected, [&](const Hypothesis& hypothesis) {
      std::set<Ids> seen;
      for (auto start = hypothesis.ids.begin(); hypothesis.ids.end() - start >= n; ++start) {
        if (!seen.emplace(start, start + n).second) return true;
      }
      return false;
    });
    expect_same(search_one(random_logits, {3}, 5, {.beam = 400, .no_repeat_ngram = n}), expected);
  }
}

TEST(BeamSearch, ABeamOfOneIsGreedy) {
  constexpr int limit = 6;
  for (int length = 1; length <= 30; ++length) {
    const Ids source(length, 1);
    const auto likeliest = [&](const Ids& prefix) {
      const std::vector<float> logits = random_logits(source, prefix);
      return static_cast<int>(std::ranges::max_element(logits) - logits.begin());
    };
    Ids greedy;
    while (greedy.size() < limit && likeliest(greedy) != eos_id) greedy.push_back(likeliest(greedy));

    const std::vector<Hypothesis> found = search_one(random_logits, source, limit, {.beam = 1});
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].ids, greedy);
    EXPECT_EQ(found[0].complete, likeliest(greedy) == eos_id);
  }
}

TEST(BeamSearch, ABatchEqualsItsSentencesAloneAndScoresAreForcedScores) {
  std::vector<Ids> sources;
  Ids limits;
  for (int index = 0; index < 60; ++index) {
    sources.emplace_back(index / 3 + 1, index % 3 + 1);
    limits.push_back(index * 7 % 11);
  }
  const auto together = search_all(random_logits, sources, limits, {.beam = 3});
  for (std::size_t index = 0; index < sources.size(); ++index) {
    expect_same(together[index], search_one(random_logits, sources[index], limits[index], {.beam = 3}));
    for (const Hypothesis& hypothesis : together[index]) {
      EXPECT_LE(hypothesis.ids.size(), limits[index]);
      EXPECT_NEAR(hypothesis.log_probability, forced_score(sources[index], hypothesis.ids), 1e-4);
    }
  }
}

TEST(BeamSearch, FindsWhatGreedySearchMisses) {
  const Script script =
      from_table({{{}, {0.01, 0.55, 0.43, 0.01}}, {{2}, {0.97, 0.01, 0.01, 0.01}}}, {0.4, 0.2, 0.2, 0.2});
  EXPECT_EQ(search_one(script, {1}, 9, {.beam = 1})[0].ids, Ids{1});
  EXPECT_EQ(search_one(script, {1}, 9, {.beam = 2})[0].ids, Ids{2});
}

TEST(BeamSearch, PoorEarlyEndingsDoNotStopABetterHypothesis) {
  const Script script = from_table({{Ids(8, 1), {0.97, 0.01, 0.01, 0.01}}}, {0.08, 0.9, 0.01, 0.01});
  EXPECT_EQ(search_one(script, {1}, 20, {.beam = 2})[0].ids, Ids(8, 1));
}

TEST(BeamSearch, ASentenceLeavesLongBeforeItsLimit) {
  std::size_t longest = 0;
  const Script script = [&](const Ids&, const Ids& prefix) {
    longest = std::max(longest, prefix.size());
    return prefix.size() < 3 ? std::vector<float>{-9, 2, 1, 0} : std::vector<float>{5, 0, 0, 0};
  };
  EXPECT_EQ(search_one(script, {1}, 1000, {.beam = 5})[0].ids, Ids(3, 1));
  EXPECT_EQ(longest, 3);
}

TEST(BeamSearch, TheLimitEndsAModelThatNeverWould) {
  const Script script = from_table({}, {0.001, 0.997, 0.001, 0.001});
  const Hypothesis best = search_one(script, {1}, 12, {.beam = 5})[0];
  EXPECT_EQ(best.ids, Ids(12, 1));
  EXPECT_FALSE(best.complete);
  EXPECT_NEAR(best.log_probability, 12 * std::log(0.997) + std::log(0.001), 1e-4);
}

TEST(BeamSearch, AnEnsembleTakesTheMeanOfItsProbabilities) {
  const auto one =
      scripted_model(vocabulary_size, from_table({{{}, {0.01, 0.6, 0.38, 0.01}}}, {0.7, 0.1, 0.1, 0.1}));
  const auto two =
      scripted_model(vocabulary_size, from_table({{{}, {0.01, 0.01, 0.4, 0.58}}}, {0.9, 0.04, 0.03, 0.03}));
  const Ensemble both({one.get(), two.get()});
  Context ctx;
  PairBatch pair;
  pair.add(Ids{1}, Ids{2, eos_id}, 0);
  const Hypothesis best = beam_search(ctx, both, pair.source, Ids{5}, {.beam = 2}).at(0).at(0);
  EXPECT_EQ(best.ids, Ids{2});
  EXPECT_NEAR(best.log_probability, std::log(0.39 * 0.8), 1e-5);
  const std::span<const float> forced = both.log_probabilities(ctx, pair);
  EXPECT_NEAR(forced[0], std::log(0.39), 1e-5);
  EXPECT_NEAR(forced[1], std::log(0.8), 1e-5);
}

// Allows these ids alone, and then EOS.
class ForcedSequence : public Constraint {
 public:
  explicit ForcedSequence(Ids ids) : ids_(std::move(ids)) { ids_.push_back(0); }
  std::optional<int> next(int state, int id, int /*tokens_left*/) const override {
    return id == ids_[state] ? std::optional(state + 1) : std::nullopt;
  }
  // Every other step is left to next().
  std::optional<int> forced_token(int state) const override {
    return state % 2 == 0 ? std::optional(ids_[state]) : std::nullopt;
  }

 private:
  Ids ids_;
};

TEST(BeamSearch, EachSentenceMayHaveItsOwnConstraintAndKeepsItsForcedScore) {
  const std::vector<Ids> sources = {{1}, {1, 1}, {2}};
  const ForcedSequence first({3, 3, 2});
  const ForcedSequence second({1});
  Tokens tokens;
  for (const Ids& source : sources) tokens.add(source);
  Context ctx;
  const auto found = beam_search(ctx, *scripted_model(vocabulary_size, random_logits), tokens, Ids{8, 8, 2},
                                 {.beam = 3}, std::vector<const Constraint*>{&first, &second, &first});
  EXPECT_EQ(found[0].at(0).ids, (Ids{3, 3, 2}));
  EXPECT_NEAR(found[0][0].log_probability, forced_score(sources[0], {3, 3, 2}), 1e-4);
  EXPECT_EQ(found[1].size(), 1);
  EXPECT_EQ(found[1].at(0).ids, Ids{1});
  EXPECT_TRUE(found[2].empty());
}

TEST(BeamSearch, OverflowInTheModelIsAnError) {
  const Script script = [](const Ids&, const Ids&) { return std::vector<float>{0, INFINITY, 0, 0}; };
  EXPECT_ERROR(search_one(script, {1}, 5, {}), "not finite");
}

}  // namespace
}  // namespace tolk
