#include "help.h"

#include <fmt/format.h>

#include <sstream>

namespace tolk {
namespace {

constexpr std::size_t help_width = 80;

// A paragraph whose lines start at column `indent`, with `label` in the margin.
std::string wrapped(std::string_view text, std::size_t indent = 0, std::string_view label = "") {
  std::string lines;
  std::string line(label);
  const auto end_line = [&] {
    lines += line + '\n';
    line.clear();
  };
  if (!label.empty() && label.size() + 2 > indent) end_line();

  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    if (line.size() > indent && line.size() + 1 + word.size() > help_width) end_line();
    line.resize(line.size() > indent ? line.size() + 1 : indent, ' ');
    line += word;
  }
  end_line();
  return lines;
}

std::string option_help(const Option& option) {
  std::string label = option.letter == 0 ? "      " : fmt::format("  -{}, ", option.letter);
  label += fmt::format("--{}", option.name);
  if (!option.choices.empty()) {
    label += fmt::format(" {}", fmt::join(option.choices, "|"));
  } else if (option.takes_value()) {
    label += fmt::format(" {}", option.value);
  }
  return wrapped(fmt::format("{}{}", option.help, option.repeated ? " May be repeated." : ""), 27, label);
}

}  // namespace

std::string program_help(const std::vector<Command>& commands) {
  std::string text =
      "tolk trains, runs and compares sequence-to-sequence models on ordinary CPUs.\n\n"
      "Usage: tolk COMMAND [OPTIONS]\n\n"
      "Commands:\n";
  for (const Command& command : commands)
    text += wrapped(command.summary, 14, fmt::format("  {}", command.name));
  return text + "\n'tolk COMMAND --help' explains a command, and 'tolk --version' gives the version.\n";
}

std::string command_help(const Command& command) {
  std::string text = wrapped(command.summary);
  text += fmt::format("\nUsage: tolk {} {}\n", command.name, command.usage);
  if (!command.description.empty()) text += '\n' + wrapped(command.description);
  text += "\nOptions:\n";
  for (const Option& option : command.options) text += option_help(option);
  text += option_help({.name = "help", .letter = 'h', .help = "Show this text."});
  return text + fmt::format("\nExample:\n  {}\n", command.example);
}

}  // namespace tolk
