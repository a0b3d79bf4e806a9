#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "recipe/recipe.h"

namespace tolk {

// --match parameters keeps all systems within this of each other, and so within half of it of the first.
inline constexpr double matched_ratio = 1.05;

// Whether --match parameters sets this key.
bool is_width(const std::string& key);

// The parameters of a recipe under further assignments. Nothing if it refuses them.
using ParameterCount =
    std::function<std::optional<std::int64_t>(const std::vector<std::string>& assignments)>;

// Assignments that scale the widths of `recipe` until it has about `wanted` parameters. They are empty if it
// has that many already, and there are none if no widths do.
std::optional<std::vector<std::string>> widths_for(const Recipe& recipe, std::int64_t wanted,
                                                   const ParameterCount& count);

}  // namespace tolk
