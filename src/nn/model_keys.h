#pragma once

#include <string>

#include "base/yaml.h"

namespace tolk {

// The head_dim of "encoder" or "decoder" in a `model` section with all its keys, with `auto` worked out.
inline int head_dim_of(const yaml::Node& keys, const std::string& side) {
  if (keys.text_at(side + ".head_dim") != "auto") return keys.integer_at(side + ".head_dim");
  return keys.integer_at(side + ".dim") / keys.integer_at(side + ".heads");
}

}  // namespace tolk
