#pragma once

#include <optional>

#include "data/batches.h"
#include "recipe/recipe.h"
#include "train/data/corpus_cache.h"

namespace tolk {

CorpusEncoding corpus_encoding(const Recipe& recipe, const Vocabularies& vocabularies, int threads);

// How often an epoch has each corpus: its weight, times a factor that lifts the smaller directions.
Mixture balanced_mixture(const DataRecipe& recipe, std::span<const int> corpus_sizes);

// Turns a translation recipe's text into vocabularies and ids. For a large corpus each step's result is
// cached, and the text is read only if one of them is missing.
class TranslationData {
 public:
  // A smaller corpus is prepared in seconds, and is not worth caching.
  static constexpr std::size_t large_bytes = 16 << 20;

  TranslationData(const Recipe& recipe, int threads, std::size_t least_cached_bytes = large_bytes);

  const TextSummary& summary() const { return summary_; }

  // See Task::vocabularies().
  Vocabularies vocabularies(const std::optional<Vocabularies>& initial);

  // The last step, which frees the training text and unlocks the cache.
  EncodedCorpus take_ids(const Vocabularies& vocabularies);

 private:
  TextSummary read_text();
  const PairSpool& text();
  Vocabularies learned_vocabularies(const std::optional<Vocabulary>& source);
  Vocabularies extended(const Vocabularies& vocabularies);

  const Recipe& recipe_;
  int threads_;
  std::optional<CorpusCache> cache_;
  TextSummary summary_;
  std::optional<PairSpool> text_;
};

}  // namespace tolk
