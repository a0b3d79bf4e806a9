#include "translate/translator.h"

#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <numeric>

#include "support/errors.h"
#include "text/unicode.h"
#include "translate/alignment/alignment.h"
#include "translate/output/formats.h"
#include "translate/output/warnings.h"
#include "translate/rewriting_model.h"
#include "translate/target_language.h"

namespace tolk {
namespace {

using Ids = std::vector<int>;
using Lines = std::vector<std::string>;

const Vocabulary& pieces() {
  static const std::string_view text =
      "the dog sleeps and the cat waits. Thanks. the dog waits and the cat sleeps";
  static const Vocabulary vocabulary = Vocabulary::learn({&text, 1}, {.size = 300}, 1);
  return vocabulary;
}

int byte_id(unsigned char value) {
  int id = 0;
  while (pieces().byte(id) != value) ++id;
  return id;
}

constexpr float favour = 20;

std::vector<float> favouring(int id) {
  std::vector<float> logits(pieces().size());
  logits[id] = favour;
  return logits;
}

std::vector<float> copying(const Ids& source, const Ids& prefix) {
  return favouring(source[std::min(prefix.size(), source.size() - 1)]);
}

// Whatever the source, it favours these bytes and then EOS.
Script spelling(const std::string& bytes) {
  return [=](const Ids&, const Ids& prefix) {
    return favouring(prefix.size() < bytes.size() ? byte_id(bytes[prefix.size()]) : pieces().eos_id());
  };
}

std::vector<Translation> translate_with(const Script& script, const Lines& lines,
                                        const TranslatorOptions& options = {}) {
  return Translator(*scripted_model(pieces().size(), script), {pieces(), pieces()}, options).translate(lines);
}

TEST(Translator, KeepsTheOrderAndKeepsBlankLinesFromTheModel) {
  const Lines blanks = {"", "  ", "\t\u00A0\u3000"};
  Lines lines;
  for (int index = 0; index < 150; ++index) {
    lines.push_back(index % 3 == 0 ? blanks[index / 3 % 3] : std::to_string(index * index) + " dog");
  }
  std::atomic<int> sentences = 0;
  const Script counting = [&](const Ids& source, const Ids& prefix) {
    sentences += prefix.empty() ? 1 : 0;
    return copying(source, prefix);
  };
  const auto translations =
      translate_with(counting, lines, {.decoding = {.beam = 1}, .batch_tokens = 40, .threads = 3});
  ASSERT_EQ(translations.size(), lines.size());
  for (std::size_t index = 0; index < lines.size(); ++index) {
    EXPECT_EQ(translations[index].best().text, index % 3 == 0 ? "" : lines[index]);
  }
  EXPECT_EQ(sentences, 100);
  EXPECT_TRUE(translate_with(copying, {}).empty());
}

TEST(Translator, CharactersWithoutAPieceComeThrough) {
  const std::string line = "The dog sleeps 🐕 near Łódź. 👩‍👧 ▁ 猫";
  EXPECT_EQ(translate_with(copying, {line})[0].best().text, line);
}

TEST(Translator, ALongLineIsTranslatedWholeInPartsCutBetweenWords) {
  std::string line = "dog";
  for (int word = 0; word < 100; ++word) line += " cat" + std::to_string(word);
  const Script bounded = [](const Ids& source, const Ids& prefix) {
    EXPECT_LE(source.size(), 20 + 1);
    return copying(source, prefix);
  };
  const auto translations =
      translate_with(bounded, {"the cat", line, "the dog"}, {.decoding = {.beam = 1}, .longest_source = 20});
  EXPECT_EQ(translations[0].parts, 1);
  EXPECT_GT(translations[1].parts, 10);
  EXPECT_TRUE(has_flag(translations[1], Flag::Kind::too_long));
  EXPECT_EQ(translations[1].best().text, line);
  EXPECT_EQ(translations[2].best().text, "the dog");
}

TEST(Translator, ALongLineWithoutSpacesIsCutBetweenCharacters) {
  std::string line;
  for (int repeat = 0; repeat < 10; ++repeat) line += "猫🐕é";
  for (const int longest : {1, 5, 11}) {
    std::string text =
        translate_with(copying, {line}, {.decoding = {.beam = 1}, .longest_source = longest})[0].best().text;
    std::erase(text, ' ');
    EXPECT_EQ(text, line);
  }
}

TEST(Translator, ALongRunOfSpacesInALineInventsNoText) {
  std::string text =
      translate_with(copying, {"dog" + std::string(50, ' ') + "cat"}, {.longest_source = 8})[0].best().text;
  std::erase(text, ' ');
  EXPECT_EQ(text, "dogcat");
}

TEST(Translator, SentencesAreTranslatedApartOnlyIfAsked) {
  const std::string line = "Dr. Berg paid 3.50 euros. The shop closed.  It rained.";
  const Translation whole = translate_with(copying, {line})[0];
  EXPECT_EQ(whole.parts, 1);
  EXPECT_EQ(whole.best().text, line);

  const Translation split = translate_with(copying, {line}, {.split_sentences = SplitSentences::always})[0];
  EXPECT_EQ(split.parts, 3);
  EXPECT_FALSE(has_flag(split, Flag::Kind::too_long));
  EXPECT_EQ(split.best().text, "Dr. Berg paid 3.50 euros. The shop closed. It rained.");
  EXPECT_EQ(translate_with(copying, {"A! B!"},
                           {.split_sentences = SplitSentences::always, .languages = {"en", "zh"}})[0]
                .best()
                .text,
            "A!B!");
}

// It checks that `opening` comes first, and copies the rest.
Script copying_after(const Ids& opening) {
  return [=](const Ids& source, const Ids& prefix) {
    EXPECT_EQ(Ids(source.begin(), source.begin() + opening.size()), opening);
    return copying({source.begin() + opening.size(), source.end()}, prefix);
  };
}

TEST(Translator, ThePrefixOpensEveryPartAndCountsTowardsItsLength) {
  const Vocabulary source = pieces().with_prefix("the cat waits:");
  const Script bounded = [&](const Ids& ids, const Ids& prefix) {
    EXPECT_LE(ids.size(), 20 + 1);
    return copying_after(source.prefix_ids())(ids, prefix);
  };
  const auto model = scripted_model(pieces().size(), bounded);
  const Lines lines = {"Thanks. A dog and a cat and a dog and a cat and a dog and a cat.", ""};
  const auto translations = Translator(*model, {source, pieces()},
                                       {.longest_source = 20, .split_sentences = SplitSentences::always})
                                .translate(lines);
  EXPECT_EQ(translations[0].best().text, lines[0]);
  EXPECT_GT(translations[0].parts, 2);
  EXPECT_EQ(translations[1].best().text, "");
  EXPECT_ERROR(Translator(*model, {source, pieces()}, {.longest_source = 5}), "prefix", "shorter");
}

TEST(Translator, ThePrefixDoesNotLengthenTheLimit) {
  const auto model =
      scripted_model(pieces().size(), [](const Ids&, const Ids&) { return favouring(byte_id('x')); });
  Translator translator(*model, {pieces().with_prefix("the dog and the cat:"), pieces()}, {});
  EXPECT_EQ(translator.translate(Lines{"Thanks."})[0].best().text.size(),
            3 * pieces().encode("Thanks.").size() + 10);
}

// As Marian has it: no bytes, and language tags.
Vocabulary tagged_pieces() {
  ImportedPieces imported{.model = pieces().bytes(),
                          .pieces = {"<pad>", "</s>", "<unk>", ">>fr<<", ">>it<<"},
                          .bos_id = 0,
                          .eos_id = 1,
                          .unknown_id = 2,
                          .language_tags = true};
  for (int id = 0; id < pieces().size(); ++id) {
    if (!pieces().is_special(id) && !pieces().byte(id)) imported.pieces.push_back(pieces().piece(id));
  }
  return {imported, "tagged"};
}

TEST(Translator, WarnsOfACharacterThatTheModelCannotWrite) {
  const Vocabulary vocabulary = tagged_pieces();
  const Ids thanks = vocabulary.with_special_tokens(vocabulary.encode("Thanks."));
  const auto model = scripted_model(vocabulary.size(), [&](const Ids& source, const Ids& prefix) {
    Ids written = source;
    if (source == thanks) written.insert(written.begin(), vocabulary.unknown_id());
    std::vector<float> logits(vocabulary.size());
    logits[written[std::min(prefix.size(), written.size() - 1)]] = favour;
    return logits;
  });
  const TranslatorOptions options = {.split_sentences = SplitSentences::always};
  const auto translations = Translator(*model, {vocabulary, vocabulary}, options)
                                .translate(Lines{"the dog", "Thanks. Thanks the cat"});
  Warnings warnings("a.txt");
  testing::internal::CaptureStderr();
  warnings.note(translations[0].best().flags, 1);
  warnings.note(translations[1].best().flags, 2);
  const std::string logged = testing::internal::GetCapturedStderr();
  EXPECT_TRUE(mentions(logged, {"a.txt, line 2: the translation misses a character"}));
  EXPECT_FALSE(mentions(logged, {"line 1: the translation misses"}));
}

// What the model is given for a line, and the line's flags.
std::pair<std::vector<Ids>, Flags> reading_of(const std::string& line, const Vocabulary& vocabulary) {
  std::vector<Ids> read;
  const auto model = scripted_model(vocabulary.size(), [&](const Ids& source, const Ids& prefix) {
    if (prefix.empty()) read.push_back(source);
    std::vector<float> logits(vocabulary.size());
    logits[prefix.empty() ? vocabulary.size() - 1 : vocabulary.eos_id()] = favour;
    return logits;
  });
  Translator translator(*model, {vocabulary, vocabulary},
                        {.decoding = {.beam = 1}, .split_sentences = SplitSentences::always});
  const Flags flags = translator.translate({&line, 1})[0].best().flags;
  return {read, flags};
}

TEST(Translator, GivesALinesOwnLanguageTagToEachSentence) {
  const Vocabulary vocabulary = tagged_pieces().with_prefix(">>it<<");
  for (const auto& [line, tag] :
       {std::pair(" >>fr<< Thanks. Thanks.", ">>fr<<"), std::pair("Thanks. Thanks.", ">>it<<")}) {
    EXPECT_EQ(reading_of(line, vocabulary).first,
              std::vector(2, vocabulary.with_prefix(tag).with_special_tokens(vocabulary.encode("Thanks."))));
  }
  EXPECT_TRUE(mentions(reading_of(">>xx<< Thanks.", vocabulary).second.at(0).message, {"lacks >>xx<<"}));
}

// The flags of a line that the model turns into "the cat".
std::vector<std::string_view> flags_with_tags(const std::string& line, const TranslatorOptions& options) {
  const Vocabulary vocabulary = tagged_pieces().with_prefix(">>it<<");
  const auto model = scripted_model(vocabulary.size(),
                                    rewriting(tagged_pieces(), [](const std::string&) { return "the cat"; }));
  return flag_names(
      Translator(*model, {vocabulary, tagged_pieces()}, options).translate({&line, 1})[0].best().flags);
}

TEST(Translator, DoubtsATagThatItWasNotTrainedOnAndAGlossaryOfAnotherLanguage) {
  using Names = std::vector<std::string_view>;
  const TranslatorOptions trained = {.languages = {"en", "it"}, .tasks = {{"en", "it", ">>it<<"}}};
  EXPECT_EQ(flags_with_tags(">>it<< the dog", trained), Names{});
  EXPECT_EQ(flags_with_tags(">>fr<< the dog", trained), Names{"unknown_language"});

  const TranslatorOptions with_terms = {
      .languages = {"en", "it"},
      .glossary = std::make_shared<Glossary>(std::vector<Term>{{"dog", "cat"}}, "terms")};
  EXPECT_EQ(flags_with_tags(">>it<< the dog", with_terms), Names{});
  EXPECT_EQ(flags_with_tags(">>fr<< the dog", with_terms), Names{"missing_term"});
  EXPECT_EQ(flags_with_tags(">>fr<< Thanks", with_terms), Names{});
}

TEST(Translator, FlagsASentenceInAnotherScriptThanItsLanguages) {
  using Names = std::vector<std::string_view>;
  EXPECT_EQ(flags_with_tags("the dog", {.languages = {"en", "ru"}}), Names{"wrong_script"});
  EXPECT_EQ(flags_with_tags(">>fr<< the dog", {.languages = {"en", "ru"}}), Names{});
}

TEST(Translator, NamesWhatTheVocabularyLacksAndKeepsItsPlace) {
  const Vocabulary vocabulary(WordPieces{.pieces = {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a"}},
                              "words");
  EXPECT_EQ(reading_of("a a", vocabulary).second, Flags{});
  EXPECT_TRUE(mentions(reading_of("a 🐕 Ł 🐕", vocabulary).second.at(0).message, {"lacks 🐕 Ł,"}));
  EXPECT_EQ(reading_of("🐕", vocabulary).first.at(0), (Ids{2, 1, 3}));
  EXPECT_EQ(reading_of("aa", vocabulary).second.at(0).kind, Flag::Kind::unknown_text);
}

TEST(TargetLanguage, PicksMariansTag) {
  ImportedPieces imported = *tagged_pieces().imported();
  imported.pieces.insert(imported.pieces.end(), {">>rus<<", ">>cmn_Hans<<", ">>cmn_Hant<<"});
  const Vocabulary vocabulary(imported, "tagged");
  StoredModel model = {.config = {.source_language = "en", .target_language = "mul"},
                       .vocabularies = {vocabulary, vocabulary}};
  set_prefix(model, "");
  EXPECT_EQ(model.config.target_language, "");
  for (const auto& [language, tag, code] :
       {std::tuple("ru_RU", ">>rus<<", "ru-RU"), std::tuple("fra", ">>fr<<", "fr"),
        std::tuple("zh-TW", ">>cmn_Hant<<", "zh-TW"), std::tuple("zh-CN", ">>cmn_Hans<<", "zh-CN")}) {
    set_languages(model, {.target = language});
    EXPECT_EQ(model.vocabularies.source.prefix_ids(), Ids{vocabulary.find(tag).value()});
    EXPECT_EQ(model.config.target_language, code);
  }
  model.config.prefix.clear();
  set_prefix(model, ">>cmn_Hans<<");
  EXPECT_EQ(model.config.target_language, "zh-Hans");
  EXPECT_ERROR(set_languages(model, {.target = "es"}), "does not translate into es",
               "fr it ru zh-Hans zh-Hant");
  EXPECT_ERROR(set_languages(model, {.target = "French"}), "such as fr");
}

TEST(TargetLanguage, PicksT5sPrefixAndDoubtsOneThatTheModelDoesNotName) {
  StoredModel model = {.config = {.tasks = published_t5_tasks("")}, .vocabularies = {pieces(), pieces()}};
  set_languages(model, {.target = "ron"});
  EXPECT_EQ(model.config.prefix, "translate English to Romanian: ");
  set_prefix(model, "translate English to French:");
  EXPECT_EQ(model.config.target_language, "fr");
  EXPECT_TRUE(model.knows_target_language);
  set_prefix(model, "translate English to Spanish: ");
  EXPECT_FALSE(model.knows_target_language);
}

TEST(Translator, TheTokensOfAllPartsMultiplyToTheScore) {
  const Script unsure = [](const Ids& source, const Ids& prefix) {
    std::vector<float> logits = copying(source, prefix);
    for (float& logit : logits) logit *= 0.4F + 0.02F * prefix.size();
    return logits;
  };
  const Translation translation =
      translate_with(unsure, {"Thanks. A 🐕"}, {.split_sentences = SplitSentences::always, .tokens = true})[0];
  Ids expected = pieces().with_special_tokens(pieces().encode("Thanks."));
  for (const int id : pieces().with_special_tokens(pieces().encode("A 🐕"))) expected.push_back(id);
  Ids ids;
  double nats = 0;
  for (const ChosenToken& token : translation.tokens) {
    ids.push_back(token.id);
    nats += std::log(token.probability);
  }
  EXPECT_EQ(ids, expected);
  EXPECT_NEAR(nats, translation.best().score, 1e-4);
}

// The translation is the source backwards, and each piece looks at its original, if less than at the marks.
WordAlignment align_reversal(const Lines& words, bool spaced) {
  const Vocabularies vocabularies{pieces().with_prefix("the dog:"), pieces()};
  const int opening = static_cast<int>(vocabularies.source.prefix_ids().size());
  Ids source;
  Ids target;
  Ids origins;
  for (const std::string& word : words) {
    Ids ids = pieces().encode(word);
    if (!spaced) ids.erase(ids.begin());
    Ids places(ids.size());
    std::iota(places.begin(), places.end(), opening + source.size());
    source.insert(source.end(), ids.begin(), ids.end());
    target.insert(target.begin(), ids.begin(), ids.end());
    origins.insert(origins.begin(), places.begin(), places.end());
  }
  source = vocabularies.source.with_special_tokens(source);
  origins.push_back(0);
  AttentionRecord record;
  auto& rows = record[{AttentionRole::cross, 0}].emplace_back();
  for (const int origin : origins) {
    std::vector<float>& row = rows.emplace_back(source.size());
    row[origin] = 0.2F;
    row.front() = row.back() = 0.4F;
  }
  return align_words(record, source, opening, target, vocabularies);
}

TEST(WordAlignment, CountsWordsAcrossSentencesWithoutPrefixOrMarks) {
  WordAlignment alignment = align_reversal({"the", "Łódź🐕", "cats."}, true);
  alignment.append(align_reversal({"猫", "狗"}, false));
  EXPECT_EQ(alignment.source_words, (Lines{"the", "Łódź🐕", "cats.", "猫", "狗"}));
  EXPECT_EQ(alignment.target_words, (Lines{"cats.", "Łódź🐕", "the", "狗", "猫"}));
  EXPECT_EQ(alignment.links, (std::vector<std::pair<int, int>>{{2, 0}, {1, 1}, {0, 2}, {4, 3}, {3, 4}}));
}

TEST(Translator, OutputIsOneLineOfTextWhateverTheModelFavours) {
  const Lines favourites = {"",         " ",       "\n",       "a\nb",         "a\rb",
                            "a\xC3",    "\xA9z",   "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80",
                            "a\u2028b", "a\u0085", "\u3000",   "\u00A0 ",      "🐕🐕"};
  for (const std::string& bytes : favourites) {
    for (const int max_length : {1, 2, 3, 5, 8}) {
      const TranslatorOptions options = {.decoding = {.beam = 2, .max_length = max_length}, .n_best = 2};
      const Translation translation = translate_with(spelling(bytes), {"dog"}, options)[0];
      for (const Candidate& candidate : translation.candidates) {
        EXPECT_TRUE(is_valid_utf8(candidate.text) && !has_line_break(candidate.text) &&
                    !is_blank(candidate.text))
            << testing::PrintToString(bytes) << " gave " << testing::PrintToString(candidate.text);
      }
    }
  }
}

TEST(Translator, BytesThatMakeCharactersAreAllowedAtTheEdgesOfTheirRanges) {
  const std::string text = "\u0080\u07FF\u0800\uD7FF\U00010000\U0010FFFF";
  EXPECT_EQ(translate_with(spelling(text), {"the dog waits and"})[0].best().text, text);
}

TEST(Translator, EachSentenceHasItsOwnLimit) {
  const Script endless = [](const Ids&, const Ids&) { return favouring(byte_id('x')); };
  const Lines lines = {"Thanks.", "the dog sleeps and the cat waits."};
  const auto translations = translate_with(endless, lines);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    EXPECT_EQ(translations[index].best().text,
              std::string(3 * pieces().encode(lines[index]).size() + 10, 'x'));
    EXPECT_FALSE(translations[index].best().complete);
  }
}

TEST(Translator, AnNBestListNamesEachTextOnce) {
  // "a" can be spelled by its piece or by its byte.
  const Script script = [](const Ids&, const Ids& prefix) {
    if (!prefix.empty()) return favouring(pieces().eos_id());
    std::vector<float> logits = favouring(byte_id('a'));
    logits[pieces().encode("?a").back()] = favour - 1;
    logits[byte_id('b')] = favour - 2;
    logits[byte_id('c')] = favour - 3;
    return logits;
  };
  const Translation translation = translate_with(script, {"dog"}, {.n_best = 3})[0];
  Lines texts;
  for (const Candidate& candidate : translation.candidates) texts.push_back(candidate.text);
  EXPECT_EQ(texts, (Lines{"a", "b", "c"}));
}

TEST(Translator, ScoresEveryPairWholeAndInOrder) {
  std::string long_text = "dog";
  for (int word = 0; word < 50; ++word) long_text += " cat";
  const double miss = -std::log(std::exp(favour) + pieces().size() - 1);
  const double hit = favour + miss;
  const auto model = scripted_model(pieces().size(), copying);
  Translator translator(*model, {pieces(), pieces()},
                        {.longest_source = 10, .batch_tokens = 20, .threads = 2});

  const std::vector<double> scores = translator.score(
      {{"1", "2"}, {"dog", ""}, {long_text + " 1", long_text + " 2"}, {"", ""}, {" the cat ", "the cat"}});
  const std::vector<double> expected = {miss, miss, miss, hit, hit};
  ASSERT_EQ(scores.size(), expected.size());
  for (std::size_t index = 0; index < scores.size(); ++index)
    EXPECT_NEAR(scores[index], expected[index], 1e-3);
}

TEST(OutputFormats, AreAsDocumented) {
  const Translation translation = {{{"Ein \"Bär\"", -1.5, -0.25, true, -0.5},
                                    {"Bär", -3, -1.0 / 3, false, -1.5, {{Flag::Kind::low_score}}}}};
  const auto as = [&](const OutputOptions& options) {
    return format_translation(translation, "A\tbear", 7, options);
  };
  EXPECT_EQ(as({OutputFormat::text}), "Ein \"Bär\"\n");
  EXPECT_EQ(as({OutputFormat::moses}),
            "7 ||| Ein \"Bär\" ||| F0= -1.500000 ||| -0.250000\n7 ||| Bär ||| F0= -3.000000 ||| -0.333333\n");
  const std::string best =
      R"("translation":"Ein \"Bär\"","score":-1.5,"rank_score":-0.25,"complete":true,"mean_score":-0.5,"flags":[])";
  const std::string second =
      R"("translation":"Bär","score":-3.0,"rank_score":-0.333333,"complete":false,"mean_score":-1.5,"flags":["low_score"])";
  EXPECT_EQ(as({OutputFormat::jsonl}), R"({"source":"A\tbear",)" + best + "}\n");
  EXPECT_EQ(as({OutputFormat::jsonl, true}),
            R"({"source":"A\tbear",)" + best + R"(,"alternatives":[{)" + best + "},{" + second + "}]}\n");
}

}  // namespace
}  // namespace tolk
