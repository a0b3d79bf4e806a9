#pragma once

#include <string>
#include <vector>

#include "command.h"

namespace tolk {

// tolk(1), in roff.
std::string manual_page(const std::vector<Command>& commands);

}  // namespace tolk
