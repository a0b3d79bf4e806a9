// What every architecture promises, in every pairing.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <regex>

#include "models/architectures.h"
#include "models/pairings.h"
#include "search/beam_search.h"
#include "store/model_folder.h"
#include "support/files.h"
#include "support/finite_differences.h"
#include "support/matrices.h"
#include "train/train.h"

namespace tolk {
namespace {

using Ids = std::vector<int>;

constexpr int bos = 1;
constexpr int eos = 2;
constexpr int few_words = 5;

// The longest source does not have the longest target, and neither comes first.
const std::vector<Ids> sources = {{3, 2}, {4, 0, 3, 3, 2}, {2}, {0, 4, 2}};
const std::vector<Ids> targets = {{4, 3, 2}, {2}, {3, 3, 0, 4, 2}, {0, 2}};

PairBatch batch_of(const std::vector<Ids>& source, const std::vector<Ids>& target) {
  PairBatch batch;
  for (std::size_t i = 0; i < source.size(); ++i) batch.add(source[i], target[i], bos);
  return batch;
}

std::vector<float> token_scores(const Model& model, const PairBatch& batch) {
  static Context ctx;
  const Arena::Scope scope(ctx);
  const std::span<float> scores = model.log_probabilities(ctx, batch);
  return {scores.begin(), scores.end()};
}

double forced_score(const Model& model, const Ids& source, Ids target) {
  target.push_back(eos);
  const std::vector<float> scores = token_scores(model, batch_of({source}, {target}));
  return std::accumulate(scores.begin(), scores.end(), 0.0);
}

// Biases and gains get noise too, since at their first values they would hide mistakes.
void randomise(Parameters& parameters) {
  parameters.initialise(Random(1));
  for (const Weight& weight : parameters.weights()) {
    const Random noise(weight.offset);
    for (int i = 0; i < weight.rows() * weight.cols(); ++i) weight.values.data[i] += 0.2F * noise.normal(i);
  }
  parameters.pack(Parameters::Use::training);
}

template <class Check>
void for_each_model(const Check& check, int words = few_words) {
  for (const std::string& pairing : tested_pairings()) {
    SCOPED_TRACE(pairing);
    const ModelPlan plan = plan_of(pairing);
    Model model(plan, words, words);
    randomise(model.parameters());
    check(model, plan);
    if (testing::Test::HasFailure()) return;
  }
}

TEST(Contract, GradientsEqualFiniteDifferences) {
  const PairBatch batch = batch_of(sources, targets);
  for_each_model([&](Model& model, const ModelPlan&) {
    auto loss = [&](Context& ctx) { return model.loss(ctx, batch, 0.1F, 1).smoothed; };
    EXPECT_TRUE(gradient_equals_slope(model.parameters(), loss));
  });
}

// Hypotheses are reordered, doubled and dropped on the way, and take uneven numbers of tokens.
TEST(Contract, StepByStepEqualsAllAtOnce) {
  struct Step {
    Ids parents;
    std::vector<Ids> tokens;
  };
  const std::vector<Step> steps = {{{0, 1, 2, 3}, {{1}, {1}, {1}, {1}}},
                                   {{3, 1, 1, 0, 2}, {{0}, {3}, {4}, {4}, {3}}},
                                   {{2, 1, 4}, {{3, 0}, {0}, {4, 4, 3}}},
                                   {{2, 0, 0}, {{0}, {4}, {3}}}};
  const std::vector<Ids> their_sources = {sources[2], sources[1], sources[1]};
  const std::vector<Ids> their_targets = {{3, 4, 4, 3, 0, 2}, {4, 3, 0, 4, 2}, {4, 3, 0, 3, 2}};
  Context ctx;
  for_each_model([&](const Model& model, const ModelPlan&) {
    const Arena::Scope scope(ctx);
    const PairBatch whole = batch_of(their_sources, their_targets);
    const Tensor at_once = model.start(ctx, whole.source)->advance(ctx, whole.target_input);

    const auto state = model.start(ctx, batch_of(sources, targets).source);
    for (const Step& step : steps) {
      const Arena::Scope rewound(ctx);
      Tokens tokens;
      for (const Ids& ids : step.tokens) tokens.add(ids);
      state->select(step.parents);
      const Tensor hidden = state->advance(ctx, tokens);
      if (&step != &steps.back()) continue;
      EXPECT_TRUE(
          equals(hidden, [&](int i, int j) { return at_once[whole.target_input.sentences.end(i) - 1][j]; }));
    }
  });
}

TEST(Contract, ABatchEqualsItsSentencesAlone) {
  for_each_model([](const Model& model, const ModelPlan&) {
    const std::vector<float> together = token_scores(model, batch_of(sources, targets));
    auto next = together.begin();
    for (std::size_t i = 0; i < sources.size(); ++i) {
      for (const float alone : token_scores(model, batch_of({sources[i]}, {targets[i]})))
        EXPECT_NEAR(*next++, alone, 2e-5);
    }
  });
}

TEST(Contract, TheSourceMatters) {
  for_each_model([](const Model& model, const ModelPlan&) {
    EXPECT_NE(forced_score(model, {3, 4, 2}, {0, 3}), forced_score(model, {0, 4, 2}, {0, 3}));
  });
}

TEST(Contract, ABeamsScoreEqualsTheForcedScore) {
  Context ctx;
  for_each_model([&](const Model& model, const ModelPlan&) {
    const auto found = beam_search(ctx, model, batch_of(sources, targets).source, Ids{6, 3, 5, 4},
                                   {.bos_id = bos, .eos_id = eos, .beam = 3});
    for (std::size_t i = 0; i < sources.size(); ++i) {
      ASSERT_EQ(found[i].size(), 3);
      for (const Hypothesis& hypothesis : found[i]) {
        EXPECT_NEAR(hypothesis.log_probability, forced_score(model, sources[i], hypothesis.ids), 1e-4);
      }
    }
  });
}

TEST(Contract, AWideBeamEqualsExhaustiveSearch) {
  constexpr int limit = 3;
  std::vector<Ids> all = {{}};
  for (std::size_t i = 0; all[i].size() < limit; ++i) {
    for (const int id : {0, 1, 3, 4}) {
      Ids longer = all[i];
      longer.push_back(id);
      all.push_back(longer);
    }
  }
  Tokens source;
  source.add(sources[1]);
  Context ctx;
  for_each_model([&](const Model& model, const ModelPlan&) {
    std::vector<double> ranks;
    ranks.reserve(all.size());
    for (const Ids& ids : all) ranks.push_back(forced_score(model, sources[1], ids) / (ids.size() + 1.0));
    std::ranges::sort(ranks, std::greater());

    const SearchOptions wide{.bos_id = bos, .eos_id = eos, .beam = static_cast<int>(all.size())};
    const std::vector<Hypothesis> found = beam_search(ctx, model, source, Ids{limit}, wide).front();
    ASSERT_EQ(found.size(), ranks.size());
    for (std::size_t i = 0; i < ranks.size(); ++i) ASSERT_NEAR(found[i].rank_score, ranks[i], 1e-4);
  });
}

TEST(Contract, SavedAndLoadedEqualsBefore) {
  const Vocabulary vocabulary = Vocabulary::learn(std::vector<std::string_view>{"a b c"}, {}, 1);
  const TemporaryFolder folder;
  const PairBatch batch = batch_of(sources, targets);
  auto check = [&](Model& model, const ModelPlan& plan) {
    save_model(folder / "model", {.model = yaml::parse_file(plan.yaml, "plan")}, {vocabulary, vocabulary},
               held_weights(model.parameters()));
    EXPECT_EQ(token_scores(*load_model(folder / "model", architectures(), InferenceOptions()).model, batch),
              token_scores(model, batch));
  };
  for_each_model(check, vocabulary.size());
}

TEST(Contract, Int8StaysCloseAndIsStoredExactly) {
  const Vocabulary vocabulary = Vocabulary::learn(std::vector<std::string_view>{"a b c"}, {}, 1);
  const TemporaryFolder folder;
  const PairBatch batch = batch_of(sources, targets);
  auto check = [&](Model& model, const ModelPlan& plan) {
    const auto reloaded = [&](const Model& saved, const InferenceOptions& inference) {
      save_model(folder / "model", {.model = yaml::parse_file(plan.yaml, "plan")}, {vocabulary, vocabulary},
                 held_weights(saved.parameters()));
      return load_model(folder / "model", architectures(), inference).model;
    };
    const std::shared_ptr<Model> rounded = reloaded(model, {Precision::int8});
    const std::vector<float> scores = token_scores(*rounded, batch);
    EXPECT_NE(scores, token_scores(model, batch));
    EXPECT_THAT(scores, testing::Pointwise(testing::FloatNear(0.25), token_scores(model, batch)));
    EXPECT_EQ(token_scores(*reloaded(*rounded, {}), batch), scores);
    EXPECT_THAT(
        token_scores(*load_model(folder / "model", architectures(), {{Precision::fp32}}).model, batch),
        testing::Pointwise(testing::FloatNear(0.25), scores));
    const std::vector<float> alone = token_scores(*rounded, batch_of({sources[0]}, {targets[0]}));
    EXPECT_TRUE(std::equal(alone.begin(), alone.end(), scores.begin()));
  };
  for_each_model(check, vocabulary.size());
}

TEST(Contract, ResumedEqualsUninterrupted) {
  const std::regex line_break("\n");
  for (const std::string& pairing : tested_pairings()) {
    SCOPED_TRACE(pairing);
    const TemporaryFolder folder;
    const std::string text = fmt::format(
        "data: {{train: {{generate: reverse, pairs: 9, min_length: 1, max_length: 5, symbols: 3}}, valid: "
        "none}}\n"
        "vocabulary: {{size: 266}}\ntraining: {{updates: 4, batch_tokens: 14}}\nmodel:\n  {}",
        std::regex_replace(plan_of(pairing).yaml, line_break, "\n  "));
    const Recipe recipe = load_recipe(folder.write("recipe.yaml", text), {}, architectures());

    testing::internal::CaptureStderr();
    train(recipe, architectures(), folder / "whole");
    const int stopped_at = train(recipe, architectures(), folder / "resumed",
                                 {.should_stop = [](int done) { return done == 2; }})
                               .updates;
    train(recipe, architectures(), folder / "resumed");
    testing::internal::GetCapturedStderr();

    ASSERT_EQ(stopped_at, 2);
    ASSERT_TRUE(read_bytes(folder / "whole/model/model.safetensors") ==
                read_bytes(folder / "resumed/model/model.safetensors"));
  }
}

}  // namespace
}  // namespace tolk
