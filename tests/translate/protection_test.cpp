#include <gtest/gtest.h>

#include <regex>

#include "search/scripted_model.h"
#include "support/errors.h"
#include "translate/translator.h"
#include "translate/warnings.h"

namespace tolk {
namespace {

using Ids = std::vector<int>;
using Lines = std::vector<std::string>;

// As an imported one, it has no bytes. Each of these words is one piece.
const Vocabulary& byteless() {
  static const Vocabulary vocabulary = [] {
    const std::vector<std::string_view> text(5,
                                             "The the dog sleeps near cat waits and red Hi files are in X ( "
                                             "%s %d 0123456789 . , : $ ' ) café hound");
    const Vocabulary own = Vocabulary::learn(text, {.size = 400}, 1);
    ImportedPieces imported{
        .model = own.bytes(), .pieces = {"<pad>", "</s>", "<unk>"}, .end_id = 1, .unknown_id = 2};
    for (int id = 0; id < own.size(); ++id) {
      if (!own.is_special(id) && !own.byte(id)) imported.pieces.push_back(own.piece(id));
    }
    return Vocabulary(imported, "byteless");
  }();
  return vocabulary;
}

// A model that wants to write rewrite(source). After other tokens it goes on where it was, and minds them
// least before a word.
Script rewriting(const std::function<std::string(const std::string&)>& rewrite) {
  return [=](const Ids& source, const Ids& prefix) {
    const Ids wanted = byteless().marked(byteless().encode(rewrite(byteless().decode(source))));
    std::size_t next = 0;
    for (const int id : prefix) next += next + 1 < wanted.size() && id == wanted[next] ? 1 : 0;
    std::vector<float> logits(byteless().size());
    logits[wanted[next]] = byteless().starts_word(wanted[next]) ? 9 : 12;
    return logits;
  };
}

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
  logits[next == source.rend() ? byteless().end_id() : *next] = 12;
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
          protect_with(verbatim, line, {.decoding = {.beam = 1}, .split_sentences = split});
      EXPECT_EQ(translation.best().text, line);
      EXPECT_EQ(translation.unreadable, Lines{});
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
  const std::string item = "(%[sd]|X[0-9])";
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

TEST(Protection, MarksFollowTheirWordsWithoutAttention) {
  EXPECT_EQ(protected_text(reversing, "the <b>red dog</b> sleeps <i>near</i>"),
            "<i>near</i> sleeps <b>dog red</b> the");
  EXPECT_EQ(protected_text(reversing, "the dog🐕 sleeps near"), "near sleeps dog🐕 the");
}

TEST(Protection, CapitalsAreReadAsOrdinaryText) {
  EXPECT_EQ(protected_text(replacing("The dog", "The hound"), "THE DOG AND {dog}."), "THE HOUND AND {dog}.");
}

TEST(Protection, TextIsComposedAndApostrophesMadePlainForTheModel) {
  EXPECT_EQ(protected_text(verbatim, "The dog’s cafe\u0301"), "The dog's café");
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
  const Translation left =
      protect_with(replacing("dog", "hound"), "dog 1 2 3 4 5", {.decoding = {.max_length = 3}});
  EXPECT_EQ(left.best().text, "dog 1 2 3 4 5");

  testing::internal::CaptureStderr();
  Warnings warnings("in.en", {});
  warnings.note(placed, 7);
  warnings.note(left, 9);
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(),
                       {"in.en, line 7: the search found no place for %s", "line 9", "untranslated"}));
}

TEST(Protection, ALineWithManyItemsIsTranslatedInParts) {
  std::string line = "<a>The";
  for (int index = 0; index < 60; ++index) line += " {" + std::to_string(index) + "} <b>dog</b>";
  line += " cat</a> waits";
  const Translation translation =
      protect_with(verbatim, line, {.decoding = {.beam = 1}, .longest_source = 20});
  EXPECT_EQ(translation.best().text, line);
  EXPECT_TRUE(translation.too_long);
}

TEST(Protection, AnyLineKeepsItsItemsWhateverTheModelWrites) {
  const Lines words = {"the", "dog", "sleeps.", "Hi,", "RED"};
  const Lines items = {"%s",  "%2$d",      "{n}", "🐕", "Łódź", "<br/>", "<x/>", "https://a.example/b",
                       "470", "<u>cat</u>"};
  const Script babbling = [](const Ids& source, const Ids& prefix) {
    const Random random = Random(source.size()).fork(prefix.size()).fork(prefix.empty() ? 0 : prefix.back());
    std::vector<float> logits(byteless().size());
    for (int id = 0; id < byteless().size(); ++id) logits[id] = 3 * random.normal(id);
    logits[byteless().end_id()] += static_cast<float>(prefix.size());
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
        babbling, line, {.decoding = {.beam = 2}, .n_best = 2, .split_sentences = trial % 2 == 0});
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
  for (const Glossary::Match& match : glossary.find(text)) targets.emplace_back(match.target);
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

TEST(Glossary, ItsTermsAppearAsOftenAsTheirSources) {
  const auto glossary = std::make_shared<Glossary>(TextPairs{{"dog", "red hound"}, {"cat", "Łódź"}}, "terms");
  const auto with_terms = [&](const Script& script, const std::string& line) {
    return protect_with(script, line, {.decoding = {.beam = 1}, .glossary = glossary}).best().text;
  };
  const std::string text =
      with_terms(replacing("red hound|dog", "files"), "The dog waits and the dog sleeps");
  EXPECT_EQ(occurrences(text, "red hound"), 2) << text;
  EXPECT_EQ(with_terms(verbatim, "The cat waits near {dog}"), "The Łódź waits near {dog}");
  EXPECT_EQ(with_terms(verbatim, "Dog:"), "Red hound:");
}

}  // namespace
}  // namespace tolk
