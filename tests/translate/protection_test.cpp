#include <gtest/gtest.h>

#include <regex>

#include "base/random.h"
#include "support/errors.h"
#include "support/files.h"
#include "translate/output/warnings.h"
#include "translate/rewriting_model.h"

namespace tolk {
namespace {

using Ids = std::vector<int>;
using Lines = std::vector<std::string>;

// As an imported one, it has no bytes. Each of these words is one piece.
const Vocabulary& byteless() {
  static const Vocabulary vocabulary = [] {
    const std::vector<std::string_view> text(
        5,
        "The the dog sleeps near cat waits and red Hi files are in X ( "
        "%s %d 0123456789 . , : $ ' ) café hound - £ € Pfund & ... öffnen Die Der Hund Katze");
    const Vocabulary own = Vocabulary::learn(text, {.size = 400}, 1);
    ImportedPieces imported{
        .model = own.bytes(), .pieces = {"<pad>", "</s>", "<unk>"}, .eos_id = 1, .unknown_id = 2};
    for (int id = 0; id < own.size(); ++id) {
      if (!own.is_special(id) && !own.byte(id)) imported.pieces.push_back(own.piece(id));
    }
    return Vocabulary(imported, "byteless");
  }();
  return vocabulary;
}

Script rewriting(const Rewrite& rewrite) { return rewriting(byteless(), rewrite); }

Script replacing(const std::string& pattern, const std::string& by) {
  return rewriting([from = std::regex(pattern), by](const std::string& text) {
    return std::regex_replace(text, from, by);
  });
}

const Script verbatim = rewriting([](const std::string& text) { return text; });

// Writes the source's pieces from the last to the first. It has no attention to tell of that.
std::vector<float> reversing(const Ids& source, const Ids& prefix) {
  const auto next = std::find_if(source.rbegin() + 1, source.rend(),
                                 [&](int id) { return std::ranges::count(prefix, id) == 0; });
  std::vector<float> logits(byteless().size());
  for (const int id : source) logits[id] = 10;
  logits[next == source.rend() ? byteless().eos_id() : *next] = 12;
  return logits;
}

Translation protect_with(const Script& script, const std::string& line,
                         TranslatorOptions options = {.decoding = {.beam = 1}}) {
  options.protect = true;
  return Translator(*scripted_model(byteless().size(), script), {byteless(), byteless()}, options)
      .translate({&line, 1})
      .front();
}

std::string protected_text(const Script& script, const std::string& line) {
  return protect_with(script, line).best().text;
}

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += part.size()) ++count;
  return count;
}

TEST(Protection, AModelThatCopiesGivesEveryLineBack) {
  for (const char* line :
       {"Hi %1$s, {count} files are in <b>{{ dir }}</b>.", "<i>The dog sleeps.</i>",
        "The dog sleeps 🐕 near Łódź. The cat waits 👩‍👧.",
        "The <b>red <i>dog</i></b> sleeps<br>near “the cat”.", "<b>The dog. The</b> cat.<br/>The dog",
        "<p>The dog</p>\t<p> the cat </p>", "X1 and {a} are in X2, 20 m²",
        "{n, plural, one {the dog} other {# files}}", "THE DOG SLEEPS NEAR %s, <b>ŁÓDŹ</b> AND {dir}.",
        "The dog 猫 waits in https://a.example/cafe\u0301."}) {
    for (const bool split : {false, true}) {
      const Translation translation =
          protect_with(verbatim, line,
                       {.decoding = {.beam = 1},
                        .split_sentences = split ? SplitSentences::always : SplitSentences::never});
      EXPECT_EQ(translation.best().text, line);
      EXPECT_FALSE(has_flag(translation, Flag::Kind::unknown_text));
    }
  }
}

TEST(Protection, ALineWithoutLettersNeverReachesTheModel) {
  const Script failing = [](const Ids&, const Ids&) -> std::vector<float> {
    throw std::logic_error("reached");
  };
  for (const char* line : {"  -- 3.50 --  ", "%s: %d", "<b>{name}</b> 🐕", "https://a.example", "1.  2."})
    EXPECT_EQ(protected_text(failing, line), line);
  EXPECT_EQ(protected_text(failing, "1\r2"), "1 2");
}

