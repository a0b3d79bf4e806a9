#pragma once

#include <string>

#include "compare/protocol/systems.h"

// What the report says of the systems' recipes.
namespace tolk {

// The settings that a paper would give, such as "AdamW for 12 epochs, in batches of 2,000 target tokens, …".
std::string training_in_words(const Recipe& recipe, bool validated);

std::string optimizer_name(const Recipe& recipe);

// A key of the model or its training in which the recipes of a system's seeds differ. Empty if there is none.
std::string key_that_seeds_differ_in(const ComparedSystem& system);

}  // namespace tolk
