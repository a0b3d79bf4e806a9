#include <gtest/gtest.h>
#include <sentencepiece_processor.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "base/jobs.h"
#include "base/random.h"
#include "support/errors.h"
#include "text/unicode.h"
#include "text/vocabulary/vocabulary.h"

namespace tolk {
namespace {

using namespace std::string_literals;

TEST(Unicode, ComposesAccentsAndNothingElse) {
  EXPECT_EQ(to_nfc("cafe\u0301"), "caf\u00e9");
  EXPECT_EQ(to_nfc("m² ½ ﬁ ，\u00a0"), "m² ½ ﬁ ，\u00a0");
  EXPECT_EQ(to_nfc(""), "");
}

TEST(Unicode, KnowsWhiteSpace) {
  EXPECT_TRUE(is_blank(""));
  EXPECT_TRUE(is_blank(" \t\u00a0\u3000"));
  EXPECT_FALSE(is_blank(" . "));
  EXPECT_EQ(trim("\u3000a à\t "), "a à");
}

TEST(Unicode, FindsInvalidBytes) {
  EXPECT_TRUE(is_valid_utf8("Łódź 🐕 \uFFFD"));
  for (const char* bytes : {"\xe9", "\xf0\x9f\x90", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    EXPECT_FALSE(is_valid_utf8(bytes));
    EXPECT_EQ(drop_invalid_utf8("x"s + bytes + "é"), "xé");
  }
}

TEST(Unicode, SplitsWithoutEmptyParts) {
  using Parts = std::vector<std::string_view>;
  EXPECT_EQ(split_at_any("-é b - c", " -"), (Parts{"é", "b", "c"}));
  EXPECT_EQ(split_at_any("a ", " "), Parts{"a"});
  EXPECT_EQ(split_at_any("  ", " "), Parts{});
}

TEST(Unicode, FindsLineBreaks) {
  EXPECT_EQ(line_breaks_to_spaces("a\nb\rc\fd\u0085e\u2028f\u2029g\th"), "a b c d e f g\th");
  EXPECT_TRUE(has_line_break("a\u2028"));
  EXPECT_FALSE(has_line_break("a\t…"));
}

// What SentencePiece changes, drops or reads as its own symbols unless it is told not to.
const std::vector<std::string> fragments = {
    "the",   "dog", " ",  " ",      "  ",          "\t",       "\0"s,      "\r",   "\u2028",  "▁",
    "▅",     "▂",   "⁇",  "\uFFFD", "\uFEFF",      "\u00a0",   "<s>",      "</s>", "<unk>",   "<0x41>",
    "20 m²", "½",   "，", "ﬁ",      "می\u200cروم", "ශ්\u200dරී", "👩\u200d🚀", "Łódź", "e\u0301", "长江"};

std::string random_text(const Random& random) {
  std::string text;
  for (std::uint64_t left = random.below(12, 0); left > 0; --left)
    text += fragments[random.below(fragments.size(), left)];
  return text;
}

std::vector<std::string> random_texts(int count, std::uint64_t seed) {
  std::vector<std::string> texts;
  for (int i = 0; i < count; ++i) texts.push_back(random_text(Random(seed).fork(i)));
  return texts;
}

std::string chinese_character(int index) {
  const int code = 0x4E00 + index;
  return {static_cast<char>(0xE0 | code >> 12), static_cast<char>(0x80 | (code >> 6 & 0x3F)),
          static_cast<char>(0x80 | (code & 0x3F))};
}

class Vocabularies : public testing::TestWithParam<VocabularyType> {
 protected:
  static Vocabulary learn(const std::vector<std::string>& texts, int size = 8000, int threads = 1) {
    return Vocabulary::learn(std::vector<std::string_view>(texts.begin(), texts.end()), {GetParam(), size},
                             threads);
  }
};

INSTANTIATE_TEST_SUITE_P(OfEachType, Vocabularies,
                         testing::Values(VocabularyType::bpe, VocabularyType::unigram));

TEST_P(Vocabularies, LoseNoCharacterSeenOrUnseen) {
  for (const Vocabulary& vocabulary : {learn(random_texts(300, 1), 400), learn({"a cat"})}) {
    for (const std::string& text : random_texts(2000, 2)) {
      ASSERT_EQ(vocabulary.decode(vocabulary.encode(text)), to_nfc(text));
    }
  }
}

TEST_P(Vocabularies, CutAsSentencePieceDoesWhateverTheyHaveCutBeforeOnAnyThread) {
  const Vocabulary vocabulary = learn(random_texts(300, 1), 400);
  sentencepiece::SentencePieceProcessor library;
  ASSERT_TRUE(library.LoadFromSerializedProto(vocabulary.bytes()).ok());
  const std::vector<std::string> texts = random_texts(1000, 2);
  run_jobs(3, 2 * texts.size(), [&](int /*worker*/, std::size_t job) {
    const std::string text = to_nfc("the " + texts[job % texts.size()] + " dog " + texts[job / 7]);
    if (text.find("▁") < text.size()) return;  // which the library would take for a space
    EXPECT_EQ(vocabulary.encode(text), library.EncodeAsIds(text)) << text;
  });
}

TEST_P(Vocabularies, LetAnyTextSurviveEncodingAndDecoding) {
  const Vocabulary vocabulary = learn(random_texts(300, 1), 400);
  for (int trial = 0; trial < 3000; ++trial) {
    const Random random = Random(3).fork(trial);
    icu::UnicodeString characters;
    for (std::uint64_t left = random.below(20, 0); left > 0; --left) {
      // Up to a random power of two, so that controls and accents are as likely as the higher planes.
      const int code = random.below(2U << random.below(21, 2 * left), 2 * left + 1) % 0x110000;
      if (!U_IS_SURROGATE(code)) characters.append(code);
    }
    std::string text;
    characters.toUTF8String(text);
    ASSERT_EQ(vocabulary.decode(vocabulary.encode(text)), to_nfc(text)) << "trial " << trial;
  }
}

TEST_P(Vocabularies, GiveComposedAndDecomposedAccentsTheSamePieces) {
  const Vocabulary vocabulary = learn({"cafe\u0301", "the\u0301"});
  const std::vector<int> ids = vocabulary.encode("caf\u00e9");
  EXPECT_EQ(vocabulary.encode("cafe\u0301"), ids);
  EXPECT_TRUE(std::ranges::none_of(ids, [&](int id) { return vocabulary.byte(id).has_value(); }));
}

TEST_P(Vocabularies, LearnFromAndEncodeVeryLongLines) {
  std::string line;
  for (int i = 0; i < 70000; ++i) line += static_cast<char>('a' + Random().below(26, i));
  const Vocabulary vocabulary = learn({line}, 400);
  const std::vector<int> ids = vocabulary.encode(line);
  EXPECT_LT(ids.size(), line.size());
  EXPECT_EQ(vocabulary.decode(ids), line);
}

TEST_P(Vocabularies, HaveAsManyPiecesAsATinyTextAllowsAndSaySo) {
  for (const char* text : {"a", " ", "\t", "a a a", "Ein Hund schläft."}) {
    testing::internal::CaptureStderr();
    const Vocabulary vocabulary = learn({text});
    EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(),
                         {std::to_string(vocabulary.size()), "vocabulary.size"}));
    EXPECT_LT(vocabulary.size(), 400);
    EXPECT_EQ(vocabulary.decode(vocabulary.encode("a b")), "a b");
  }
}

TEST_P(Vocabularies, KeepTheirSizeWithMoreCharactersThanPieces) {
  std::vector<std::string> texts;
  for (int i = 0; i < 1000; ++i) texts.push_back("我们" + chinese_character(i) + chinese_character(i + 1));
  for (const int size : {VocabularyOptions::min_size, 261, 300}) {
    const Vocabulary vocabulary = learn(texts, size);
    EXPECT_LE(vocabulary.size(), size);
    for (const std::string& text : texts) ASSERT_EQ(vocabulary.decode(vocabulary.encode(text)), text);
  }
  EXPECT_EQ(learn(texts, 300).encode("我们").size(), 1);
}

TEST_P(Vocabularies, SpellTheCharactersBeyondTheirCoverageInBytes) {
  // The common characters are 98.5% of the text, and each rare one is 0.5%.
  std::vector<std::string> texts(197, "我");
  for (int i = 0; i < 3; ++i) texts.push_back(chinese_character(i));
  const std::vector<std::string_view> sentences(texts.begin(), texts.end());
  for (const auto& [coverage, rare_with_pieces] : {std::pair(0.98, 0), {0.993, 2}, {1.0, 3}}) {
    const Vocabulary vocabulary = Vocabulary::learn(sentences, {.type = GetParam(), .coverage = coverage}, 1);
    const auto has_piece = [&](const std::string& text) { return vocabulary.find(text).has_value(); };
    EXPECT_EQ(std::ranges::count_if(texts, has_piece), 197 + rare_with_pieces) << coverage;
    for (const std::string& text : texts) ASSERT_EQ(vocabulary.decode(vocabulary.encode(text)), text);
  }
}

TEST_P(Vocabularies, DoNotDependOnTheThreads) {
  const std::vector<std::string> texts = random_texts(300, 1);
  EXPECT_EQ(learn(texts, 400, 1).bytes(), learn(texts, 400, 3).bytes());
}

TEST_P(Vocabularies, ComeBackFromTheirBytes) {
  const Vocabulary vocabulary = learn(random_texts(300, 1), 400);
  EXPECT_EQ(Vocabulary(vocabulary.bytes(), "a.spm").encode("the dog 🐕"), vocabulary.encode("the dog 🐕"));
  EXPECT_ERROR(Vocabulary(vocabulary.bytes().substr(0, 1000), "a.spm"), "a.spm", "damaged");
  EXPECT_ERROR(Vocabulary("", "a.spm"), "a.spm", "damaged");
}

TEST_P(Vocabularies, RefuseWhatCannotBeLearned) {
  EXPECT_ERROR(learn({"a cat"}, 100), "vocabulary.size", "100", "260");
  EXPECT_ERROR(learn({"", ""}), "no text");
}

TEST_P(Vocabularies, DecodeAnyIdsToValidText) {
  const Vocabulary vocabulary = learn(random_texts(300, 1), 400);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<int> ids(8);
    for (int i = 0; i < 8; ++i) ids[i] = static_cast<int>(Random(trial).below(vocabulary.size(), i));
    ASSERT_TRUE(is_valid_utf8(vocabulary.decode(ids)));
  }
  std::vector<int> half_an_emoji = vocabulary.encode("dog🐕");
  half_an_emoji.back() = vocabulary.eos_id();
  EXPECT_EQ(vocabulary.decode(half_an_emoji), "dog");
}

