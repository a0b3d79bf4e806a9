#pragma once

#include <string>
#include <vector>

#include "recipe/data_recipe.h"
#include "store/vocabulary_files.h"

// What tells a model its corpora apart: a tag for each target language (Johnson et al. 2017), and one for
// back-translated sources (Caswell et al. 2019).
namespace tolk {

inline constexpr std::string_view back_translation_tag = "<BT>";

// The tags that the recipe needs and the source's vocabulary lacks.
std::vector<std::string> missing_tags(const DataRecipe& recipe, const Vocabulary& source);

// For each of the recipe's directions, how a model with this vocabulary is asked for it.
std::vector<LanguageTask> language_tasks(const DataRecipe& recipe, const Vocabulary& source);

// For each training corpus, the source's vocabulary with that corpus's prefix and tag.
std::vector<Vocabulary> corpus_sources(const DataRecipe& recipe, const Vocabulary& source);

}  // namespace tolk
