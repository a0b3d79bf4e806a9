#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <new>

#include "base/error.h"
#include "base/log.h"
#include "base/suggest.h"
#include "command.h"
#include "help.h"
#include "stop_signal.h"

namespace tolk {
namespace {

enum ExitStatus { exit_done = 0, exit_failed = 1, exit_wrong_usage = 2 };

std::vector<Command> all_commands() {
  return {train_command(),    translate_command(), serve_command(),    score_command(),
          evaluate_command(), compare_command(),   data_command(),     import_command(),
          export_command(),   attention_command(), inspect_command(),  fill_mask_command(),
          embed_command(),    classify_command(),  tokenize_command(), info_command()};
}

Command find_command(std::string_view name) {
  std::vector<std::string> names;
  for (const Command& command : all_commands()) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  const std::optional<std::string> meant = nearest_word(name, names);
  throw UsageError("unknown command '{}'{}\n'tolk --help' lists the commands.", name,
                   meant ? fmt::format("; did you mean '{}'?", *meant) : "");
}

bool asks_for_help(std::string_view word) { return word == "--help" || word == "-h"; }

// The advice names only options that the command has.
Error out_of_memory(const Command& command) {
  std::string advice;
  for (const Option& option : command.options) {
    if (option.name == "beam" || option.name == "batch-tokens" || option.name == "threads")
      advice += fmt::format("{} --{}", advice.empty() ? " Lower" : " or", option.name);
  }
  return Error("out of memory.{}", advice.empty() ? " Run this where more is free." : advice + '.');
}

void run_command(const Command& command, const std::vector<std::string>& words) {
  if (std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help)) {
    fmt::print("{}", command_help(command));
    return;
  }
  try {
    command.run(Arguments(command, words));
  } catch (const UsageError& error) {
    throw UsageError("{0}\nUsage: tolk {1} {2}\n'tolk {1} --help' says more.", error.what(), command.name,
                     command.usage);
  } catch (const std::bad_alloc&) {
    throw out_of_memory(command);
  }
}

void run_program(const std::vector<std::string>& words) {
  if (words.empty()) throw UsageError("a command is missing\n\n{}", program_help(all_commands()));
  if (words[0] == "--version") {
    fmt::print("{}", version_text());
  } else if (words[0] == "--manual") {
    fmt::print("{}", manual_page(all_commands()));
  } else if (words[0] == "--completion") {
    fmt::print("{}", bash_completion(all_commands()));
  } else if (asks_for_help(words[0]) || words[0] == "help") {
    fmt::print("{}", words.size() > 1 && !asks_for_help(words[1]) ? command_help(find_command(words[1]))
                                                                  : program_help(all_commands()));
  } else {
    run_command(find_command(words[0]), {words.begin() + 1, words.end()});
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw Error("cannot write standard output: {}", std::strerror(errno));
  }
}

ExitStatus report_failure(std::string_view message, ExitStatus status) {
  log::status("");
  log::info("error: {}", message);
  return status;
}

}  // namespace
}  // namespace tolk

int main(int argc, char** argv) {
  using namespace tolk;
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails as on a full disk.
  discard_output_on_signals();
  try {
    run_program({argv + 1, argv + argc});
    return exit_done;
  } catch (const UsageError& error) {
    return report_failure(error.what(), exit_wrong_usage);
  } catch (const std::exception& error) {
    return report_failure(error.what(), exit_failed);
  }
}
