#pragma once

#include "recipe/recipe.h"
#include "store/model_folder.h"

namespace tolk {

// Measures the target tokens a second at which `recipe` trains on this machine. It trains a new model for a
// few seconds on a sample of the data, and writes nothing.
double probe_training_speed(const Recipe& recipe, const Vocabularies& vocabularies, int threads);

}  // namespace tolk
