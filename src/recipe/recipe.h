#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "nn/model.h"
#include "recipe/data_recipe.h"
#include "recipe/start.h"
#include "recipe/training_recipe.h"
#include "store/decoding.h"
#include "text/vocabulary.h"

namespace tolk {

struct VocabularyRecipe {
  VocabularyOptions options;
  bool shared = true;
};

// An experiment, checked as far as it can be without reading its data.
struct Recipe {
  TaskKind task = TaskKind::translate;
  DataRecipe data;
  VocabularyRecipe vocabulary;
  ModelPlan model;
  Start start;
  TrainingRecipe training;
  Decoding decoding;
  bool split_sentences = false;
  std::string yaml;  // every key, defaults included; it reads back to this recipe from any folder
};

// `assignments` are the values of --set.
Recipe load_recipe(const std::filesystem::path& file, const std::vector<std::string>& assignments,
                   const Architectures& architectures);

// Its keys under `data`, with their values. Equal ones give equal data from equal files.
std::string data_keys_of(const Recipe& recipe);

}  // namespace tolk
