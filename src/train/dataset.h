#pragma once

#include "data/mixture.h"
#include "formats/pairs.h"
#include "recipe/recipe.h"
#include "store/model_folder.h"

namespace tolk {

// The text of an experiment. `valid` and `test` are empty if it has none.
struct Dataset {
  TextPairs train;
  TextPairs valid;
  TextPairs test;
  Mixture mixture;       // of `train`
  RepeatCounts repeats;  // that `train` had, whether or not they were dropped
};

// Without `with_test` the training set is the same, but the test files are opened only if it depends on them.
Dataset read_dataset(const DataRecipe& recipe, bool with_test);

std::vector<std::string> side_of(const TextPairs& pairs, std::string TextPair::*side);

// Replaces the folder `out` with source.txt, reference.txt, and the model's `answers` under `name`.
void write_test_files(const std::filesystem::path& out, const TextPairs& test, const std::string& name,
                      const std::vector<std::string>& answers);

Vocabulary learn_vocabulary(const TextPairs& pairs, std::string TextPair::*side,
                            const VocabularyOptions& options, int threads);
Vocabularies learn_vocabularies(const TextPairs& pairs, const VocabularyRecipe& recipe, int threads);

}  // namespace tolk