TEST(Protection, CostsNoSecondSearchWhereTheModelIsRight) {
  for (const char* line : {"The dog sleeps.", "The %s waits 20 %d", "<i>The {dog} sleeps</i> 🐕"}) {
    int searches = 0;
    const Script counting = [&](const Ids& source, const Ids& prefix) {
      searches += prefix.empty() ? 1 : 0;
      return verbatim(source, prefix);
    };
    EXPECT_EQ(protected_text(counting, line), line);
    EXPECT_EQ(searches, 1) << line;
  }
}

TEST(Protection, WhatAModelDropsDoublesOrSwapsComesOnceAndInOrder) {
  const std::string item = "(25|X[0-9])";
  for (const Script& script : {replacing(item, ""), replacing(item, "$1 $1"), replacing(item, "$1 %"),
                               replacing(item + "(.*)" + item, "$3$2$1"), replacing("37", "73")}) {
    const std::string text = protected_text(script, "The %s sleeps near %d and 37 files");
    EXPECT_TRUE(std::regex_match(text, std::regex("[^%X]*%s[^%X]*%d[^%X]*"))) << text;
    EXPECT_EQ(std::regex_replace(text, std::regex("[^0-9]"), ""), "37") << text;
    EXPECT_TRUE(mentions(text, {"sleeps", "near", "files"}));
  }
}

TEST(Protection, NamedPlaceholdersMaySwapAndNumbersChangeTheirSeparators) {
  EXPECT_EQ(protected_text(replacing("(X1)(.*)(X2)", "$3$2$1"), "{a} and {b} are"), "{b} and {a} are");
  EXPECT_EQ(protected_text(replacing("1,200.50", "1.200,50"), "The 1,200.50 files"), "The 1.200,50 files");
}

TEST(Protection, AMonthMayBecomeAWord) {
  const std::string_view text = "1199年1月23日 January 23, 1199";
  const Vocabulary vocabulary = Vocabulary::learn({&text, 1}, {.size = 300}, 1);
  const auto model = scripted_model(
      vocabulary.size(), rewriting(vocabulary, [](const std::string&) { return "January 23, 1199"; }));
  Translator translator(*model, {vocabulary, vocabulary}, {.decoding = {.beam = 1}, .protect = true});
  const std::vector<Translation> dates = translator.translate(Lines{"1199年1月23日", "1199年1月22日"});
  EXPECT_EQ(dates[0].best().text, "January 23, 1199");
  EXPECT_TRUE(mentions(dates[1].best().text, {"22"}));
}

TEST(Protection, MarksFollowTheirWordsWithoutAttention) {
  EXPECT_EQ(protected_text(reversing, "the <b>red dog</b> sleeps <i>near</i>"),
            "<i>near</i> sleeps <b>dog red</b> the");
  EXPECT_EQ(protected_text(reversing, "the dog🐕 sleeps near"), "near sleeps dog🐕 the");
}

TEST(Protection, CapitalsAreReadAsOrdinaryText) {
  EXPECT_EQ(protected_text(replacing("The dog", "The hound"), "THE DOG AND {dog}."), "THE HOUND AND {dog}.");
}

TEST(Protection, TextIsComposedAndApostrophesMadePlainForTheModel) {
  EXPECT_EQ(protected_text(replacing("dog's", "cat's"), "The dog’s cafe\u0301"), "The cat's café");
  const auto model = scripted_model(byteless().size(), verbatim);
  const std::vector<double> scores = Translator(*model, {byteless(), byteless()}, {})
                                         .score({{"cafe\u0301", "cafe\u0301"}, {"café", "café"}});
  EXPECT_EQ(scores[0], scores[1]);
}

