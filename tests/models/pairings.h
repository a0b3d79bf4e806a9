#pragma once

#include <string>
#include <vector>

#include "nn/model.h"

namespace tolk {

// `model` sections of recipes, for tiny models. First come all listed architectures with one another, so a
// new one is tested unasked. Then come the variants: each kind of encoder with each kind of decoder.
std::vector<std::string> all_pairings();

ModelPlan plan_of(const std::string& pairing);

}  // namespace tolk
