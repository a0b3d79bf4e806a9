#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/progress.h"
#include "train/gradients.h"
#include "train/optimizer.h"
#include "train/run/checkpoints.h"
#include "train/run/reporter.h"
#include "train/run/run_folder.h"

namespace tolk {

// Asked before each update, with the number made so far.
using StopRequest = std::function<bool(int updates)>;

// The training loop, for any Objective. Each update takes a batch, gets its Gradients, and steps the
// Optimizer at the rate of schedule.h.
class Trainer {
 public:
  // Resumes from the run's newest checkpoint, if it has one. Writes nothing yet. All ranks start from the
  // first one's weights.
  Trainer(Objective& objective, const TrainingRecipe& recipe, const RunFolder& folder, int threads,
          const Ranks& ranks = one_rank);

  const TrainingState& state() const { return state_; }
  bool out_of_patience() const;  // whether early stopping has ended the run
  bool done() const { return done_under(recipe_); }
  bool done_under(const TrainingRecipe& recipe) const;

  double spent() const;  // the share of the budget

  // Trains until done(), asked to stop, or at TrainOptions::pause_at. It always ends with a checkpoint.
  void run(Reporter& reporter, const StopRequest& should_stop, double pause_at = 1);

  // For a run that has lost its best weights: saves the present ones in their place.
  void replace_best(Reporter& reporter);

  // run() for every rank but the first: it computes updates, and writes nothing.
  void run_as_other_rank(const StopRequest& should_stop);

 private:
  struct Step {
    double rate = 0;
    double gradient_norm = 0;
  };

  bool should_continue(const StopRequest& should_stop) const;
  void log_start() const;
  void log_duration() const;
  const Batch& next_batch();
  Step update();
  void skip_update();
  [[noreturn]] void fail_as_diverged() const;
  void after_update(const Step& step, Reporter& reporter);
  std::optional<Validation> validate_initial_model(Reporter& reporter);
  void log_improvement(const Validation& before) const;
  void run_validation(Reporter& reporter);
  void save_checkpoint(Reporter& reporter);

  Objective& objective_;
  const TrainingRecipe& recipe_;
  const RunFolder& folder_;
  const Ranks& ranks_;
  Gradients gradients_;
  Optimizer optimizer_;
  Checkpoints checkpoints_;
  TrainingState state_;
  std::vector<Batch> batches_;  // of the present epoch
};

}  // namespace tolk
