#include <sentencepiece_trainer.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/jobs.h"
#include "base/log.h"
#include "base/progress.h"
#include "text/characters.h"
#include "text/unicode.h"
#include "text/vocabulary/pieces.h"

namespace tolk {
namespace {

// SentencePiece skips lines of more than 4192 bytes, so longer ones are handed over in parts.
constexpr std::size_t max_part_bytes = 4000;
constexpr int code_points = 0x110000;
constexpr std::string_view new_vocabulary = "the new vocabulary";

std::vector<std::string> prepared_sentences(std::span<const std::string_view> sentences,
                                            const std::function<std::string(std::string_view)>& prepare,
                                            int threads) {
  std::vector<std::string> sample(sentences.size());
  run_shares(threads, [&](int worker) {
    for (std::size_t i = worker; i < sentences.size(); i += threads) sample[i] = prepare(sentences[i]);
  });
  return sample;
}

// The characters that get a piece: the most frequent ones, until they make up `coverage` of the text. They
// take at most three quarters of `room`, so that a script with thousands of characters gets longer pieces
// too. `others` tells what becomes of the rest.
std::vector<int> choose_alphabet(const std::vector<std::string>& sentences, int room, double coverage,
                                 const std::function<int(int code)>& pieces_needed, std::string_view others) {
  std::unordered_map<int, std::int64_t> counts;
  for (const std::string& sentence : sentences) {
    for_each_character(sentence, [&](int code, std::string_view character) {
      if (may_be_in_piece(code, character)) ++counts[code];
    });
  }
  std::vector<std::pair<std::int64_t, int>> ranked;
  ranked.reserve(counts.size());
  std::int64_t total = 0;
  for (const auto& [code, count] : counts) {
    ranked.emplace_back(-count, code);
    total += count;
  }
  std::ranges::sort(ranked);

  std::vector<int> alphabet;
  int left = room * 3 / 4;
  std::int64_t covered = 0;
  for (const auto& [minus_count, code] : ranked) {
    if (static_cast<double>(covered) >= coverage * static_cast<double>(total)) break;
    left -= pieces_needed(code);
    if (left < 0) break;
    alphabet.push_back(code);
    covered -= minus_count;
  }
  if (alphabet.size() < ranked.size()) {
    log::info("vocabulary: the {} rarest of {} characters are {}; {}", ranked.size() - alphabet.size(),
              ranked.size(), others,
              left < 0 ? "vocabulary.size sets the room" : "vocabulary.coverage sets how many");
  }
  return alphabet;
}

// The sentences as SentencePiece should see them: in short parts, and with a tab, which it keeps out of
// every piece, for each character outside the alphabet.
class TrainingText : public sentencepiece::SentenceIterator {
 public:
  TrainingText(std::vector<std::string> sentences, const std::vector<int>& alphabet) {
    std::vector<bool> allowed(code_points);
    allowed[' '] = true;
    for (const int code : alphabet) allowed[code] = true;
    for (std::string& sentence : sentences) add(std::exchange(sentence, {}), allowed);
  }

  bool done() const override { return next_ == parts_.size(); }
  void Next() override { ++next_; }
  const std::string& value() const override { return parts_[next_]; }
  sentencepiece::util::Status status() const override { return {}; }

 private:
  void add(std::string_view sentence, const std::vector<bool>& allowed) {
    parts_.emplace_back();
    for_each_character(sentence, [&](int code, std::string_view character) {
      if (parts_.back().size() >= max_part_bytes) parts_.emplace_back();
      parts_.back() += code >= 0 && allowed[code] ? character : "\t";
    });
    if (parts_.back().empty()) parts_.pop_back();
  }

