#include "train/data/masking.h"

#include "base/progress.h"
#include "encode/encoder_input.h"
#include "nn/encoder_model.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr int special_tokens_of_pair = 3;  // [CLS], and [SEP] twice

}  // namespace

PretrainingCorpus::PretrainingCorpus(std::span<const Document> documents, Vocabulary vocabulary,
                                     int max_tokens)
    : vocabulary_(std::move(vocabulary)), room_(max_tokens - special_tokens_of_pair) {
  const Heartbeat heartbeat("Encoding");
  for (int id = 0; id < vocabulary_.size(); ++id) {
    if (!vocabulary_.is_special(id)) ordinary_ids_.push_back(id);
  }
  for (int document = 0; document < std::ssize(documents); ++document) {
    for (const std::string& sentence : documents[document])
      add_sentence(vocabulary_.encode(to_nfc(sentence)), document);
  }
  for (int first = 0; first < sentences_.sentences.count(); first = chunks_.back().end) {
    chunks_.push_back(longest_range(first, room_));
    lengths_.add(static_cast<int>(ids_of(chunks_.back()).size()) + special_tokens_of_pair);
  }
}

// Splits a long sentence into equal parts, of which any two fit into an example.
void PretrainingCorpus::add_sentence(std::span<const int> ids, int document) {
  const std::size_t longest = room_ / 2;
  for (std::size_t parts = (ids.size() + longest - 1) / longest; parts > 0; --parts) {
    const std::size_t size = ids.size() / parts;
    sentences_.add(ids.first(size));
    document_of_.push_back(document);
    ids = ids.subspan(size);
  }
}

PretrainingCorpus::SentenceRange PretrainingCorpus::longest_range(int first, int room) const {
  const Sentences& sentences = sentences_.sentences;
  int end = first;
  while (end < sentences.count() && document_of_[end] == document_of_[first] &&
         sentences.end(end) - sentences.begin(first) <= room) {
    ++end;
  }
  return {first, end};
}

std::span<const int> PretrainingCorpus::ids_of(SentenceRange range) const {
  const int begin = sentences_.sentences.begin(range.first);
  return std::span(sentences_.ids).subspan(begin, sentences_.sentences.begin(range.end) - begin);
}

std::vector<double> PretrainingCorpus::counts() const {
  std::vector<double> counts(vocabulary_.size());
  for (const int id : sentences_.ids) ++counts[id];
  return counts;
}

// Draws the first sentence of a false second segment, from another document or from elsewhere in the only
// one. Like a true one, it fits in `room` and does not begin a document, so only its content gives it away.
std::optional<int> PretrainingCorpus::random_next_sentence(SentenceRange chunk, int room,
                                                           Random random) const {
  constexpr int tries = 100;
  const bool one_document = document_of_.front() == document_of_.back();
  for (int attempt = 0; attempt < tries; ++attempt) {
    const auto sentence = static_cast<int>(random.below(document_of_.size(), attempt));
    const bool elsewhere = one_document ? sentence < chunk.first || sentence > chunk.end
                                        : document_of_[sentence] != document_of_[chunk.first];
    const bool has_predecessor = sentence > 0 && document_of_[sentence - 1] == document_of_[sentence];
    if (elsewhere && has_predecessor && sentences_.sentences.length(sentence) <= room) return sentence;
  }
  return std::nullopt;
}

void PretrainingCorpus::add_example(int chunk, Random random, MaskedBatch& batch) const {
  const SentenceRange range = chunks_[chunk];
  if (range.end - range.first == 1) {
    add_input(batch.text, join_segments(vocabulary_, ids_of(range)));
  } else {
    const int cut = range.first + 1 + static_cast<int>(random.below(range.end - range.first - 1, 0));
    const std::span<const int> first = ids_of({range.first, cut});
    const int room = room_ - static_cast<int>(first.size());
    const int second =
        random.below(2, 1) == 0 ? cut : random_next_sentence(range, room, random.fork(2)).value_or(cut);
    batch.pairs.push_back(batch.text.sentences.count());
    batch.order.push_back(second == cut ? EncoderModel::is_next_label : 1 - EncoderModel::is_next_label);
    add_input(batch.text, join_segments(vocabulary_, first, ids_of(longest_range(second, room))));
  }
  mask_last(random.fork(3), batch);
}

// Chooses 15% of the words of the last text. Of those, 80% become [MASK], 10% a random word, and 10% stay.
void PretrainingCorpus::mask_last(Random random, MaskedBatch& batch) const {
  const Sentences& texts = batch.text.sentences;
  std::vector<int>& ids = batch.text.ids;
  std::vector<int> rows;
  for (int row = texts.begin(texts.count() - 1); row < texts.rows(); ++row) {
    if (!vocabulary_.is_special(ids[row])) rows.push_back(row);
  }
  random.fork(0).shuffle(rows);
  rows.resize(static_cast<std::size_t>(masked_share * rows.size() + random.uniform(1)));  // rounded at random

  const Random draws = random.fork(2);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    int& id = ids[rows[i]];
    batch.rows.push_back(rows[i]);
    batch.words.push_back(id);
    const float draw = draws.uniform(2 * i);
    if (draw < 0.8F) {
      id = vocabulary_.mask_id().value();
    } else if (draw < 0.9F) {
      id = ordinary_ids_[draws.below(ordinary_ids_.size(), 2 * i + 1)];
    }
  }
}

}  // namespace tolk
