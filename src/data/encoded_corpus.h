#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/files.h"
#include "tolk/tokens.h"

namespace tolk {

// Training pairs as ids, marked as in EncodedPairs. Their bytes are 32-bit numbers: each pair's source and
// target; each pair's two lengths; each corpus's count of pairs; the count of corpora.
class EncodedCorpus {
 public:
  explicit EncodedCorpus(std::string bytes);
  // Only the lengths are held in memory. A file that cannot be right is an Error.
  explicit EncodedCorpus(const File& file);

  const Sentences& sources() const { return sources_; }
  const Sentences& targets() const { return targets_; }
  const std::vector<int>& corpus_sizes() const { return corpus_sizes_; }

  struct Pair {
    std::vector<int> source;
    std::vector<int> target;
  };
  Pair operator[](int pair) const;

 private:
  void read_lengths();
  std::string_view bytes() const { return mapped_ ? mapped_->bytes() : held_; }
  std::vector<int> numbers(std::int64_t first, std::int64_t count) const;

  std::string name_;
  std::string held_;
  std::unique_ptr<MappedFile> mapped_;
  Sentences sources_;
  Sentences targets_;
  std::vector<int> corpus_sizes_;
};

}  // namespace tolk
