#pragma once

#include <cstdint>

#include "recipe/recipe.h"

namespace tolk {

struct VocabularySizes {
  int source = 0;
  int target = 0;
};

// Those of the model that a recipe takes its vocabularies from, and else `vocabulary.size`. A small corpus
// may yield fewer pieces than that.
VocabularySizes planned_vocabularies(const Recipe& recipe);

// The size of the model that a recipe would train. An encoder alone is counted without its heads.
struct ModelSize {
  std::int64_t parameters = 0;
  std::int64_t in_word_tables = 0;  // the embeddings and the output layer
  // Of the products with weights in a forward pass, for one token on each side. Training takes three times
  // that.
  std::int64_t operations = 0;
};

ModelSize model_size(const Recipe& recipe, VocabularySizes vocabularies);

}  // namespace tolk
