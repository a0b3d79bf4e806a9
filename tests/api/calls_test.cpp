#include <gmock/gmock.h>

#include <array>
#include <cmath>

#include "support/errors.h"
#include "support/files.h"
#include "tolk/tolk.h"

namespace tolk {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

// The sample models know the pairs of tests/samples/models by heart.
const TranslationModel& english_to_german() {
  static const TranslationModel model(source_path("tests/samples/models/format-1/transformer"),
                                      {.threads = 1});
  return model;
}

std::string translated(const std::string& line, const TranslationSettings& settings = {}) {
  return english_to_german().translate({line}, settings).at(0).text;
}

TEST(Calls, GiveAlternativesTokensAndAlignment) {
  const DetailedTranslation line =
      english_to_german()
          .translate_in_detail({"The dog sleeps."}, {.n_best = 3, .tokens = true, .alignment = true})
          .at(0);
  ASSERT_EQ(line.n_best.size(), 3);
  EXPECT_EQ(line.n_best[0].text, "Der Hund schläft.");
  EXPECT_GT(line.n_best[0].rank_score, line.n_best[1].rank_score);
  double score = 0;
  for (const auto& token : line.tokens) score += std::log(token.second);
  EXPECT_NEAR(score, line.n_best[0].score, 1e-3);
  EXPECT_EQ(line.source_words.at(1), "dog");
  EXPECT_EQ(line.target_words.at(1), "Hund");
  EXPECT_EQ(line.alignment.size(), line.target_words.size());
}

TEST(Calls, KeepTheirSettingsToThemselves) {
  EXPECT_THAT(translated("The dog sleeps.", {.terms = {{"dog", "Köter"}}}), HasSubstr("Köter"));
  EXPECT_EQ(translated("The dog sleeps."), "Der Hund schläft.");
  EXPECT_EQ(translated("The dog sleeps.", {.to = "de"}), "Der Hund schläft.");
  EXPECT_ERROR(translated("The dog sleeps.", {.to = "fr"}), "fr");
  EXPECT_THAT(english_to_german().language_pairs(), ElementsAre(Pair("en", "de")));
}

TEST(Calls, ReadAGlossaryOrMemoryAgainOnceItHasChanged) {
  const TemporaryFolder folder;
  for (const std::string term : {"Köter", "Vierbeiner"}) {
    const auto glossary = folder.write("terms.tsv", "dog\t" + term + "\n");
    EXPECT_THAT(translated("The dog sleeps.", {.glossary = glossary}), HasSubstr(term));
    const auto memory = folder.write("memory.tsv", "The dog sleeps.\tDa liegt ein " + term + ".\n");
    const auto lines =
        english_to_german().translate_in_detail({"The dog sleeps.", "The dog waits."}, {.memory = {memory}});
    EXPECT_EQ(lines[0].n_best[0].text, "Da liegt ein " + term + ".");
    EXPECT_THAT(lines[0].memory, HasSubstr("memory.tsv"));
    EXPECT_EQ(lines[1].memory, "");
  }
}

TEST(Calls, FlagsNameTheirLineBeyondTheFirstWindow) {
  std::vector<std::string> lines(1500);
  lines.back() = "The dog sleeps.";
  const auto results = english_to_german().translate_in_detail(lines, {.max_length = 1});
  ASSERT_EQ(results.size(), 1500);
  EXPECT_EQ(results.back().n_best[0].flags.at(0).line, 1500);
}

TEST(Calls, AnEnsembleOfOneModelTwiceIsThatModel) {
  const auto models = source_path("tests/samples/models/format-1");
  const auto twice =
      TranslationModel::ensemble({models / "transformer", models / "transformer"}, {.threads = 1});
  EXPECT_NEAR(twice.score({"The dog runs."}, {"Der Hund wartet."}).at(0),
              english_to_german().score({"The dog runs."}, {"Der Hund wartet."}).at(0), 1e-3);
  EXPECT_ERROR(TranslationModel::ensemble({models / "transformer", models / "lstm"}, {}), "vocabularies");
  EXPECT_ERROR(TranslationModel(models / "lstm", {.precision = "fp8"}), "fp8", "int8");
}

TEST(Calls, TranslateDocumentsInMemoryAndOnDisk) {
  const std::string page = "<p title=\"The dog waits.\">The dog sleeps.</p><pre>The dog runs.</pre>\n";
  const std::string german = "<p title=\"Der Hund wartet.\">Der Hund schläft.</p><pre>The dog runs.</pre>\n";
  EXPECT_EQ(english_to_german().translate_document(page, {.input_format = "html"}).bytes, german);
  EXPECT_ERROR(english_to_german().translate_document(page, {}), "format");
  EXPECT_ERROR(english_to_german().translate_document(page, {.input_format = "docx"}), "docx", "markdown");

  const TemporaryFolder folder;
  folder.write("en/a/page.html", page);
  english_to_german().translate_file(folder / "en", folder / "de");
  EXPECT_EQ(read_bytes(folder / "de/a/page.html"), german);
}

TEST(Calls, AnInterruptEndsTheCallAndLeavesTheModelUsable) {
  struct Interrupted {};
  for (const int threads : {1, 2}) {
    const TranslationModel model(source_path("tests/samples/models/format-1/lstm"), {.threads = threads});
    {
      int polls = 0;
      const InterruptCheck check([&] {
        if (++polls > 3) throw Interrupted();
      });
      EXPECT_THROW(model.translate(std::vector<std::string>(5000, "The dog sleeps.")), Interrupted);
    }
    EXPECT_EQ(model.translate({"The dog sleeps."}).at(0).text, "Der Hund schläft.");
  }
}

TEST(Calls, EvaluateAsTheDefinitionOfBleuSays) {
  // 4 of 5 words match, 3 of 4 bigrams, 2 of 3 trigrams and 1 of 2 four-grams. One word is to be replaced.
  const auto scores = evaluate_translations({"a b c d x"}, {{"a b c d e"}}, {.metrics = {"bleu", "ter"}});
  EXPECT_NEAR(scores.at(0).score, 100 * std::pow(0.2, 0.25), 1e-6);
  EXPECT_THAT(scores[0].signature, HasSubstr("tok:13a"));
  EXPECT_FALSE(scores[0].interval);
  EXPECT_NEAR(scores.at(1).score, 20, 1e-6);
  EXPECT_ERROR(evaluate_translations({"a"}, {{"a", "b"}}), "references[0]", "2 lines");
  EXPECT_ERROR(evaluate_translations({"a"}, {{"a"}}, {.metrics = {"comet"}}), "comet", "chrf++");
}

TEST(Calls, ImportAnEncoderAndEmbed) {
  const TemporaryFolder folder;
  import_pretrained(source_path("tests/samples/transformers/bert"), folder / "bert");
  const EmbeddingModel model(folder / "bert", {.threads = 1});
  const std::vector<float> matrix = model.embed({"", "the dog"}, {.pooling = "mean", .normalize = true});
  ASSERT_EQ(matrix.size(), 2 * model.dim());
  std::array<double, 2> squares{};
  for (std::size_t place = 0; place < matrix.size(); ++place)
    squares[place / model.dim()] += matrix[place] * matrix[place];
  EXPECT_EQ(squares[0], 0);
  EXPECT_NEAR(squares[1], 1, 1e-5);

  std::string long_text;
  while (long_text.size() < 4000) long_text += "dog ";
  EXPECT_ERROR(model.embed({"dog", long_text}), "texts[1]", "truncate");
  EXPECT_EQ(model.embed({long_text}, {.truncate = true}).size(), model.dim());
}

TEST(Calls, TrainingReportsEachLineOfItsMetrics) {
  const TemporaryFolder folder;
  std::string events;
  train_recipe(source_path("tests/samples/models/transformer.yaml"), folder / "run",
               {.set = {"training.updates=3"}, .threads = 1, .on_event = [&](std::string_view json) {
                  events += std::string(json) + '\n';
                }});
  EXPECT_THAT(events, HasSubstr("\"event\""));
  EXPECT_EQ(events, read_bytes(folder / "run/metrics.jsonl"));
}

}  // namespace
}  // namespace tolk
