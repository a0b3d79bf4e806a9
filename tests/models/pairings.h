#pragma once

#include <string>
#include <vector>

#include "nn/model.h"

namespace tolk {

// `model` sections of recipes, for tiny models. First come all listed architectures with one another, so a
// new one is tested unasked. Then come the mixers, and variants in which every two choices meet: of encoder,
// cell, context, feeding and attention. With $TOLK_ALL_PAIRINGS set, the variants are all combinations of
// those.
std::vector<std::string> tested_pairings();

ModelPlan plan_of(const std::string& pairing);

}  // namespace tolk
