#include "train/data/masking.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "nn/encoder_model.h"

namespace tolk {
namespace {

// Every word is a different number, in reading order, and the words of document d run from 1000 d.
class Masking : public testing::Test {
 protected:
  static constexpr int special_tokens = 5;
  static constexpr int max_tokens = 43;

  static Vocabulary numbers() {
    WordPieces words{.pieces = {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}};
    for (int number = 0; number < 5000; ++number) words.pieces.push_back(std::to_string(number));
    return {words, "numbers"};
  }

  static std::vector<Document> documents() {
    std::vector<Document> all(5);
    for (int document = 0; document < 5; ++document) {
      for (int word = 0, sentence = 0; word < 1000; ++sentence) {
        const int end = std::min(1000, word + (sentence == 7 ? 90 : 3 + sentence % 11));
        std::string& text = all[document].emplace_back();
        for (; word < end; ++word) text += fmt::format("{} ", 1000 * document + word);
      }
    }
    return all;
  }

  MaskedBatch epoch(int number) const {
    MaskedBatch batch;
    for (int i = 0; i < corpus.lengths().count(); ++i) corpus.add_example(i, Random(number).fork(i), batch);
    return batch;
  }

  static Tokens unmasked(const MaskedBatch& batch) {
    Tokens text = batch.text;
    for (std::size_t i = 0; i < batch.rows.size(); ++i) text.ids[batch.rows[i]] = batch.words[i];
    return text;
  }

  Vocabulary vocabulary = numbers();
  PretrainingCorpus corpus{documents(), vocabulary, max_tokens};
};

TEST_F(Masking, ChoosesFifteenPercentAndSplitsThemEightyTenTen) {
  double words = 0, chosen = 0, masked = 0, kept = 0;
  for (int number = 0; number < 20; ++number) {
    const MaskedBatch batch = epoch(number);
    words += std::ranges::count_if(unmasked(batch).ids, [](int id) { return id >= special_tokens; });
    for (std::size_t i = 0; i < batch.rows.size(); ++i) {
      const int shown = batch.text.ids[batch.rows[i]];
      ASSERT_GE(batch.words[i], special_tokens);
      ASSERT_TRUE(shown == vocabulary.mask_id() || shown >= special_tokens);
      ++chosen;
      masked += shown == vocabulary.mask_id() ? 1 : 0;
      kept += shown == batch.words[i] ? 1 : 0;
    }
  }
  EXPECT_NEAR(chosen / words, 0.15, 0.003);
  EXPECT_NEAR(masked / chosen, 0.8, 0.015);
  EXPECT_NEAR(kept / chosen, 0.1, 0.01);
  EXPECT_NE(epoch(1).words, epoch(2).words);
  EXPECT_EQ(epoch(1).text.ids, epoch(1).text.ids);
}

TEST_F(Masking, HalfOfTheSecondSegmentsFollowAndAreLabelledSo) {
  double pairs = 0, following = 0;
  for (int number = 0; number < 20; ++number) {
    const MaskedBatch batch = epoch(number);
    const Tokens text = unmasked(batch);
    for (std::size_t pair = 0; pair < batch.pairs.size(); ++pair) {
      const std::span<const int> ids = text[batch.pairs[pair]];
      const auto cut = std::ranges::find(ids, vocabulary.eos_id());
      const int row = text.sentences.begin(batch.pairs[pair]) + static_cast<int>(cut - ids.begin());
      ASSERT_LE(ids.size(), max_tokens);
      ASSERT_EQ(text.segments.at(row), 0);
      ASSERT_EQ(text.segments.at(row + 1), 1);
      const bool follows = batch.order[pair] == EncoderModel::is_next_label;
      ASSERT_EQ(cut[1] == cut[-1] + 1, follows);
      ASSERT_EQ((cut[1] - special_tokens) / 1000 == (cut[-1] - special_tokens) / 1000, follows);
      ++pairs;
      following += follows ? 1 : 0;
    }
  }
  EXPECT_NEAR(following / pairs, 0.5, 0.03);
}

TEST_F(Masking, LosesNoWordOfASentenceThatIsTooLong) {
  std::set<int> seen;
  for (int number = 0; number < 20; ++number) {
    const Tokens text = unmasked(epoch(number));
    seen.insert(text.ids.begin(), text.ids.end());
  }
  EXPECT_EQ(seen.size(), 5000 + 2);
}

}  // namespace
}  // namespace tolk
