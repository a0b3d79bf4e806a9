#pragma once

#include <span>

#include "recipe/data_recipe.h"

namespace tolk {

inline constexpr std::size_t opening_pairs = 1000;

// Looks for training corpora whose text cannot be in the languages that the recipe says, as when a table's
// columns are the other way round. `openings` has each corpus's first pairs. The same pairs under two
// directions are an Error, and a side in another script gets a warning.
void check_corpus_languages(const DataRecipe& recipe, std::span<const TextPairs> openings);

}  // namespace tolk