  std::vector<std::string> parts_;
  std::size_t next_ = 0;
};

// Returns the bytes of a SentencePiece model.
std::string run_sentencepiece(TrainingText text, const VocabularyOptions& options) {
  if (text.done()) throw Error("there is no text to learn a vocabulary from. Check the files of data.train");
  const std::unordered_map<std::string, std::string> settings = {
      {"model_type", options.type == VocabularyType::unigram ? "unigram" : "bpe"},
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
  std::string bytes;
  if (const auto status = sentencepiece::SentencePieceTrainer::Train(settings, &text, &bytes); !status.ok()) {
    throw Error("SentencePiece cannot learn a vocabulary of {} pieces: {}", options.size, status.ToString());
  }
  return bytes;
}

Vocabulary learn_own_pieces(std::span<const std::string_view> sentences, const VocabularyOptions& options,
                            int threads) {
  std::vector<std::string> sample = prepared_sentences(sentences, to_nfc, threads);
  const std::vector<int> alphabet = choose_alphabet(
      sample, options.size - VocabularyOptions::min_size, options.coverage, [](int) { return 1; },
      "spelled in bytes");
  return {run_sentencepiece({std::move(sample), alphabet}, options), new_vocabulary};
}

// What BPE merged, in its order and in BERT's spelling: "▁dog" is "dog", and "gy" is "##gy".
std::vector<std::string> merged_wordpieces(const Vocabulary& merged) {
  std::vector<std::string> pieces;
  for (int id = 0; id < merged.size(); ++id) {
    const std::string& piece = merged.piece(id);
    if (merged.is_special(id) || merged.byte(id)) continue;
    const std::string text = piece.substr(merged.starts_word(id) ? space_symbol.size() : 0);
    if (icu::UnicodeString::fromUTF8(text).countChar32() < 2) continue;
    pieces.push_back(merged.starts_word(id) ? text : "##" + text);
  }
  return pieces;
}

Vocabulary learn_wordpieces(std::span<const std::string_view> sentences, const VocabularyOptions& options,
                            int threads) {
  WordPieces learned = {.lowercase = options.lowercase, .strip_accents = options.lowercase};
  std::vector<std::string> sample = prepared_sentences(
      sentences, [&](std::string_view text) { return bert_words(text, learned); }, threads);
  const auto inside_words = [&](int code) { return !is_word_by_itself(code, learned); };
  const std::vector<int> alphabet = choose_alphabet(
      sample, options.size, options.coverage, [&](int code) { return inside_words(code) ? 2 : 1; },
      "unknown");

  learned.pieces = {learned.padding, learned.unknown, learned.start, learned.end, learned.mask};
  for (const int code : alphabet) {
    std::string character;
    learned.pieces.push_back(icu::UnicodeString(code).toUTF8String(character));
    if (inside_words(code)) learned.pieces.push_back("##" + character);
  }
  // BPE's bytes and single characters are of no use here, so it gets room for them on top. Merges that do not
  // fit in the end are dropped.
  const int room = options.size + VocabularyOptions::min_size + static_cast<int>(alphabet.size());
  const Vocabulary merged(run_sentencepiece({std::move(sample), alphabet}, {.size = room}), new_vocabulary);
  for (std::string& piece : merged_wordpieces(merged)) {
    if (std::ssize(learned.pieces) < options.size) learned.pieces.push_back(std::move(piece));
  }
  return {std::move(learned), new_vocabulary};
}

}  // namespace

bool may_be_in_piece(int code, std::string_view character) {
  return code > ' ' && character != space_symbol && character != space_symbol_stand_in &&
         !has_line_break(character);
}

std::vector<std::string> learn_merges(std::vector<std::string> sentences, int count) {
  const std::vector<int> alphabet = choose_alphabet(
      sentences, code_points, 1, [](int) { return 0; }, "");
  const int size = VocabularyOptions::min_size + static_cast<int>(alphabet.size()) + count;
  const Vocabulary merged(run_sentencepiece({std::move(sentences), alphabet}, {.size = size}),
                          new_vocabulary);
  std::vector<std::string> pieces;
  for (int id = 0; id < merged.size(); ++id) {
    const bool is_merge = icu::UnicodeString::fromUTF8(merged.piece(id)).countChar32() > 1;
    if (is_merge && !merged.is_special(id) && !merged.byte(id)) pieces.push_back(merged.piece(id));
  }
  return pieces;
}

Vocabulary Vocabulary::learn(std::span<const std::string_view> sentences, const VocabularyOptions& options,
                             int threads) {
  if (options.size < VocabularyOptions::min_size) {
    throw Error("vocabulary.size is {}, but bytes and special tokens alone take {} pieces. Raise it",
                options.size, VocabularyOptions::min_size);
  }
  const Heartbeat heartbeat(fmt::format("Learning a vocabulary from {} sentences", sentences.size()));
  Vocabulary vocabulary = options.type == VocabularyType::wordpiece
                              ? learn_wordpieces(sentences, options, threads)
                              : learn_own_pieces(sentences, options, threads);
  if (vocabulary.size() < options.size) {
    log::info("vocabulary: the text allows only {} pieces, not the {} of vocabulary.size", vocabulary.size(),
              options.size);
  }
  return vocabulary;
}

}  // namespace tolk
