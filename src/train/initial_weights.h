#pragma once

#include <optional>

#include "recipe/recipe.h"
#include "store/model_folder.h"

namespace tolk {

// Initialises a new model at random, and applies training.freeze and training.encoder_rate_share.
void prepare_parameters(Parameters& parameters, const Recipe& recipe);

// Loads a recipe's InitialModel, to hand its vocabularies and weights to a new run.
class WarmStart {
 public:
  WarmStart(const InitialModel& initial, const Architectures& architectures);

  // An encoder model's only vocabulary stands for both sides.
  Vocabularies vocabularies() const;

  // Copies the pretrained weights. Heads that both models have are copied too, except a classifier's. Where
  // the run's `vocabularies` have gained pieces, their rows start from those that spelled them before.
  void copy_into(Parameters& parameters, const Vocabularies& vocabularies) const;

 private:
  InitialModel initial_;
  std::optional<StoredModel> translator_;
  std::optional<StoredEncoder> encoder_;
};

}  // namespace tolk
