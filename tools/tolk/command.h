#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tolk/section.h"

// The program `tolk`. Each command is one file in commands/, which describes it as a Command and runs it. The
// files beside this one are what commands share: options, input and output, help, signals and MPI.
//
// Start with Command, below, then main.cpp and a short command such as commands/data.cpp. To add a command,
// write its file, declare its function at the end of this header, and list it in main.cpp.
namespace tolk {

struct Option {
  std::string_view name;   // "output", typed as --output
  char letter = 0;         // 'o', typed as -o
  std::string_view value;  // "FILE"; a flag has neither a value nor choices
  std::vector<std::string_view> choices;
  std::string_view help;
  bool required = false;
  bool repeated = false;

  bool takes_value() const { return !value.empty() || !choices.empty(); }
};

// What follows the option's name, such as "FILE" or "fp32|int8". Empty for a flag.
std::string value_text(const Option& option);

// The words of a command line that belong to no option.
struct Positionals {
  static constexpr int unlimited = std::numeric_limits<int>::max();

  std::string_view name;  // "MODEL"
  int min = 1;
  int max = 1;
};

class Arguments;

// All that the program knows of a command. Parsing and help both follow from it.
struct Command {
  std::string_view name;
  std::string_view summary;      // one line, for the list of commands
  std::string_view usage;        // what follows "tolk NAME", such as "MODEL [OPTIONS]"
  std::string_view description;  // further sentences for --help, if any; they are wrapped for you
  std::string_view example;      // a whole command line
  Positionals positionals;
  std::vector<Option> options;
  // Fails by throwing. The caller flushes standard output and checks that it was written.
  void (*run)(const Arguments&) = nullptr;
};

// A command line that has been parsed for its Command. A getter is empty if its option was not given, and
// throws a UsageError if the value is bad.
class Arguments {
 public:
  // `words` are those after the command's name.
  Arguments(const Command& command, const std::vector<std::string>& words);

  const std::vector<std::string>& positionals() const { return positionals_; }

  bool flag(std::string_view name) const { return !texts(name).empty(); }
  std::optional<std::string> text(std::string_view name) const;
  std::optional<int> integer(std::string_view name, Range range = {.min = 1}) const;
  std::optional<double> number(std::string_view name, Range range = {}) const;

  // Every value of a repeated option, in order.
  const std::vector<std::string>& texts(std::string_view name) const;

  // The chosen value, for an enum whose values count from 0 in the order of the option's choices.
  template <class Enum>
  Enum choice(std::string_view name, Enum fallback) const {
    return flag(name) ? static_cast<Enum>(choices(name).front()) : fallback;
  }

  // The position of each value among the option's choices.
  std::vector<int> choices(std::string_view name) const;

  int threads() const;           // the value of threads_option(), or its default
  std::string encoding() const;  // the value of encoding_option(), or empty

 private:
  struct ParsedOption {
    Option option;
    std::vector<std::string> values;
  };

  std::map<std::string_view, ParsedOption> options_;
  std::vector<std::string> positionals_;
};

// Options that several commands share.
Option threads_option();
Option encoding_option();

// Each is defined in the file of its name in commands/.
Command train_command();
Command translate_command();
Command serve_command();
Command score_command();
Command evaluate_command();
Command compare_command();
Command data_command();
Command attention_command();
Command inspect_command();
Command fill_mask_command();
Command embed_command();
Command classify_command();
Command import_command();
Command export_command();
Command tokenize_command();
Command info_command();

}  // namespace tolk
