#pragma once

#include <optional>

#include "recipe/recipe.h"
#include "train/data/corpus_cache.h"

namespace tolk {

CorpusEncoding corpus_encoding(const Recipe& recipe, const Vocabularies& vocabularies, int threads);

// Turns a translation recipe's text into vocabularies and ids. For a large corpus each step's result is
// cached, and the text is read only if one of them is missing.
class TranslationData {
 public:
  // A smaller corpus is prepared in seconds, and is not worth caching.
  static constexpr std::size_t large_bytes = 16 << 20;

  explicit TranslationData(const Recipe& recipe, std::size_t least_cached_bytes = large_bytes);

  const TextSummary& summary() const { return summary_; }

  // See Task::vocabularies().
  Vocabularies vocabularies(const std::optional<Vocabulary>& source, int threads);

  // The last step, which frees the training text and unlocks the cache.
  EncodedCorpus take_ids(const Vocabularies& vocabularies, int threads);

 private:
  TextSummary read_text();
  const PairSpool& text();

  const Recipe& recipe_;
  std::optional<CorpusCache> cache_;
  TextSummary summary_;
  std::optional<PairSpool> text_;
};

}  // namespace tolk
