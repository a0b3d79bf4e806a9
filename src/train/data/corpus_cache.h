#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "data/corpus.h"
#include "data/encode_corpus.h"
#include "recipe/corpus_defaults.h"
#include "store/vocabulary_files.h"
#include "train/run/run_folder.h"

namespace tolk {

// What training needs of a recipe's text, besides the training pairs themselves.
struct TextSummary {
  std::string stamp;  // stamp_of() the files, taken before they were read
  DataHashes hashes;
  std::vector<std::size_t> corpus_sizes;
  CorpusSize size;               // of them all
  std::vector<TextPairs> valid;  // both by direction
  std::vector<TextPairs> test;
  std::vector<std::string> notes;  // the log lines from reading them, which a cache hit repeats
};

// A fingerprint of the sizes and times of the files, which are downloaded if need be. Any change to a file
// changes it. Returns nothing if one is missing or is not a regular file.
std::optional<std::string> stamp_of(const std::vector<DataFile>& files);

// A cache folder for one recipe's text: its summary, vocabularies and ids. It is locked while this object
// lives, so other processes wait and then reuse the results. A missing or damaged entry is made again.
class CorpusCache {
 public:
  // The cache folder for these settings, whether or not it exists.
  static std::filesystem::path folder_for(const std::string& settings);
  // Warns and gives none if the folder cannot be written.
  static std::optional<CorpusCache> open(const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }

  std::optional<TextSummary> summary() const;
  // Also removes the vocabularies and ids if they were made from other text.
  void save(const TextSummary& summary) const;

  // Both call their function only on a cache miss. The key, `settings`, must cover all that shapes the
  // result.
  Vocabularies vocabularies(const std::string& settings, const std::function<Vocabularies()>& learn) const;
  // On a hit, this repeats the log lines of `encode`.
  EncodedCorpus ids(const std::string& settings, const std::function<void(const ByteSink&)>& encode) const;

 private:
  explicit CorpusCache(std::filesystem::path folder);

  std::filesystem::path folder_;
  File lock_;
};

}  // namespace tolk
