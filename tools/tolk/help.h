#pragma once

#include <string>
#include <vector>

#include "command.h"

namespace tolk {

// What `tolk --help` prints.
std::string program_help(const std::vector<Command>& commands);

// What `tolk COMMAND --help` prints.
std::string command_help(const Command& command);

}  // namespace tolk
