// Several languages in one model.
#include <algorithm>

#include "events.h"
#include "formats/io/lines.h"
#include "recipe_folder.h"
#include "support/errors.h"
#include "train/data/dataset.h"
#include "train/data/translation_data.h"

namespace tolk {
namespace {

// Both corpora have the same sources, so only a tag can tell the model which target is wanted.
class Directions : public RecipeFolder {
 protected:
  Directions() {
    write_lines("a.en", english);
    write_lines("a.de", german);
    write_lines("a.fr", french);
  }

  const Lines english = {"a dog runs here", "a cat sleeps there", "the bird sings now", "we eat bread today"};
  const Lines german = {"ein Hund läuft hier", "eine Katze schläft dort", "der Vogel singt jetzt",
                        "wir essen heute Brot"};
  const Lines french = {"un chien court ici", "un chat dort là", "un oiseau chante bien",
                        "nous mangeons du pain"};
  const std::string both =
      "[{source: a.en, target: a.de, languages: [en, de]}, {source: a.en, target: a.fr, languages: [en, "
      "fr]}]";
  const std::string two_targets = fmt::format("data: {{train: {0}, valid: {0}, test: {0}}}\n", both) +
                                  tiny_model +
                                  "training: {updates: 150, learning_rate: 0.02, validation_updates: 150}\n";
};

TEST_F(Directions, AreLearnedScoredAndChosenApart) {
  const std::filesystem::path model = run("two", two_targets);
  EXPECT_EQ(translated(model, english), german);
  EXPECT_EQ(translated(model, english, "fr"), french);
  EXPECT_EQ(translated(model, {">>fr<< " + english[0], english[1]}, "de"), (Lines{french[0], german[1]}));
  EXPECT_ERROR(translated(model, english, "cs"), "does not translate into cs", "de fr");
  EXPECT_EQ(read_lines(model / "test/en-fr/translation.txt"), french);
  for (const char* key : {"bleu", "bleu_en-de", "bleu_en-fr"})
    EXPECT_NEAR(logged_numbers(model, "validation", key).back(), 100, 1e-6) << key;

  // With German references for French, that direction alone fails.
  const std::string wrong = fmt::format(
      "data.test=[{{source: {0}.en, target: {0}.de, languages: [en, de]}}, "
      "{{source: {0}.en, target: {0}.de, languages: [en, fr]}}]",
      (folder / "a").string());
  run("two", two_targets, {wrong});
  const double failed = logged_numbers(model, "test", "bleu_en-fr").back();
  EXPECT_LT(failed, 5);
  EXPECT_NEAR(logged_numbers(model, "test", "bleu").back(), (100 + failed) / 2, 1e-6);
  EXPECT_ERROR(run("two", two_targets, {"data.temperature=5"}), "another run", "data.temperature");

  const std::string tuning =
      "model: {from: two}\ndata: {languages: [en, fr], train: {source: a.en, target: a.fr}}";
  EXPECT_EQ(recipe(tuning).data.prefix, ">>fr<<");
}

TEST_F(Directions, AreThoseOfTrainingAndNotAllThatTheVocabularyHasTagsFor) {
  run("two", two_targets, {"training.updates=1"});
  const std::string french_alone =
      "data: {languages: [en, fr], train: {source: a.en, target: a.fr}}\ntraining: {updates: 1}\n";
  for (const auto& [name, start] : {std::pair<std::string, std::string>("tuned", "model: {from: two}"),
                                    {"borrowing", tiny_model + "vocabulary: {from: two}"}}) {
    const std::filesystem::path model = run(name, french_alone + start);
    EXPECT_EQ(translated(model, english, "fr"), translated(model, english));
    EXPECT_ERROR(translated(model, english, "de"), "does not translate into de");
    StoredModel stored = load_model(model, architectures());
    set_prefix(stored, ">>de<<");
    EXPECT_FALSE(stored.knows_target_language) << name;
  }

  const std::filesystem::path by_prefix =
      run("by-prefix", tiny_model +
                           "vocabulary: {from: two}\ntraining: {updates: 1}\ndata: {prefix: '>>fr<<', train: "
                           "{source: a.en, target: a.fr}}");
  EXPECT_ERROR(translated(by_prefix, english, "de"), "does not translate into de", "model: fr");

  write_lines("tagged.en", {">>de<< " + english[0], ">>fr<< " + english[0]});
  write_lines("mixed", {german[0], french[0]});
  const std::filesystem::path by_line =
      run("by-line", tiny_model +
                         "vocabulary: {from: two}\ntraining: {updates: 1}\ndata: {train: {source: tagged.en, "
                         "target: mixed}}");
  EXPECT_EQ(tasks_of(load_model(by_line, architectures())).size(), 2);
}

TEST_F(Directions, MustFitTheirText) {
  folder.write("a.tsv", "the dog\tсобака\nthe cat\tкошка\n");
  const auto read = [&](const std::string& corpora) {
    said.clear();
    read_dataset(recipe("data: {valid: none, train: [" + corpora + "]}").data, false);
  };
  EXPECT_ERROR(read("{file: a.tsv, languages: [en, ru]}, {file: a.tsv, languages: [ru, en]}"),
               "data.train[1] is ru-en", "same pairs as data.train[0]", "columns: [2, 1]");
  read("{file: a.tsv, languages: [en, ru]}, {file: a.tsv, languages: [ru, en], columns: [2, 1]}");
  EXPECT_EQ(said.find("warning"), std::string::npos) << said;
  read("{file: a.tsv, languages: [ru, en]}");
  EXPECT_TRUE(mentions(said, {"sources are not in the script of ru", "targets are not in the script of en"}));
}

TEST_F(Directions, KeepPairsThatTheyShareAndMayNotEndUpEmpty) {
  const Recipe variants = recipe(
      "data: {duplicates: drop, valid: none, train: [{source: a.en, target: a.fr, languages: [en, fr-FR]}, "
      "{source: a.en, target: a.fr, languages: [en, fr-CA]}, {source: a.en, target: a.fr, languages: [en, "
      "fr-CA]}]}");
  EXPECT_EQ(read_dataset(variants.data, false).train.corpus_sizes(), (std::vector<std::size_t>{4, 4, 0}));
  EXPECT_ERROR(balanced_mixture(variants.data, std::vector{4, 0, 0}), "no pairs left for en-fr_CA");
}

TEST_F(Directions, NeedNoTagForOneTarget) {
  const Recipe settings = recipe(
      "data: {languages: [fr, en], train: [{source: a.de, target: a.en, languages: [de, en]}, "
      "{source: a.fr, target: a.en}]}");
  EXPECT_EQ(settings.data.read.languages.source, "fr");
  EXPECT_TRUE(TranslationData(settings, 1).vocabularies({}).source.language_tags().empty());
}

TEST_F(Directions, PickTheirOwnColumns) {
  folder.write("all.csv", "en,de,fr\ndog,Hund,chien\n");
  const Recipe settings =
      recipe("data: {train: [{file: all.csv, languages: [en, fr]}, {file: all.csv, languages: [de, en]}]}");
  EXPECT_EQ(read_dataset(settings.data, false).train.in_memory(),
            (TextPairs{{"dog", "chien"}, {"Hund", "dog"}}));
}

TEST_F(Directions, HoldOutPairsThatNoOtherDirectionTrainsOn) {
  const Dataset data = read_dataset(
      recipe("data: {valid: {hold_out: 1}, train: [{source: a.en, target: a.de, languages: [en, de]}, "
             "{source: a.de, target: a.en, languages: [de, en]}, {source: a.fr, target: a.en, languages: "
             "[fr, en]}]}")
          .data,
      false);
  ASSERT_EQ(data.valid.size(), 3);
  for (const TextPairs& held : data.valid) {
    ASSERT_EQ(held.size(), 1);
    data.train.for_each([&](const TextPair& pair) {
      for (const std::string& sentence : {held[0].source, held[0].target})
        EXPECT_TRUE(pair.source != sentence && pair.target != sentence) << sentence;
    });
  }
  EXPECT_EQ(std::ranges::count(french, data.valid[2][0].source), 1);
}

TEST_F(Directions, AreBalancedByTemperature) {
  const std::string three =
      "data: {languages: [en, de], train: [{file: a.tsv}, {file: b.tsv, weight: 2}, "
      "{file: c.tsv, languages: [en, fr]}]}";
  const std::vector sizes = {600, 1000, 100};
  EXPECT_EQ(balanced_mixture(recipe(three).data, sizes), (Mixture{{600, 1}, {1000, 2}, {100, 4}}));
  EXPECT_EQ(balanced_mixture(recipe(three, {"data.temperature=1"}).data, sizes).back().weight, 1);
}

TEST_F(Directions, MustBeNamedByEveryCorpus) {
  EXPECT_ERROR(recipe("data: {train: [{file: a.tsv, languages: [en, de]}, {file: b.tsv}]}"),
               "data.train[1].languages is missing");
  EXPECT_ERROR(recipe(two_targets, {"data.valid={file: a.tsv}"}), "data.valid.languages is missing");
  EXPECT_ERROR(recipe(two_targets, {"data.test={file: a.tsv, languages: [en, cs]}"}),
               "no corpus of data.train has");
  EXPECT_ERROR(recipe("data: {train: {file: a.tsv, languages: [en, German]}}"), "\"German\"", "such as de");
  EXPECT_ERROR(recipe("data: {train: {file: a.tsv, languages: [en, ../de]}}"), "takes a language's code");
}

}  // namespace
}  // namespace tolk
