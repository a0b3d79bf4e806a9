#pragma once

#include <string>
#include <vector>

#include "command.h"

// What the program says about itself: --help, --version, the manual page and bash completion. All of it is
// made from the Commands, so it cannot disagree with the parser.
namespace tolk {

inline constexpr std::string_view program_summary =
    "trains, runs and compares sequence-to-sequence models on ordinary CPUs";

// The options that stand in place of a command, such as --version.
std::vector<Option> program_options();

// The command's options, and --help.
std::vector<Option> options_with_help(const Command& command);

std::string help_text(const Option& option);

// What `tolk --version` prints.
std::string version_text();

// What `tolk --help` prints.
std::string program_help(const std::vector<Command>& commands);

// What `tolk COMMAND --help` prints.
std::string command_help(const Command& command);

// What `tolk --manual` prints: tolk(1), in roff.
std::string manual_page(const std::vector<Command>& commands);

// What `tolk --completion` prints: a bash script that completes commands, options, choices and file names.
std::string bash_completion(const std::vector<Command>& commands);

}  // namespace tolk
