#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/random.h"
#include "data/documents.h"
#include "text/vocabulary/vocabulary.h"
#include "tolk/tokens.h"

// The examples on which BERT is pretrained (Devlin et al. 2019, section 3.1).
namespace tolk {

inline constexpr float masked_share = 0.15F;

struct MaskedBatch {
  Tokens text;             // with the chosen words masked, swapped or kept
  std::vector<int> rows;   // of the chosen words
  std::vector<int> words;  // their original ids, which are the labels
  std::vector<int> pairs;  // the texts that have two segments
  std::vector<int> order;  // for each of those, its next-sentence label
};

// Documents as ids, cut into chunks: runs of whole sentences that fit into one example.
class PretrainingCorpus {
 public:
  // `max_tokens` includes [CLS] and [SEP]. A sentence that fills more than half of that is split.
  PretrainingCorpus(std::span<const Document> documents, Vocabulary vocabulary, int max_tokens);

  // Each chunk's length as an example. An example with a random second segment may differ from it.
  const Sentences& lengths() const { return lengths_; }

  // How often each id occurs.
  std::vector<double> counts() const;

  // Adds an example made from a chunk. Where it is split, whether its second segment is swapped for one
  // from elsewhere, and which words are chosen all follow from `random`.
  void add_example(int chunk, Random random, MaskedBatch& batch) const;

 private:
  struct SentenceRange {
    int first = 0;
    int end = 0;
  };

  void add_sentence(std::span<const int> ids, int document);
  SentenceRange longest_range(int first, int room) const;
  std::span<const int> ids_of(SentenceRange range) const;
  std::optional<int> random_next_sentence(SentenceRange chunk, int room, Random random) const;
  void mask_last(Random random, MaskedBatch& batch) const;

  Vocabulary vocabulary_;
  int room_;  // the most pieces in an example, without its special tokens
  std::vector<int> ordinary_ids_;
  Tokens sentences_;
  std::vector<int> document_of_;  // for each sentence
  std::vector<SentenceRange> chunks_;
  Sentences lengths_;
};

}  // namespace tolk
