#include <gtest/gtest.h>

#include <cmath>

#include "search/beam_search.h"
#include "search/scripted_model.h"

namespace tolk {
namespace {

using IdList = std::vector<int>;

constexpr int pieces = 50;

// If `only` lists any ids, the others are impossible.
Script script_within(const IdList& only) {
  return [=](const IdList& source, const IdList& prefix) {
    Random random(source.front());
    for (const int id : prefix) random = random.fork(id);
    std::vector<float> logits(pieces);
    for (int id = 0; id < pieces; ++id)
      logits[id] = only.empty() || std::ranges::count(only, id) > 0 ? 2 * random.normal(id) : -1e4F;
    return logits;
  };
}

TEST(ShortlistSearch, EqualsTheSearchOfAModelThatKnowsOnlyThatSentencesList) {
  const std::vector<IdList> lists = {
      {0, 3, 4, 9, 17, 30, 49}, {0, 1, 2, 5, 6, 7, 8, 9, 20, 21, 22}, {0, 44, 45}};
  Tokens sources;
  for (const int id : {1, 2, 3}) sources.add(std::array{id});
  Context ctx;
  for (const int beam : {1, 3}) {
    const auto found = beam_search(ctx, *scripted_model(pieces, script_within({})), sources, IdList(3, 6),
                                   {.beam = beam, .shortlists = lists});
    for (int sentence = 0; sentence < 3; ++sentence) {
      Tokens source;
      source.add(sources[sentence]);
      const auto expected = beam_search(ctx, *scripted_model(pieces, script_within(lists[sentence])), source,
                                        IdList{6}, {.beam = beam})[0];
      ASSERT_EQ(found[sentence].size(), expected.size());
      for (std::size_t rank = 0; rank < expected.size(); ++rank) {
        EXPECT_EQ(found[sentence][rank].ids, expected[rank].ids);
        EXPECT_NEAR(found[sentence][rank].log_probability, expected[rank].log_probability, 1e-4);
        EXPECT_EQ(found[sentence][rank].complete, expected[rank].complete);
      }
    }
  }
}

TEST(ShortlistSearch, AConstraintThatAllowsNothingOnTheListGetsTheWholeVocabulary) {
  class StartsWith33 : public Constraint {
    std::optional<int> next(int state, int id, int /*tokens_left*/) const override {
      return state == 1 || id == 33 ? std::optional(1) : std::nullopt;
    }
  } constraint;
  const std::vector<IdList> lists = {{0, 3, 4}};
  Tokens source;
  source.add(std::array{1});
  Context ctx;
  const auto found = beam_search(ctx, *scripted_model(pieces, script_within({})), source, IdList{6},
                                 {.constraint = &constraint, .shortlists = lists});
  const IdList& ids = found[0].at(0).ids;
  EXPECT_EQ(ids.at(0), 33);
  for (const int id : std::span(ids).subspan(1)) EXPECT_TRUE(id == 3 || id == 4);
}

}  // namespace
}  // namespace tolk
