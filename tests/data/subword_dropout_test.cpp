#include "data/subword_dropout.h"

#include <gtest/gtest.h>

#include <set>

namespace tolk {
namespace {

Vocabulary pieces_of_dogs(VocabularyType type) {
  const std::vector<std::string_view> text = {"the dog and the other dogs", "another dog, <s> and <0x41>",
                                              "dogs dig there", "these hands"};
  return Vocabulary::learn(text, {.type = type, .size = 330}, 1);
}

TEST(SubwordDropout, CutsDifferentlyButKeepsTextAndMarks) {
  for (const VocabularyType type :
       {VocabularyType::bpe, VocabularyType::unigram, VocabularyType::wordpiece}) {
    const Vocabulary vocabulary = pieces_of_dogs(type);
    const std::vector<int> ids = vocabulary.marked(vocabulary.encode("the other dogs <s> dig 猫 and hands"));
    const SubwordDropout dropout(vocabulary, 0.5F);
    std::set<std::vector<int>> cuts;
    for (int draw = 0; draw < 200; ++draw) {
      const std::vector<int> cut = dropout(ids, Random(draw));
      EXPECT_EQ(vocabulary.decode(cut), vocabulary.decode(ids));
      EXPECT_EQ(cut.back(), vocabulary.end_id());
      cuts.insert(cut);
    }
    EXPECT_EQ(cuts.size() > 1, type != VocabularyType::wordpiece);
  }
}

TEST(SubwordDropout, SplitsAPieceAtItsRate) {
  const Vocabulary vocabulary = pieces_of_dogs(VocabularyType::bpe);
  const std::vector<int> dog = vocabulary.encode("dog");
  ASSERT_EQ(dog.size(), 1);
  for (const float rate : {0.0F, 0.1F, 0.6F}) {
    const SubwordDropout dropout(vocabulary, rate);
    int splits = 0;
    for (int draw = 0; draw < 4000; ++draw) splits += dropout(dog, Random(draw)) == dog ? 0 : 1;
    EXPECT_NEAR(splits / 4000.0, rate, rate * 0.15);
  }
}

}  // namespace
}  // namespace tolk
