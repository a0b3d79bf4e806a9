#pragma once

#include "data/pair_spool.h"
#include "recipe/recipe.h"
#include "store/model_folder.h"
#include "train/run/run_folder.h"

// This folder turns a recipe's `data` into training examples. Start here.
namespace tolk {

// A validation or test set: its pairs for each of DataRecipe::directions. A direction may have none.
using PairsByDirection = std::vector<TextPairs>;

TextPairs all_pairs(const PairsByDirection& set);

// The text of an experiment.
struct Dataset {
  PairSpool train;
  PairsByDirection valid;
  PairsByDirection test;
  DuplicateCounts repeats;  // found in `train`, whether or not they were dropped
};

// Reads, has teachers translate on `threads`, holds out and deduplicates. `with_test` never changes the
// training set. If it is false, `test` has no pairs, and the test files are opened only if the training set
// depends on them.
Dataset read_dataset(const DataRecipe& recipe, bool with_test, int threads = 1);

// The files that read_dataset() opens.
std::vector<DataFile> dataset_files(const DataRecipe& recipe, bool with_test);

DataHashes dataset_hashes(const Dataset& data);

std::vector<std::string> side_of(const TextPairs& pairs, std::string TextPair::*side);

// Writes source.txt, reference.txt, and the model's `outputs` under `name`, in the folder `out`.
void write_test_files(const std::filesystem::path& out, const TextPairs& test, const std::string& name,
                      const std::vector<std::string>& outputs);
// Where the test files of one direction go: `out` itself, unless the recipe has several.
std::filesystem::path test_folder(const std::filesystem::path& out, const DataRecipe& recipe, int direction);
void remove_test_files(const std::filesystem::path& out, const DataRecipe& recipe);

Vocabulary learn_vocabulary(const PairSpool& pairs, std::initializer_list<std::string TextPair::*> sides,
                            const VocabularyOptions& options, int threads);
Vocabularies learn_vocabularies(const PairSpool& pairs, const VocabularyRecipe& recipe, int threads);

}  // namespace tolk