TEST(Protection, WhatTheSearchCannotWriteIsPutInAfterwardsWithAWarning) {
  const Script refusing = [script = replacing("X1 |%s ", "")](const Ids& source, const Ids& prefix) {
    std::vector<float> logits = script(source, prefix);
    for (int id = 0; id < byteless().size(); ++id) {
      if (byteless().piece(id).find('X') != std::string::npos) logits[id] = -50;
    }
    return logits;
  };
  const Translation placed = protect_with(refusing, "The dog %s sleeps");
  EXPECT_EQ(placed.best().text, "The dog %s sleeps");
  testing::internal::CaptureStderr();
  Warnings warnings("in.en");
  warnings.note(placed.best().flags, 7);
  warnings.note({}, 8);
  warnings.summarise();
  EXPECT_TRUE(
      mentions(testing::internal::GetCapturedStderr(),
               {"in.en, line 7: the search found no place for %s", "2 lines, 1 flagged (1 fallback"}));
}

TEST(Protection, PlaceholdersWithoutNamesKeepTheirRolesWhereTheModelWouldSwapThem) {
  const Translation translation =
      protect_with(replacing("The (X1) sleeps near (X2)", "near $2 sleeps The $1"), "The %s sleeps near %s");
  EXPECT_EQ(translation.best().text, "The %s sleeps near %s");
  EXPECT_TRUE(has_flag(translation, Flag::Kind::fallback));
}

TEST(Protection, ANumberKeepsItsSignsOrTheirWords) {
  const auto in_german = [](const Script& script, const std::string& line) {
    return protect_with(script, line, {.decoding = {.beam = 1}, .languages = {"en", "de"}}).best().text;
  };
  EXPECT_EQ(in_german(replacing("£(19).99", "$1,99 €"), "The dog £19.99 waits"), "The dog £19.99 waits");
  EXPECT_EQ(in_german(replacing("£(19).99", "$1,99 Pfund"), "The dog £19.99 waits"),
            "The dog 19,99 Pfund waits");
  EXPECT_EQ(in_german(replacing("-12|X1", "12"), "The dog -12 waits"), "The dog -12 waits");
  EXPECT_EQ(in_german(replacing("5 %", "5"), "The dog 5 % waits"), "The dog 5 % waits");
}

TEST(Protection, ASuperscriptComesOffWholeAndFollowsItsWord) {
  EXPECT_EQ(protected_text(reversing, "the dog<sup>12</sup> sleeps near"),
            "near sleeps dog<sup>12</sup> the");
  EXPECT_EQ(protected_text(reversing, "the dog sleeps<a href=\"#n\"><sup>1</sup></a>"),
            "sleeps<a href=\"#n\"><sup>1</sup></a> dog the");
  EXPECT_EQ(protected_text(replacing("dog", "hound"), "The dog 10<sup>6</sup> and H<sub>2</sub>O"),
            "The hound 10<sup>6</sup> and H<sub>2</sub>O");
}

TEST(Protection, AnAccessKeyGoesBeforeALetterOfTheTranslation) {
  const Script script = replacing("dog", "hound");
  EXPECT_EQ(protected_text(script, "The d&og"), "The h&ound");
  EXPECT_EQ(protected_text(script, "Do_g dog"), protected_text(script, "Dog dog").insert(2, "_"));
  EXPECT_EQ(protected_text(script, "do&g && cat"), "&hound && cat");
  EXPECT_EQ(protected_text(replacing("and", "&"), "&dog and cat"), "&dog && cat");
}

TEST(Protection, ACapitalThatTheVocabularyLacksIsPutBack) {
  const auto in = [](const std::string& language) {
    const Script script = [](const Ids&, const Ids& prefix) {
      Ids wanted = {byteless().unknown_id()};
      for (const char* piece : {"f", "f", "n", "e", "n", "</s>"})
        wanted.push_back(byteless().find(piece).value());
      std::vector<float> logits(byteless().size());
      logits[wanted[std::min(prefix.size(), wanted.size() - 1)]] = 12;
      return logits;
    };
    return protect_with(script, "The dog", {.decoding = {.beam = 1}, .languages = {"en", language}});
  };
  EXPECT_EQ(in("de").best().text, "Öffnen");
  EXPECT_FALSE(has_flag(in("de"), Flag::Kind::lost_letter));
  EXPECT_TRUE(has_flag(in("en"), Flag::Kind::lost_letter));
}

