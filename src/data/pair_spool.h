#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "formats/pairs.h"

namespace tolk {

// The pairs of several corpora, to be gone through in order, as often as need be. All but the last few
// megabytes wait in a temporary file, so they may be more than memory holds.
class PairSpool {
 public:
  PairSpool() = default;
  explicit PairSpool(const TextPairs& corpus);

  // What is added from now on belongs to a new corpus.
  void start_corpus();
  void add(const TextPair& pair);

  void for_each(const std::function<void(const TextPair&)>& visit) const;
  // Returns how many went.
  std::size_t erase_if(const std::function<bool(const TextPair&)>& goes);

  std::size_t size() const;
  const std::vector<std::size_t>& corpus_sizes() const { return corpus_sizes_; }
  // Of all that was added.
  std::size_t bytes() const { return file_bytes_ + last_block_.size(); }

  TextPairs in_memory() const;

 private:
  void for_each_place(const std::function<void(std::size_t place, const TextPair&)>& visit) const;

  std::optional<File> file_;
  std::size_t file_bytes_ = 0;
  std::string last_block_;
  std::vector<bool> erased_;                // by place, which counts all that was added
  std::vector<std::size_t> corpus_starts_;  // places
  std::vector<std::size_t> corpus_sizes_;
};

}  // namespace tolk