TEST_P(Vocabularies, TakeNoImportedSpecialTokenForAByte) {
  const ImportedPieces pieces = {.model = learn(random_texts(300, 1), 400).bytes(),
                                 .pieces = {"<pad>", "</s>", "<unk>", "<0x41>", "<0x42>"},
                                 .eos_id = 1,
                                 .unknown_id = 2,
                                 .special_ids = {3}};
  const Vocabulary vocabulary(pieces, "imported");
  EXPECT_EQ(vocabulary.byte(3), std::nullopt);
  EXPECT_EQ(vocabulary.byte(4), 'B');
}

TEST_P(Vocabularies, TellSearchWhatEachPieceIs) {
  const Vocabulary vocabulary = learn(random_texts(300, 1), 400);
  std::vector<std::string> banned;
  for (const int id : vocabulary.banned_ids()) banned.push_back(vocabulary.piece(id));
  EXPECT_EQ(banned, (std::vector<std::string>{"<unk>", "<s>", "<0x00>", "<0x0A>", "<0x0B>", "<0x0C>",
                                              "<0x0D>", "<0x1C>", "<0x1D>", "<0x1E>"}));
  EXPECT_EQ(vocabulary.piece(vocabulary.bos_id()), "<s>");
  EXPECT_EQ(vocabulary.piece(vocabulary.eos_id()), "</s>");

  const std::vector<int> ids = vocabulary.encode("\tQ");
  ASSERT_EQ(ids.size(), 3);
  EXPECT_TRUE(vocabulary.is_blank(ids[0]));
  EXPECT_TRUE(vocabulary.is_blank(ids[1]));
  EXPECT_FALSE(vocabulary.is_blank(ids[2]));
  EXPECT_EQ(vocabulary.byte(ids[0]), std::nullopt);
  EXPECT_EQ(vocabulary.byte(ids[2]), 'Q');
}

}  // namespace
}  // namespace tolk
