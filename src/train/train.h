#pragma once

#include <filesystem>
#include <functional>

#include "recipe/recipe.h"
#include "train/ranks.h"

namespace tolk {

struct TrainOptions {
  int threads = 1;
  // Asked before each update, with the number made so far. On true, a checkpoint is written and train()
  // returns.
  std::function<bool(int updates)> should_stop;
  const Ranks* ranks = &one_rank;  // each calls train(), with the same recipe and folder
};

struct TrainResult {
  enum class Status { finished, already_finished, stopped };

  Status status = Status::finished;
  int updates = 0;
};

// Starts the run in `folder`, or resumes it. `architectures` are those that the recipe was loaded with.
TrainResult train(const Recipe& recipe, const Architectures& architectures,
                  const std::filesystem::path& folder, const TrainOptions& options = {});

}  // namespace tolk
