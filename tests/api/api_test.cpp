#include <gtest/gtest.h>

#include <future>

#include "examples/embed/gated.h"
#include "support/errors.h"
#include "support/files.h"
#include "tolk/tolk.h"

namespace tolk {
namespace {

using Lines = std::vector<std::string>;

Lines texts_of(const std::vector<TranslatedLine>& lines) {
  Lines texts;
  for (const TranslatedLine& line : lines) texts.push_back(line.text);
  return texts;
}

TranslationModel sample_model(int threads) {
  return TranslationModel(source_path("tests/samples/models/format-1/transformer"), {.threads = threads});
}

const Lines sample_lines = {"The dog waits here.", "", "The cat sleeps."};

TEST(Embedding, ThreadsShareAModel) {
  const TranslationModel model = sample_model(2);
  const std::vector<TranslatedLine> alone = model.translate(sample_lines);
  ASSERT_EQ(alone.size(), 3);
  EXPECT_EQ(alone[1].text, "");
  const std::vector<double> scores = model.score(sample_lines, texts_of(alone));
  EXPECT_NEAR(scores[0], alone[0].score, 1e-3);

  std::vector<std::future<void>> callers;
  for (int caller = 0; caller < 4; ++caller) {
    callers.push_back(std::async(std::launch::async, [&] {
      for (int round = 0; round < 5; ++round) {
        EXPECT_EQ(texts_of(model.translate(sample_lines)), texts_of(alone));
        EXPECT_EQ(model.score(sample_lines, texts_of(alone)), scores);
      }
    }));
  }
  for (auto& caller : callers) caller.get();
}

TEST(Embedding, WarnsThroughTheLogOfALimit) {
  std::string logged;
  set_log([&](std::string_view line) { logged += line; });
  const auto lines = sample_model(1).translate(sample_lines, {.max_length = 1});
  set_log({});
  EXPECT_FALSE(lines[0].complete);
  EXPECT_TRUE(mentions(logged, {"line 3", "length limit"}));
}

TEST(Embedding, RefusesBadInput) {
  const TranslationModel model = sample_model(1);
  EXPECT_TRUE(model.translate({}).empty());
  EXPECT_ERROR(model.translate({"a", "\xff"}), "lines[1]", "UTF-8");
  EXPECT_ERROR(model.translate({"a"}, {.beam = 0}), "beam", "not 0");
  EXPECT_ERROR(model.score({"a"}, {}), "1 sources", "0 targets");
  EXPECT_ERROR(sample_model(-1), "threads");
  EXPECT_ERROR(TranslationModel("nowhere"), "nowhere");
}

TEST(Embedding, TrainsStopsAndResumesARegisteredArchitecture) {
  const TemporaryFolder folder;
  const auto recipe = source_path("examples/embed/reverse.yaml");
  RunOptions options = {
      .set = {"training.updates=9"}, .threads = 1, .should_stop = [](int updates) { return updates == 4; }};
  EXPECT_ERROR(train_recipe(recipe, folder / "run", options), "gated");
  register_architecture(gated_architecture());
  EXPECT_ERROR(register_architecture(gated_architecture()), "\"gated\" already");

  const RunResult stopped = train_recipe(recipe, folder / "run", options);
  EXPECT_FALSE(stopped.finished);
  EXPECT_EQ(stopped.updates, 4);
  options.should_stop = {};
  EXPECT_TRUE(train_recipe(recipe, folder / "run", options).finished);
  EXPECT_NEAR(TranslationModel(folder / "run", {.threads = 1, .int8 = true}).score({"a b"}, {"b a"}).at(0),
              TranslationModel(folder / "run", {.threads = 1}).score({"a b"}, {"b a"}).at(0), 0.3);
}

}  // namespace
}  // namespace tolk
