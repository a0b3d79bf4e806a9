#pragma once

#include <fmt/core.h>

#include <concepts>
#include <string>
#include <string_view>

namespace tolk {

// For messages: "1 pair", "2 pairs". The noun's plural must end in -s.
std::string counted(std::integral auto count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tolk
