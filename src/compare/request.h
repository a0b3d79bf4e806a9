#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "metrics/tokenizer.h"
#include "train/train.h"

namespace tolk {

// What `tolk compare` was asked for. docs/comparing.md explains the options.
struct CompareRequest {
  std::vector<std::string> inputs;       // recipes, runs, models and NAME=RUN,RUN
  std::vector<std::string> assignments;  // --set
  std::vector<std::string> sweeps;       // --vary
  std::vector<std::string> grids;        // --tune
  bool match_parameters = false;
  bool match_seconds = false;
  std::optional<bool> on_valid;
  std::vector<std::string> outside_scores;  // --scores
  int seeds = 1;
  std::vector<std::string> sources;
  std::vector<std::string> references;
  std::vector<std::string> outside_systems;  // --system
  std::optional<std::string> contrastive;
  std::optional<BleuTokenizer> tokenizer;
  std::optional<std::string> protect;  // "auto" or "never"
  ReadOptions read;
  std::filesystem::path out;
  TrainOptions training;  // its number of threads also applies to translating and scoring
};

}  // namespace tolk