TEST(Protection, EscapedQuotationMarksStayEscaped) {
  EXPECT_EQ(protected_text(replacing("dog's", "hound's 'cat'"), "The dog\\'s"), "The hound\\'s \\'cat\\'");
}

TEST(Protection, EachBranchOfAPluralIsReadAsAWholeSentence) {
  Lines read;
  const Script listening = rewriting([&](const std::string& text) { return read.emplace_back(text) + "."; });
  EXPECT_EQ(protected_text(listening, "The {n, plural, one {# dog} other {# files}} are red"),
            "{n, plural, one {The # dog are red.} other {The # files are red.}}");
  std::ranges::sort(read);
  EXPECT_EQ(read, (Lines{"The 1 dog are red", "The 25 files are red"}));
}

TEST(Protection, TheUsersPatternsAreKeptEvenWithoutProtection) {
  const std::string line = "The red dog and the dog";
  EXPECT_EQ(Translator(*scripted_model(byteless().size(), replacing("dog", "hound")),
                       {byteless(), byteless()}, {.keep = {"red \\w+"}})
                .translate({&line, 1})[0]
                .best()
                .text,
            "The red dog and the hound");
}

TEST(Protection, FlagsACopyAnOmissionAndALowScore) {
  const std::string line = "The dog sleeps near the cat and the red dog waits";
  EXPECT_EQ(protect_with(replacing("(dog|cat)", "hound"), line).best().flags, Flags{});
  EXPECT_TRUE(has_flag(protect_with(replacing("waits", "sleeps"), line), Flag::Kind::untranslated));
  EXPECT_TRUE(has_flag(protect_with(replacing(" near.*", ""), line), Flag::Kind::omission));
  const Script unsure = [](const Ids& source, const Ids& prefix) {
    std::vector<float> logits = verbatim(source, prefix);
    for (float& logit : logits) logit /= 4;
    return logits;
  };
  EXPECT_TRUE(has_flag(protect_with(unsure, line), Flag::Kind::low_score));
}

TEST(Protection, FlagsALoopThatTheSourceLacks) {
  const auto loops = [](const std::string& line, const std::string& dog) {
    return has_flag(protect_with(replacing("dog", dog), line), Flag::Kind::repetition);
  };
  EXPECT_TRUE(loops("The dog waits", "cat cat cat cat"));
  EXPECT_TRUE(loops("The dog waits", "red cat red cat red cat red cat"));
  EXPECT_FALSE(loops("The dog waits", "cat cat cat"));
  EXPECT_FALSE(loops("The dog waits", "cat , , , , ,"));
  EXPECT_FALSE(loops("The dog dog dog dog waits", "cat"));
}

const TranslatorOptions trained_on_placeholders = {.decoding = {.beam = 1}, .reads_placeholders = true};

TEST(Protection, AModelThatWasTrainedOnPlaceholdersReadsThem) {
  const std::string line = "The %s waits near %d files";
  const Script knowing = replacing("The %s waits near %d files", "Der Hund %s %d");
  EXPECT_EQ(protected_text(knowing, line), line);
  const Translation literal = protect_with(knowing, line, trained_on_placeholders);
  EXPECT_EQ(literal.best().text, "Der Hund %s %d");
  EXPECT_EQ(literal.best().flags, Flags{});
  // Stand-ins are still tried where it loses one.
  EXPECT_EQ(protect_with(replacing("%s", "cat"), line, trained_on_placeholders).best().text, line);
}

TEST(Protection, APlaceholderThatTheSourceLacksIsTakenOutWhole) {
  const Script inventing = replacing("The dog", "Der Hund %d");
  for (const auto& [translation, wanted] :
       {std::pair(protect_with(inventing, "The dog waits", trained_on_placeholders), "Der Hund waits"),
        std::pair(protect_with(inventing, "The dog waits near %s"), "Der Hund waits near %s")}) {
    EXPECT_EQ(translation.best().text, wanted);
    EXPECT_TRUE(has_flag(translation, Flag::Kind::fallback));
  }
  // Turkish writes a per cent like one of Qt's placeholders.
  EXPECT_EQ(protected_text(replacing("dog", "%50"), "The dog waits"), "The %50 waits");
}

