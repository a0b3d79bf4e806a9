#pragma once

#include "recipe/data_recipe.h"

namespace tolk {

// Reads `languages`, of the `data` section and of each of its corpora, and the keys that follow from them:
// `prefix` and `temperature`. The corpora must be in `data` already.
void read_directions(Section keys, const ModelConfig& inherited, DataRecipe& data);

// Such as "en-de", or "pt_BR-en". It is safe in a file's name.
std::string direction_name(const Languages& direction);

}  // namespace tolk
