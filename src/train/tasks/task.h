#pragma once

#include <memory>

#include "recipe/corpus_defaults.h"
#include "train/objective.h"
#include "train/run/run_folder.h"

// This folder has a file for each value of a recipe's `task`. Start here.
namespace tolk {

// A task with its data. It provides the vocabularies, the Objective to train, and the final test.
class Task {
 public:
  virtual ~Task() = default;

  virtual DataHashes hashes() const = 0;

  // Only translation measures it, since only that has corpus defaults.
  virtual CorpusSize corpus_size() const { return {}; }

  // The vocabularies of a new run. `initial` are those of the model that it starts from, if any: the source's
  // is kept, and that of the target too if the model is taken whole. An encoder-only model returns its one
  // vocabulary for both sides.
  virtual Vocabularies vocabularies(const std::optional<Vocabularies>& initial, int threads) = 0;

  // Moves the training and validation data into an Objective, whose model has random weights.
  virtual std::unique_ptr<Objective> take_objective(const Vocabularies& vocabularies, int threads) = 0;

  // Scores a stored model on the test set, if there is one, and writes its output to the folder `out`.
  virtual std::vector<Score> test(const std::filesystem::path& model, const Architectures& architectures,
                                  const std::filesystem::path& out, int threads) const = 0;
};

// Each reads the recipe's data. The recipe must outlive the task and its objective.
std::unique_ptr<Task> translation_task(const Recipe& recipe, int threads);
std::unique_ptr<Task> pretraining_task(const Recipe& recipe);
std::unique_ptr<Task> classification_task(const Recipe& recipe);

}  // namespace tolk