TEST(Protection, ALineWithManyItemsIsTranslatedInParts) {
  std::string line = "<a>The";
  for (int index = 0; index < 60; ++index) line += " {" + std::to_string(index) + "} <b>dog</b>";
  line += " cat</a> waits";
  const Translation translation =
      protect_with(verbatim, line, {.decoding = {.beam = 1}, .longest_source = 20});
  EXPECT_EQ(translation.best().text, line);
  EXPECT_TRUE(has_flag(translation, Flag::Kind::too_long));
}

TEST(Protection, AnyLineKeepsItsItemsWhateverTheModelWrites) {
  const Lines words = {"the", "dog", "sleeps.", "Hi,", "RED"};
  const Lines items = {"%s",  "%2$d",      "{n}", "🐕", "Łódź", "<br/>", "<x/>", "https://a.example/b",
                       "470", "<u>cat</u>"};
  const Script babbling = [](const Ids& source, const Ids& prefix) {
    const Random random = Random(source.size()).fork(prefix.size()).fork(prefix.empty() ? 0 : prefix.back());
    std::vector<float> logits(byteless().size());
    for (int id = 0; id < byteless().size(); ++id) logits[id] = 3 * random.normal(id);
    logits[byteless().eos_id()] += static_cast<float>(prefix.size());
    return logits;
  };
  for (int trial = 0; trial < 40; ++trial) {
    const Random random(trial);
    std::string line;
    for (int place = 0; place < 8; ++place) {
      const Lines& choices = random.below(2, place) == 0 ? words : items;
      line += choices[random.below(choices.size(), 100 + place)] + " ";
    }
    const Translation translation = protect_with(
        babbling, line,
        {.decoding = {.beam = 2}, .n_best = 2, .split_sentences = static_cast<SplitSentences>(trial % 3)});
    for (const Candidate& candidate : translation.candidates) {
      for (const char* item :
           {"%s", "%2$d", "{n}", "🐕", "Łódź", "<br/>", "<x/>", "https://a.example/b", "470", "<u>"})
        EXPECT_EQ(occurrences(candidate.text, item), occurrences(line, item))
            << line << " gave " << candidate.text;
      const std::string tags = std::regex_replace(candidate.text, std::regex("<u>((?!</?u>).)*</u>"), "");
      EXPECT_EQ(tags.find("u>"), std::string::npos) << candidate.text;
    }
  }
}

Lines targets_in(const Glossary& glossary, std::string_view text) {
  Lines targets;
  for (const Glossary::Match& match : glossary.find(text)) targets.emplace_back(match.term->target);
  return targets;
}

TEST(Glossary, MatchesWholeWordsAndTheLongestTerm) {
  const Glossary glossary({{"file", "Datei"},
                           {"file  name ", "Dateiname"},
                           {"IT", "EDV"},
                           {"Apple", "Apple"},
                           {"apple", "Apfel"},
                           {"cafe\u0301", "Café"},
                           {"C++", "C++"},
                           {"文件", "file"}},
                          "terms");
  EXPECT_EQ(targets_in(glossary, "File, profile, files, file_id, FILE\u00A0NAME"),
            (Lines{"Datei", "Dateiname"}));
  EXPECT_EQ(targets_in(glossary, "it is IT, an apple of Apple"), (Lines{"EDV", "Apfel", "Apple"}));
  EXPECT_EQ(targets_in(glossary, "café in C++17 打开文件吧"), (Lines{"Café", "C++", "file"}));
}

TEST(Glossary, TellsOfRowsThatItCannotUse) {
  testing::internal::CaptureStderr();
  const Glossary glossary({{"dog", "Hund"}, {"dog", "Köter"}, {"cat", " "}}, "terms.tsv");
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(),
                       {"terms.tsv", "'dog' has several", "'cat' has an empty"}));
  EXPECT_EQ(targets_in(glossary, "dog cat"), Lines{"Hund"});
  EXPECT_ERROR(Glossary({}, "terms.tsv"), "terms.tsv", "no terms");
  EXPECT_ERROR(Glossary({{std::string(1001, 'a'), "b"}}, "terms.tsv"), "1000 bytes");
}

