#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compare/request.h"
#include "compare/results.h"
#include "store/model_folder.h"

namespace tolk {

// One model of a system. With --seeds, a system has several.
struct SystemSeed {
  std::filesystem::path folder;  // a run, or a model without one
  std::optional<Recipe> recipe;  // of a run
};

// What to train. Systems that differ only in decoding have the same order, and so share their runs.
struct RunOrder {
  std::string name;
  std::string recipe_file;
  std::vector<std::string> assignments;
  yaml::Node corpus_defaults;  // the same for all its seeds and candidates, whatever --match sets

  RunOrder with(const Combination& values) const;
};

// A system that tolk itself runs, unlike one whose translations are given as a file.
struct ComparedSystem {
  std::string name;
  std::string origin;         // the recipe, run or model, as the user named it
  bool trained_here = false;  // whether the comparison trains it from a recipe
  std::vector<SystemSeed> seeds;
  std::vector<std::string> decoding_assignments;  // they win over the model's own decoding
  bool protect = false;                           // whether it translates with protection
  RunOrder order;                                 // of one that is trained here
  std::vector<std::string> matched;               // the assignments that --match made
  std::optional<TuningOutcome> tuning;

  const std::optional<Recipe>& recipe() const { return seeds.front().recipe; }
};

// A system for each input and each combination of --vary that affects it. Checks every recipe and model. The
// seeds of one that is trained here have no folders yet: see RunPlanner.
std::vector<ComparedSystem> plan_systems(const CompareRequest& request, const Architectures& architectures);

// Loads a seed's model, with the system's decoding keys applied to its config.
StoredModel load_system(const ComparedSystem& system, const SystemSeed& seed,
                        const Architectures& architectures, int threads);

ModelFacts model_facts(const StoredModel& stored, bool protect);

}  // namespace tolk
