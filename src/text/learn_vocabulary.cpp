#include <sentencepiece_trainer.h>

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/random.h"
#include "base/threads.h"
#include "text/characters.h"
#include "text/space_mark.h"
#include "text/unicode.h"
#include "text/vocabulary.h"

namespace tolk {
namespace {

// More sentences cost memory and time, and hardly change the pieces.
constexpr std::size_t max_sampled_sentences = 1'000'000;
// SentencePiece skips lines of more than 4192 bytes, so longer ones are handed over in parts.
constexpr std::size_t max_part_bytes = 4000;
constexpr int code_points = 0x110000;

std::vector<std::string> composed_sample(std::span<const std::string_view> sentences, int threads) {
  std::vector<std::string_view> chosen(sentences.begin(), sentences.end());
  if (chosen.size() > max_sampled_sentences) {
    log::info("vocabulary: learning from {} of {} sentences", max_sampled_sentences, chosen.size());
    Random().shuffle(chosen);
    chosen.resize(max_sampled_sentences);
  }
  std::vector<std::string> sample(chosen.size());
  run_workers(threads, [&](int worker) {
    for (std::size_t i = worker; i < chosen.size(); i += threads) sample[i] = to_nfc(chosen[i]);
  });
  return sample;
}

bool may_be_in_piece(int code, std::string_view character) {
  return code > ' ' && character != space_mark && character != space_mark_stand_in &&
         !has_line_break(character);
}

// Marks the characters that get a piece: the space and the most frequent others. They take at most three
// quarters of the room, so that a script with thousands of characters gets longer pieces too.
std::vector<bool> choose_alphabet(const std::vector<std::string>& sentences, int size) {
  std::unordered_map<int, std::int64_t> counts;
  for (const std::string& sentence : sentences) {
    for_each_character(sentence, [&](int code, std::string_view character) {
      if (may_be_in_piece(code, character)) ++counts[code];
    });
  }
  std::vector<std::pair<std::int64_t, int>> ranked;
  ranked.reserve(counts.size());
  for (const auto& [code, count] : counts) ranked.emplace_back(-count, code);
  std::ranges::sort(ranked);

  const std::size_t room = static_cast<std::size_t>(size - VocabularyOptions::min_size) * 3 / 4;
  if (ranked.size() > room) {
    log::info(
        "vocabulary: the {} rarest of {} characters are spelled in bytes; vocabulary.size sets the room",
        ranked.size() - room, ranked.size());
    ranked.resize(room);
  }
  std::vector<bool> alphabet(code_points);
  alphabet[' '] = true;
  for (const auto& entry : ranked) alphabet[entry.second] = true;
  return alphabet;
}

// The sentences as SentencePiece should see them: in short parts, and with a tab, which it keeps out of
// every piece, for each character outside the alphabet.
class TrainingText : public sentencepiece::SentenceIterator {
 public:
  TrainingText(std::vector<std::string> sentences, const std::vector<bool>& alphabet) {
    for (std::string& sentence : sentences) add(std::exchange(sentence, {}), alphabet);
  }

  bool done() const override { return next_ == parts_.size(); }
  void Next() override { ++next_; }
  const std::string& value() const override { return parts_[next_]; }
  sentencepiece::util::Status status() const override { return {}; }

 private:
  void add(std::string_view sentence, const std::vector<bool>& alphabet) {
    std::string part;
    for_each_character(sentence, [&](int code, std::string_view character) {
      if (part.size() >= max_part_bytes) parts_.push_back(std::exchange(part, {}));
      part += code >= 0 && alphabet[code] ? character : "\t";
    });
    if (!part.empty()) parts_.push_back(std::move(part));
  }

  std::vector<std::string> parts_;
  std::size_t next_ = 0;
};

std::unordered_map<std::string, std::string> trainer_settings(const VocabularyOptions& options) {
  return {
      {"model_type", options.type == VocabularyType::bpe ? "bpe" : "unigram"},
      {"vocab_size", std::to_string(options.size)},
      {"hard_vocab_limit", "false"},
      // These four keep the text as it is.
      {"normalization_rule_name", "identity"},
      {"remove_extra_whitespaces", "false"},
      {"byte_fallback", "true"},
      {"character_coverage", "1"},
      // Unigram pieces would change with the number of threads, and BPE merges on one anyway.
      {"num_threads", "1"},
      {"minloglevel", "2"},
  };
}

}  // namespace

Vocabulary Vocabulary::learn(std::span<const std::string_view> sentences, const VocabularyOptions& options,
                             int threads) {
  if (options.size < VocabularyOptions::min_size) {
    throw Error("vocabulary.size is {}, but bytes and marks alone take {} pieces. Raise it", options.size,
                VocabularyOptions::min_size);
  }
  std::vector<std::string> sample = composed_sample(sentences, threads);
  const std::vector<bool> alphabet = choose_alphabet(sample, options.size);
  TrainingText text(std::move(sample), alphabet);
  if (text.done()) throw Error("there is no text to learn a vocabulary from. Check the files of data.train");

  std::string bytes;
  if (const auto status =
          sentencepiece::SentencePieceTrainer::Train(trainer_settings(options), &text, &bytes);
      !status.ok()) {
    throw Error("SentencePiece cannot learn a vocabulary of {} pieces: {}", options.size, status.ToString());
  }
  Vocabulary vocabulary(std::move(bytes), "the new vocabulary");
  if (vocabulary.size() < options.size) {
    log::info("vocabulary: the text allows only {} pieces, not the {} of vocabulary.size", vocabulary.size(),
              options.size);
  }
  return vocabulary;
}

}  // namespace tolk