Translation with_terms(const Script& script, const std::string& line) {
  static const auto glossary = std::make_shared<Glossary>(
      std::vector<Term>{{"dog", "red hound"}, {"cat", "Łódź"}, {"Hi", "iCat", true}}, "terms");
  return protect_with(script, line, {.decoding = {.beam = 1}, .glossary = glossary});
}

TEST(Glossary, ItsTermsReplaceTheTranslationsOfTheirSources) {
  const Script script = replacing("dog", "Hund");
  EXPECT_EQ(with_terms(script, "The dog waits and the dog sleeps.").best().text,
            "The red hound waits and the red hound sleeps.");
  EXPECT_EQ(with_terms(script, "The <b>dog</b> waits").best().text, "The <b>red hound</b> waits");
  EXPECT_EQ(with_terms(verbatim, "The cat waits near {dog}").best().text, "The Łódź waits near {dog}");
  EXPECT_EQ(with_terms(verbatim, "Dog:").best().text, "Red hound:");
}

TEST(Glossary, ATermWithoutAWordToReplaceIsFlaggedAndNotAdded) {
  const Translation translation = with_terms(replacing(" dog", ""), "The dog waits near the files.");
  EXPECT_EQ(translation.best().text, "The waits near the files.");
  EXPECT_TRUE(has_flag(translation, Flag::Kind::missing_term));
}

TEST(Glossary, AnExactTermMatchesAndIsWrittenOnlyAsItStands) {
  EXPECT_EQ(with_terms(verbatim, "Hi waits near hi").best().text, "iCat waits near hi");
  const TemporaryFolder folder;
  const Glossary glossary = read_glossary(folder.write("terms.tsv", "Word\tWord\texact\nfile\tDatei\n"), {});
  EXPECT_EQ(targets_in(glossary, "A word in a Word File"), (Lines{"Word", "Datei"}));
  for (const std::string rows :
       {"Word,Word,exact\nfile,Datei\n", "en;de\nfile;Datei\nWord;Word;EXACT\n",
        "de,en,case\nDatei,file,\nWord,Word,exact\n", "case,de,en\n,Datei,file\nexact,Word,Word\n"}) {
    const Glossary table = read_glossary(folder.write("terms.csv", rows), {.languages = {"en", "de"}});
    EXPECT_EQ(targets_in(table, "A word in a Word File"), (Lines{"Word", "Datei"})) << rows;
  }
  EXPECT_ERROR(
      read_glossary(folder.write("twice.tsv", "en\tde\tde\ndog\tHund\tKöter\n"), {.languages = {"en", "de"}}),
      "twice.tsv, line 1", "Give a glossary one header row");
}

// Its article must fit its noun, but it knows only one noun for each source.
std::vector<float> agreeing(const Ids& source, const Ids& prefix) {
  const auto id = [](const char* word) { return byteless().encode(word).at(0); };
  std::vector<float> logits(byteless().size());
  if (prefix.empty()) std::tie(logits[id("Der")], logits[id("Die")]) = std::pair(12.0F, 10.0F);
  if (prefix.size() == 1 && std::ranges::count(source, id("dog")) > 0)
    logits[id(prefix[0] == id("Der") ? "Hund" : "Katze")] = 12;
  if (prefix.size() >= 2) logits[prefix.size() == 2 ? id("waits") : byteless().eos_id()] = 12;
  return logits;
}

TEST(Glossary, TheWordsBeforeATermAgreeWithIt) {
  const auto glossary = std::make_shared<Glossary>(std::vector<Term>{{"dog", "Katze"}}, "terms");
  EXPECT_EQ(protected_text(agreeing, "The dog waits"), "Der Hund waits");
  EXPECT_EQ(
      protect_with(agreeing, "The dog waits", {.decoding = {.beam = 1}, .glossary = glossary}).best().text,
      "Die Katze waits");
}

}  // namespace
}  // namespace tolk
