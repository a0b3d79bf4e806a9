#pragma once

#include <string>
#include <vector>

#include "command.h"

namespace tolk {

inline constexpr std::string_view program_summary =
    "trains, runs and compares sequence-to-sequence models on ordinary CPUs";

// Those that stand in place of a command.
std::vector<Option> program_options();

// Its own, and --help.
std::vector<Option> options_with_help(const Command& command);

// What follows the option's name, such as "FILE" or "fp32|int8". Empty for a flag.
std::string value_text(const Option& option);
std::string help_text(const Option& option);

// What `tolk --version` prints.
std::string version_text();

// What `tolk --help` prints.
std::string program_help(const std::vector<Command>& commands);

// What `tolk COMMAND --help` prints.
std::string command_help(const Command& command);

}  // namespace tolk
