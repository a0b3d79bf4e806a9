#pragma once

#include <filesystem>
#include <functional>

#include "base/error.h"
#include "recipe/recipe.h"
#include "train/ranks.h"

// This folder trains a model from a recipe. Start at train(), which starts or resumes a run and hands it to
// the loop in trainer.h. tasks/ has what is learned, and run/ has the files of a run.
namespace tolk {

struct TrainOptions {
  int threads = 1;
  // Called before each update, with the number made so far. On true, train() checkpoints and returns.
  std::function<bool(int updates)> should_stop;
  const Ranks* ranks = &one_rank;  // every rank calls train(), with the same recipe and folder
  std::function<void(std::string_view json)> on_event;  // gets each line that is added to metrics.jsonl
  // The share of the budget at which train() validates, checkpoints and returns. It needs a lone rank.
  double pause_at = 1;
};

class Diverged : public Error {
 public:
  using Error::Error;
};

struct TrainResult {
  enum class Status { finished, already_finished, stopped, paused };

  Status status = Status::finished;
  int updates = 0;
};

// Starts the run in `folder`, or resumes it. `architectures` are those that the recipe was loaded with.
TrainResult train(const Recipe& recipe, const Architectures& architectures,
                  const std::filesystem::path& folder, const TrainOptions& options = {});

}  // namespace tolk
