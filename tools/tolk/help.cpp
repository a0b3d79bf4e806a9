#include "help.h"

#include <fmt/format.h>

#include <utility>

#include "kernels/platform.h"
#include "kernels/products/weight_form.h"
#include "mpi_job.h"
#include "render/display.h"
#include "tolk/tolk.h"

namespace tolk {
namespace {

constexpr std::size_t help_width = 80;

// A paragraph whose lines start at column `indent`, with `label` in the margin.
std::string wrapped(std::string_view text, std::size_t indent = 0, std::string_view label = "") {
  std::string margin(label);
  std::string paragraph;
  if (!label.empty() && label.size() + 2 > indent) paragraph = std::exchange(margin, "") + '\n';
  for (const std::string& line : wrapped_lines(text, help_width - indent))
    paragraph += fmt::format("{:{}}{}\n", std::exchange(margin, ""), indent, line);
  return paragraph;
}

std::string option_help(const Option& option) {
  std::string label = option.letter == 0 ? "      " : fmt::format("  -{}, ", option.letter);
  label += fmt::format("--{}", option.name);
  if (option.takes_value()) label += ' ' + value_text(option);
  return wrapped(help_text(option), 27, label);
}

Option help_option() { return {.name = "help", .letter = 'h', .help = "Show how it is used."}; }

}  // namespace

std::vector<Option> program_options() {
  return {{.name = "version", .help = "Name the version, its libraries and the instruction set in use."},
          {.name = "manual", .help = "Print the manual page, in roff."},
          {.name = "completion", .help = "Print the script that completes commands in bash."},
          help_option()};
}

std::vector<Option> options_with_help(const Command& command) {
  std::vector<Option> options = command.options;
  options.push_back(help_option());
  return options;
}

std::string help_text(const Option& option) {
  return fmt::format("{}{}", option.help, option.repeated ? " May be repeated." : "");
}

std::string version_text() {
  const kernel::Platform platform = kernel::platform();
  return fmt::format("tolk {}\ninstruction set: {}\noneDNN: {}, using {}\nMPI: {}\nproducts: {}\n", version(),
                     platform.instruction_set, platform.onednn_version, platform.onednn_instruction_set,
                     mpi_version(), describe_products());
}

std::string program_help(const std::vector<Command>& commands) {
  std::string text = fmt::format("tolk {}.\n\nUsage: tolk COMMAND [OPTIONS]\n\nCommands:\n", program_summary);
  for (const Command& command : commands)
    text += wrapped(command.summary, 14, fmt::format("  {}", command.name));
  text += "\nIn place of a command:\n";
  for (const Option& option : program_options()) text += option_help(option);
  return text + "\n'tolk COMMAND --help' explains a command.\n";
}

std::string command_help(const Command& command) {
  std::string text = wrapped(command.summary);
  text += fmt::format("\nUsage: tolk {} {}\n", command.name, command.usage);
  if (!command.description.empty()) text += '\n' + wrapped(command.description);
  text += "\nOptions:\n";
  for (const Option& option : options_with_help(command)) text += option_help(option);
  return text + fmt::format("\nExample:\n  {}\n", command.example);
}

}  // namespace tolk
