#pragma once

#include <string>
#include <vector>

#include "command.h"

namespace tolk {

// A script that makes bash complete commands, options and their choices, and else file names.
std::string bash_completion(const std::vector<Command>& commands);

}  // namespace tolk
