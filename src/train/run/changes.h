#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "recipe/recipe.h"
#include "train/run/run_folder.h"

// Compares a recipe with the one that a stored run was trained with so far.
namespace tolk {

struct RecipeChange {
  std::string key;
  std::string before = "not given";
  std::string now = "not given";

  std::string in_words() const;
  // Whether the run would become another one, which cannot go on from its checkpoints.
  bool forbids_resuming() const;
  // Whether the key is read only while updates are made.
  bool needs_training() const;
};

std::vector<RecipeChange> recipe_changes(const Recipe& before, const Recipe& now);

// Throws an Error if any change forbids_resuming().
void refuse_another_run(std::span<const RecipeChange> changes, const std::filesystem::path& folder);

// Gives `recipe` the defaults with which a stored run began, unless it has no weights yet. Those are its
// corpus defaults, and what its format implies. Runs of formats 1 and 2 train in fp32, with a worker for each
// thread. Those of format 1 validate and test with protection by stand-ins, and on held-out pairs of any
// length.
Recipe with_defaults_of_run(Recipe recipe, const RunFolder& run, const Architectures& architectures);

// The recipe with which a started run was last trained.
Recipe load_recipe_so_far(const RunFolder& run, const Architectures& architectures);

}  // namespace tolk
