#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "nn/model.h"
#include "recipe/data_recipe.h"
#include "recipe/initial_model.h"
#include "recipe/training_recipe.h"
#include "store/model_config.h"
#include "text/vocabulary/vocabulary.h"

// This folder reads a recipe, the YAML file that describes an experiment, into typed settings with all
// defaults filled in. Start at load_recipe(). docs/recipes.md lists the keys.
namespace tolk {

struct VocabularyRecipe {
  VocabularyOptions options;
  bool shared = true;
  std::filesystem::path from;  // the model whose vocabularies are taken in place of learning any
  bool extend = false;         // whether a vocabulary that is taken gains the pieces and tags that it lacks
};

// An experiment, checked as far as it can be without reading its data.
struct Recipe {
  TaskKind task = TaskKind::translate;
  DataRecipe data;
  VocabularyRecipe vocabulary;
  ModelPlan model;
  yaml::Node model_keys;  // the `model` section without `from`, for the config of the trained model
  InitialModel initial_model;
  TrainingRecipe training;
  Decoding decoding;
  std::optional<SplitSentences> split_sentences;  // if empty, the training data decides
  std::optional<int> shortlist;                   // its size, if the model gets one
  bool protect = false;         // whether validation and the test protect placeholders, numbers and the like
  bool cleans_hold_out = true;  // whether validation pairs from data.train must meet its length limits
  bool learns_placeholders = true;  // whether the model may get ModelConfig::reads_placeholders
  yaml::Node keys;  // all keys, defaults included; written out, they give this recipe from any folder
  std::map<std::string, std::string> written;  // the keys that were not left to their defaults
  std::optional<Section> layers;               // the recipe's files and --set, merged
  // The defaults that lie under those. A new translation model has none yet if its recipe leaves the budget
  // or the model's shape to tolk: they wait for the size of the corpus. Every other recipe has an empty
  // mapping.
  std::optional<yaml::Node> corpus_defaults;

  bool trains_new_translation_model() const { return task == TaskKind::translate && initial_model.none(); }
  bool gives_budget() const;
  bool gives_shape() const;
};

// `assignments` are the values of --set.
Recipe load_recipe(const std::filesystem::path& file, const std::vector<std::string>& assignments,
                   const Architectures& architectures);

// The same recipe, with `defaults` for the keys that it does not give.
Recipe with_corpus_defaults(const Recipe& recipe, const yaml::Node& defaults,
                            const Architectures& architectures);

// The recipe's `data` keys with their values, as a cache key: equal text gives equal data from equal files.
std::string data_keys_of(const Recipe& recipe);

}  // namespace tolk
