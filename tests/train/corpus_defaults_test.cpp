#include "recipe/corpus_defaults.h"

#include <gmock/gmock.h>

#include "events.h"
#include "recipe_folder.h"
#include "support/errors.h"

namespace tolk {
namespace {

class CorpusDefaults : public RecipeFolder {
 protected:
  Recipe settled(const CorpusSize& corpus, const Lines& assignments = {}) const {
    const Recipe given = recipe(text_alone, assignments);
    return with_corpus_defaults(given, choose_corpus_defaults(given, corpus), architectures());
  }

  static Recipe recorded(const std::filesystem::path& run) {
    return load_recipe(run / "recipe.yaml", {}, architectures());
  }

  const std::string text_alone =
      "data: {train: {generate: reverse, pairs: 20, min_length: 2, max_length: 3, symbols: 3}}\n";
  const CorpusSize phrases = {.pairs = 5000, .target_bytes = 180'000, .alphabet = 90};
  const CorpusSize books = {.pairs = 500'000, .target_bytes = 60'000'000, .alphabet = 90};
};

TEST_F(CorpusDefaults, LessTextGetsFewerPiecesMoreEpochsAndMoreRegularisation) {
  const Recipe little = settled(phrases);
  const Recipe much = settled(books);
  EXPECT_LT(2 * little.vocabulary.options.size, much.vocabulary.options.size);
  EXPECT_GT(little.training.budget.epochs.value(), 2 * much.training.budget.epochs.value());
  EXPECT_GT(std::stod(little.keys.text_at("model.dropout")), std::stod(much.keys.text_at("model.dropout")));
  EXPECT_GT(little.training.optimizer.weight_decay, much.training.optimizer.weight_decay);
  EXPECT_GT(little.training.both_directions, much.training.both_directions);

  CorpusSize chinese = phrases;
  for (const std::size_t bytes : {7000, 180'000}) {
    chinese.target_bytes = bytes;
    chinese.alphabet = 2900;
    EXPECT_GE(settled(chinese).vocabulary.options.size,
              VocabularyOptions::min_size + chinese.alphabet * 4 / 3);
  }
}

TEST_F(CorpusDefaults, MuchTextAndTimeGetAWiderModelUnlessAShapeIsGiven) {
  const auto width = [&](const CorpusSize& corpus, const Lines& assignments) {
    return settled(corpus, assignments).model_keys.text_at("encoder.dim");
  };
  EXPECT_EQ(width(books, {}), "192");
  EXPECT_EQ(width(books, {"training.minutes=60"}), "192");
  EXPECT_EQ(width(books, {"training.minutes=30"}), "128");
  EXPECT_EQ(width(books, {"model.decoder.layers=1"}), "128");
  EXPECT_EQ(width(phrases, {"training.minutes=600"}), "128");
  EXPECT_LT(settled(books).training.budget.epochs,
            settled(books, {"model.decoder.layers=1"}).training.budget.epochs);
  EXPECT_THAT(yaml::write(choose_corpus_defaults(recipe(text_alone), books, DefaultShape::fixed)),
              testing::Not(testing::HasSubstr("dim")));
}

TEST_F(CorpusDefaults, MuchTextWithManyCharactersGetsTwoVocabulariesUnlessOneIsNeeded) {
  CorpusSize japanese = books;
  japanese.alphabet = 4000;
  EXPECT_TRUE(settled(books).vocabulary.shared);
  EXPECT_FALSE(settled(japanese).vocabulary.shared);
  for (const char* key : {"vocabulary.shared=true", "model.tie_embeddings=all",
                          "training.both_directions=0.2", "model.encoder=none"})
    EXPECT_TRUE(settled(japanese, {key}).vocabulary.shared) << key;
}

TEST_F(CorpusDefaults, AKeyThatIsGivenWins) {
  const Recipe own = settled(phrases, {"vocabulary.size=777", "training.optimizer=adamw"});
  EXPECT_EQ(own.vocabulary.options.size, 777);
  EXPECT_EQ(own.training.optimizer.kind, OptimizerKind::adamw);
  EXPECT_EQ(own.training.budget.epochs, settled(phrases).training.budget.epochs);
}

TEST_F(CorpusDefaults, AShortBudgetIsTheOnlyLimitAndGetsNoDropout) {
  for (const char* budget : {"training.minutes=1", "training.cpu_minutes=1", "training.updates=500"}) {
    const Recipe hurried = settled(books, {budget});
    EXPECT_EQ(hurried.training.budget.epochs, std::nullopt) << budget;
    EXPECT_EQ(hurried.keys.text_at("model.dropout"), "0") << budget;
  }
}

TEST_F(CorpusDefaults, BothDirectionsAreLearnedOnlyWhereTheyCanBe) {
  for (const char* key : {"vocabulary.shared=false", "data.prefix=reverse"})
    EXPECT_EQ(settled(phrases, {key}).training.both_directions, 0) << key;
}

TEST_F(CorpusDefaults, RopeGoesToEachSideThatItSuits) {
  const yaml::Node chosen = choose_corpus_defaults(recipe(text_alone), phrases);
  const auto positions = [&](const Lines& assignments) {
    const yaml::Node keys =
        with_corpus_defaults(recipe(text_alone, assignments), chosen, architectures()).model_keys;
    return Lines{keys.text_at("encoder.positions"), keys.text_at("decoder.positions")};
  };
  EXPECT_EQ(positions({}), (Lines{"rope", "rope"}));
  EXPECT_EQ(positions({"model.encoder.layers=2", "model.decoder.positions=learned"}),
            (Lines{"rope", "learned"}));
  for (const char* key : {"norm=post", "head_dim=15", "sinusoids=marian"})
    EXPECT_EQ(positions({std::string("model.encoder.") + key}), (Lines{"sinusoidal", "rope"})) << key;
  for (const char* key : {"model.encoder.mixer=lstm", "model.encoder.type=rnn", "model.encoder=none"})
    EXPECT_NE(positions({key}).front(), "rope") << key;
}

TEST_F(CorpusDefaults, ARecipeWithAShapeAndABudgetOrAPretrainedModelTakesNone) {
  EXPECT_EQ(recorded(run("fixed", text_alone + tiny_model, {"training.updates=1"})).training.optimizer.kind,
            OptimizerKind::adamw);
  EXPECT_THAT(said, testing::HasSubstr("their fixed defaults"));
  run("tuned", text_alone, {"model.from=" + (folder / "fixed").string()});
  EXPECT_EQ(recorded(folder / "tuned").training.budget.epochs, 10);
  EXPECT_THAT(said, testing::Not(testing::HasSubstr("Chosen for")));
}

TEST_F(CorpusDefaults, ARunSaysThemAndKeepsThemWhenItGetsABudget) {
  const std::filesystem::path out = run("run", text_alone + tiny_model);
  EXPECT_TRUE(mentions(said, {"Chosen for 20 pairs", "training.epochs: 100", "training.optimizer: muon",
                              "training.learning_rate: 0.006", "training.weight_decay: 0.3",
                              "model.decoder.positions: rope"}));
  EXPECT_THAT(said, testing::Not(testing::HasSubstr("model.dropout")));
  EXPECT_EQ(logged(out, "end", "epochs"), Lines{"100.0"});
  EXPECT_EQ(train(recipe(text_alone + tiny_model), architectures(), out).status,
            TrainResult::Status::already_finished);

  run("run", text_alone + tiny_model, {"training.updates=110"});
  EXPECT_EQ(logged(out, "end", "updates").back(), "110");
  EXPECT_EQ(recorded(out).training.optimizer.kind, OptimizerKind::muon);
}

TEST_F(CorpusDefaults, ARunWhoseBudgetIsTakenAwayGetsTheEpochsOfItsCorpus) {
  const std::filesystem::path out = folder / "run";
  train(recipe(text_alone, {"training.cpu_minutes=5"}), architectures(), out,
        {.should_stop = [](int updates) { return updates > 0; }});
  train(recipe(text_alone), architectures(), out, {.should_stop = [](int) { return true; }});
  EXPECT_EQ(recorded(out).training.budget.epochs, 100);
}

TEST_F(CorpusDefaults, AnExtendedRunDoesNotGoBackToBothDirections) {
  const auto extended = [&](const std::string& name, const std::string& share) {
    run(name, text_alone + tiny_model, {"training.epochs=5", "training.both_directions=0.4"});
    run(name, text_alone + tiny_model, {"training.epochs=50", "training.both_directions=" + share});
    return logged(folder / name, "log", "loss");
  };
  EXPECT_EQ(extended("kept", "0.4"), extended("ended", "0"));
  run("kept", text_alone + tiny_model,
      {"training.epochs=50", "training.both_directions=0.4", "training.updates=900"});
  EXPECT_TRUE(mentions(said, {"To extend it, raise training.epochs."}));
}

// The first run stands for one that was begun before there were corpus defaults, since it stores none.
TEST_F(CorpusDefaults, ARunThatBeganWithoutThemGoesOnWithoutThem) {
  const std::filesystem::path out = run("run", text_alone + tiny_model, {"training.epochs=2"});
  run("run", text_alone + tiny_model);
  EXPECT_EQ(logged(out, "end", "epochs").back(), "10.0");
  EXPECT_EQ(recorded(out).training.optimizer.kind, OptimizerKind::adamw);
  EXPECT_EQ(recorded(out).vocabulary.options.size, 8000);
}

// Made by `tolk train given.yaml`. It must keep its values when the rule changes.
TEST_F(CorpusDefaults, AStoredRunGoesOnWithItsOwn) {
  const std::filesystem::path out = folder / "stored";
  std::filesystem::copy(source_path("tests/samples/runs/format-3-chosen"), out,
                        std::filesystem::copy_options::recursive);
  train(load_recipe(out / "given.yaml", {"training.epochs=103"}, architectures()), architectures(), out);
  EXPECT_EQ(logged(out, "end", "updates").back(), "103");
  EXPECT_EQ(recorded(out).training.schedule.learning_rate, 0.006);
  EXPECT_EQ(recorded(out).training.optimizer.weight_decay, 0.3);
}

TEST_F(CorpusDefaults, OnlyARunThatEndsWhileImprovingSaysSo) {
  const std::string yaml = tiny_model + R"(
data:
  train: {generate: reverse, pairs: 300, min_length: 4, max_length: 4, symbols: 2}
  valid: {generate: reverse, pairs: 20, min_length: 4, max_length: 4, symbols: 2}
vocabulary: {size: 264}
training: {batch_tokens: 200, learning_rate: 0.02, optimizer: muon, warmup_updates: 5, best_by: loss}
)";
  run("short", yaml, {"training.epochs=4"});
  EXPECT_TRUE(mentions(std::exchange(said, ""), {"still improving", "training.epochs"}));
  run("long", yaml, {"training.epochs=40"});
  EXPECT_TRUE(mentions(said, {"BLEU 100.00"}));
  EXPECT_THAT(said, testing::Not(testing::HasSubstr("still improving")));
}

}  // namespace
}  // namespace tolk
