#pragma once

#include <cstddef>

#include "recipe/recipe.h"

// The defaults that depend on the size of the corpus. docs/little-data.md has the measurements behind them.
namespace tolk {

// Of a training set, before it has a vocabulary.
struct CorpusSize {
  std::size_t pairs = 0;
  std::size_t target_bytes = 0;
  std::size_t alphabet = 0;  // the distinct characters of both sides
};

// Whether a recipe that gives no shape may get a wider model. The systems of a comparison do not, so that
// they differ only in what their recipes say.
enum class DefaultShape { by_corpus, fixed };

// Keys and values for with_corpus_defaults(). A recipe's own budget is taken into account.
yaml::Node choose_corpus_defaults(const Recipe& recipe, const CorpusSize& corpus,
                                  DefaultShape shape = DefaultShape::by_corpus);

// Logs those of the recipe's corpus defaults that are in effect, or why a new model has none.
void log_corpus_defaults(const Recipe& recipe, const CorpusSize& corpus);

}  // namespace tolk
