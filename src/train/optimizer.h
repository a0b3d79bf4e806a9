#pragma once

#include <optional>
#include <span>
#include <vector>

#include "recipe/training_recipe.h"
#include "train/blocks.h"
#include "train/muon.h"
#include "train/run/checkpoints.h"

namespace tolk {

// AdamW, or Muon for linear layers and AdamW for the rest, with gradient clipping. It also keeps a moving
// average of the weights.
class Optimizer {
 public:
  Optimizer(Parameters& parameters, const OptimizerRecipe& recipe, int threads);

  // Changes and packs the parameters, and zeroes `gradient`. `step` counts from 1.
  void step(std::span<float> gradient, double gradient_norm, double rate, int step);

  bool has_average() const { return !average_.empty(); }

  // Exchanges the parameters and their average, and packs. A second call undoes the first.
  void swap_average();

  // The parameters, their moments and their average, for a checkpoint to write or fill.
  CheckpointTensors tensors();

 private:
  Parameters& parameters_;
  OptimizerRecipe recipe_;
  int threads_;
  Blocks blocks_;
  Buffer mean_;
  Buffer variance_;
  Buffer average_;
  std::optional<Muon> muon_;
};

}  // namespace tolk
