// Models that are told both languages by codes. The sample is an import of tests/samples/transformers/nllb.
#include "store/language_codes.h"

#include <gmock/gmock.h>

#include "recipe_folder.h"
#include "support/errors.h"
#include "translate/loaded_model.h"

namespace tolk {
namespace {

class CodedModel : public RecipeFolder {
 protected:
  static Lines translated_with(const std::filesystem::path& path, const TranslationSettings& settings,
                               const Lines& lines) {
    const LoadedModel model({&path, 1}, architectures(), InferenceOptions());
    Lines texts;
    for (const Translation& translation : model.translator(settings).translate(lines))
      texts.push_back(translation.best().text);
    return texts;
  }

  const std::filesystem::path sample = samples / "format-5/language-codes";
  const StoredModel stored = load_model(sample, architectures());
};

TEST_F(CodedModel, MapsLanguagesToCodesAndBack) {
  const LanguageCodes codes(stored.vocabularies.target);
  const std::vector<std::pair<std::string, std::string>> wanted = {
      {"de", "deu_Latn"},       {"de_AT", "deu_Latn"}, {"deu", "deu_Latn"},      {"ar", "arb_Arab"},
      {"zh", "zho_Hans"},       {"zh-TW", "zho_Hant"}, {"ace-Arab", "ace_Arab"}, {"sr", "srp_Cyrl"},
      {"twi_Latn", "twi_Latn"}, {"ak", "aka_Latn"}};
  for (const auto& [language, code] : wanted) EXPECT_EQ(codes.find(language).value_or(""), code) << language;
  EXPECT_FALSE(codes.find("sr-Latn"));
  EXPECT_FALSE(codes.find("fr"));
  for (const std::string& code : codes.codes()) EXPECT_EQ(codes.find(codes.language_of(code)), code);
}

TEST_F(CodedModel, MustBeToldBothLanguages) {
  EXPECT_ERROR(with_direction(stored, {}), "--from and --to");
  EXPECT_ERROR(with_direction(stored, {.to = "de"}), "Give --from,");
  EXPECT_ERROR(with_direction(stored, {.from = "en"}), "Give --to,");
  EXPECT_ERROR(with_direction(stored, {.to = "fr", .from = "en"}), "--to names 'fr'", " de en ");
  EXPECT_ERROR(with_direction(stored, {.prefix = "deu_Latn"}), "no --prefix");

  const StoredModel directed = with_direction(stored, {.to = "zh_TW", .from = "en"});
  const auto& [source, target] = directed.vocabularies;
  EXPECT_THAT(source.prefix_ids(), testing::ElementsAre(source.find("eng_Latn").value()));
  EXPECT_EQ(target.piece(target.bos_id()), "zho_Hant");
  EXPECT_EQ(directed.config.target_language, "zh-TW");
}

TEST_F(CodedModel, StillGivesWhatTransformersGave) {
  const TranslationSettings greedy = {.beam = 1, .max_length = 8, .protect = false, .to = "de", .from = "en"};
  EXPECT_EQ(translated_with(sample, greedy, {"A dog ﬁnds the ball in the garden"}), Lines{"ssssssSoSo"});
}

// Both corpora have the same sources, so only the decoder's code can tell which target is wanted.
TEST_F(CodedModel, LearnsALanguageThatItHadNoCodeFor) {
  const Lines english = {"dog", "cat"};
  const Lines german = {"Hund", "Katze"};
  const Lines russian = {"пёс", "кот"};
  write_lines("a.en", english);
  write_lines("a.de", german);
  write_lines("a.ru", russian);
  const std::string yaml = fmt::format(
      "model: {{from: {}}}\ntraining: {{updates: 400, learning_rate: 0.02}}\ndata: {{train: ["
      "{{source: a.en, target: a.de, languages: [en, de]}}, {{source: a.en, target: a.ru, languages: [en, "
      "ru]}}]}}",
      sample.string());
  EXPECT_ERROR(run("refused", yaml), "lacks the tags __ru__", "vocabulary.extend");
  const std::filesystem::path model = run("tuned", yaml, {"vocabulary.extend=true"});
  EXPECT_EQ(translated_with(model, {}, english), german);
  EXPECT_EQ(translated_with(model, {.to = "ru"}, english), russian);
}

}  // namespace
}  // namespace tolk
