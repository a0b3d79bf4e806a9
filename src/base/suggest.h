#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tolk {

// The candidate of which `word` looks like a misspelling or a shortening, if there is one.
std::optional<std::string> nearest_word(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace tolk
