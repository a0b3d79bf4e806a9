#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "formats/pairs.h"

namespace tolk {

// For each corpus, whether it is meant. An empty list means all.
using CorpusChoice = std::vector<bool>;

// The text pairs of several corpora, for reading in order any number of times. All but the last few megabytes
// are kept in a temporary file, so they may be larger than memory.
class PairSpool {
 public:
  PairSpool() = default;
  explicit PairSpool(const TextPairs& corpus);

  // What is added from now on belongs to a new corpus.
  void start_corpus();
  void add(const TextPair& pair);

  // Both pass over the corpora that are not `chosen`. erase_if() returns how many pairs were erased.
  void for_each(const std::function<void(const TextPair&)>& visit, const CorpusChoice& chosen = {}) const;
  std::size_t erase_if(const std::function<bool(const TextPair&)>& should_erase,
                       const CorpusChoice& chosen = {});

  std::size_t size() const;
  const std::vector<std::size_t>& corpus_sizes() const { return corpus_sizes_; }
  // The size of all pairs that were added, erased ones included.
  std::size_t bytes() const { return file_bytes_ + last_block_.size(); }

  TextPairs in_memory() const;

 private:
  void for_each_indexed(const std::function<void(std::size_t index, const TextPair&)>& visit,
                        const CorpusChoice& chosen) const;
  std::size_t corpus_of(std::size_t index) const;

  std::optional<File> file_;
  std::size_t file_bytes_ = 0;
  std::string last_block_;
  std::vector<bool> erased_;                // by index, which counts erased pairs too
  std::vector<std::size_t> corpus_starts_;  // the index of each corpus's first pair
  std::vector<std::size_t> corpus_sizes_;
};

}  // namespace tolk
