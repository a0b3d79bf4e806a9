// vocabulary.extend: fine-tuning with the pieces and tags that a model lacked.
#include <gmock/gmock.h>

#include "recipe_folder.h"
#include "support/errors.h"

namespace tolk {
namespace {

class ExtendedVocabulary : public RecipeFolder {
 protected:
  ExtendedVocabulary() {
    Lines sources;
    Lines targets;
    for (int copy = 0; copy < 25; ++copy) {
      sources.insert(sources.end(), english.begin(), english.end());
      targets.insert(targets.end(), russian.begin(), russian.end());
    }
    write_lines("a.en", sources);
    write_lines("a.ru", targets);
  }

  static std::string tuning(const std::filesystem::path& model) {
    return fmt::format(
        "model: {{from: {}, dropout: 0}}\nvocabulary: {{extend: true}}\n"
        "data: {{languages: [en, ru], train: {{source: a.en, target: a.ru}}}}\n"
        "training: {{updates: 400, batch_tokens: 40, learning_rate: 0.01}}\n",
        model.string());
  }

  const Lines english = {"The dog sleeps.", "The cat waits."};
  const Lines russian = {"Собака спит.", "Кошка ждёт."};
  const std::filesystem::path own = samples / "format-4/transformer";
};

// tolk's own vocabularies, shared and apart, would spell the script in bytes. Marian's would lose it.
TEST_F(ExtendedVocabulary, LearnsANewScriptAndCutsOtherTextAsBefore) {
  for (const std::filesystem::path& model : {own, samples / "format-4/lstm", samples / "format-2/marian"}) {
    SCOPED_TRACE(model);
    const std::filesystem::path tuned = run(model.filename(), tuning(model));
    EXPECT_EQ(translated(tuned, english), russian);

    const Vocabularies before = load_vocabularies(model);
    const Vocabularies after = load_vocabularies(tuned / "model");
    EXPECT_EQ(after.shared(), before.shared());
    EXPECT_EQ(after.target.encode("Собака").size(), 1);
    EXPECT_EQ(after.target.decode(after.target.encode("ёбаток")), "ёбаток");
    EXPECT_EQ(after.source.encode("The dog sleeps."), before.source.encode("The dog sleeps."));
    EXPECT_EQ(after.target.encode("Der Hund schläft."), before.target.encode("Der Hund schläft."));
  }
}

TEST_F(ExtendedVocabulary, KeepsThePretrainedRows) {
  const std::filesystem::path marian = samples / "format-2/marian";
  const StoredModel before = load_model(marian, architectures());
  const StoredModel after = load_model(
      run("still", tuning(marian), {"training.updates=1", "training.learning_rate=0"}), architectures());
  ASSERT_GT(after.vocabularies.target.size(), before.vocabularies.target.size());
  for (const Weight& old : before.model->parameters().weights()) {
    const Weight& kept = *after.model->parameters().find(old.name);
    for (int row = 0; row < old.rows(); ++row)
      EXPECT_TRUE(std::ranges::equal(old.values.row(row), kept.values.row(row).first(old.cols())))
          << old.name;
  }
}

TEST_F(ExtendedVocabulary, AddsRareCharactersOnlyWhereTheyWouldBeLost) {
  const std::vector<std::string_view> text = {"Der Ħund"};
  EXPECT_THAT(load_vocabularies(own).target.missing_pieces(text, 100), testing::IsEmpty());
  EXPECT_THAT(load_vocabularies(samples / "format-2/marian").target.missing_pieces(text, 100),
              testing::Contains("Ħ"));
}

TEST_F(ExtendedVocabulary, AddsTheTagsOfNewTargets) {
  const Lines german = {"Der Hund schläft.", "Die Katze wartet."};
  write_lines("b.en", english);
  write_lines("b.de", german);
  const std::string corpora = fmt::format(
      "data.train=[{{source: {0}/a.en, target: {0}/a.ru}}, "
      "{{source: {0}/b.en, target: {0}/b.de, languages: [en, de]}}]",
      folder.path().string());
  EXPECT_ERROR(run("refused", tuning(own), {corpora, "vocabulary.extend=false"}), ">>ru<< >>de<<",
               "vocabulary.extend");
  const std::filesystem::path tuned = run("both", tuning(own), {corpora, "data.temperature=100"});
  EXPECT_EQ(translated(tuned, english, "de"), german);
  EXPECT_EQ(translated(tuned, english, "ru"), russian);
}

// The added rows have a rate of their own, which the run must know without the pretrained model.
TEST_F(ExtendedVocabulary, GoesOnWhenThePretrainedModelIsGone) {
  std::filesystem::copy(own, folder / "old");
  const auto steady = [](int updates) -> Lines {
    return {fmt::format("training.updates={}", updates), "training.learning_rate=0.0001",
            "training.schedule=constant", "training.warmup_updates=0"};
  };
  run("whole", tuning(folder / "old"), steady(8));
  run("parts", tuning(folder / "old"), steady(4));
  std::filesystem::remove_all(folder / "old");
  train(load_recipe(folder / "parts/recipe.yaml", {"training.updates=8"}, architectures()), architectures(),
        folder / "parts");
  EXPECT_EQ(read_bytes(folder / "parts/model/model.safetensors"),
            read_bytes(folder / "whole/model/model.safetensors"));
}

TEST_F(ExtendedVocabulary, IsRefusedWhereItCannotWork) {
  EXPECT_ERROR(recipe("vocabulary: {extend: true}\ndata: {train: {file: a.tsv}}"), "model.from");
  EXPECT_ERROR(run("frozen", tuning(own), {"training.freeze=[embeddings]"}), "training.freeze");
}

}  // namespace
}  // namespace tolk
