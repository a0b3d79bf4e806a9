#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "recipe/recipe.h"

namespace tolk {

// How `now` differs from the recipe with which the run in `folder` was trained so far, a line for each key.
// A difference that would make it another run is an Error.
std::vector<std::string> allowed_changes(const Recipe& before, const Recipe& now,
                                         const std::filesystem::path& folder);

}  // namespace tolk
