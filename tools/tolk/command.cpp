#include "command.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/suggest.h"
#include "base/threads.h"

namespace tolk {
namespace {

namespace po = boost::program_options;

// Cuts the words into options and positionals. Their meaning is checked afterwards.
std::vector<po::option> split_options(const Command& command, const std::vector<std::string>& words) {
  po::options_description known;
  for (const Option& option : command.options) {
    std::string names(option.name);
    if (option.letter != 0) names += {',', option.letter};
    if (option.takes_value()) {
      known.add_options()(names.c_str(), po::value<std::string>());
    } else {
      known.add_options()(names.c_str(), "");
    }
  }
  // An abbreviation that works today could turn ambiguous when an option is added.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(known).style(style).allow_unregistered().run().options;
  } catch (const po::error& error) {
    throw UsageError("{}", error.what());
  }
}

[[noreturn]] void refuse_unknown_option(const Command& command, std::string_view word) {
  std::vector<std::string> names = {"--help"};
  for (const Option& option : command.options) names.push_back(fmt::format("--{}", option.name));
  const std::string_view name = word.substr(0, word.find('='));
  const std::optional<std::string> meant = nearest_word(name, names);
  throw UsageError("unknown option {}{}", name, meant ? fmt::format("; did you mean {}?", *meant) : "");
}

void check_values(const Option& option, const std::vector<std::string>& values) {
  if (option.required && values.empty())
    throw UsageError("--{} {} is missing", option.name, value_text(option));
  if (!option.repeated && values.size() > 1) throw UsageError("--{} may be given only once", option.name);
  if (option.choices.empty()) return;
  for (const std::string& value : values) {
    if (std::ranges::count(option.choices, value) == 0) {
      throw UsageError("--{} must be one of {}, not '{}'", option.name, fmt::join(option.choices, ", "),
                       value);
    }
  }
}

void check_positionals(const Positionals& wanted, const std::vector<std::string>& words) {
  if (std::ssize(words) < wanted.min) throw UsageError("{} is missing", wanted.name);
  if (std::ssize(words) > wanted.max) throw UsageError("unexpected argument '{}'", words[wanted.max]);
}

template <class Number>
std::optional<Number> option_number(const Arguments& arguments, std::string_view name, Range range,
                                    std::string_view kind) {
  const std::optional<std::string> text = arguments.text(name);
  if (!text) return {};
  Number value{};
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value) || value < range.min ||
      value > range.max) {
    throw UsageError("--{} must be {}{}, not '{}'", name, kind, range.in_words(), *text);
  }
  return value;
}

}  // namespace

std::string value_text(const Option& option) {
  return option.choices.empty() ? std::string(option.value)
                                : fmt::format("{}", fmt::join(option.choices, "|"));
}

Arguments::Arguments(const Command& command, const std::vector<std::string>& words) {
  for (const Option& option : command.options) options_[option.name].option = option;
  for (const po::option& word : split_options(command, words)) {
    if (word.unregistered) refuse_unknown_option(command, word.original_tokens.front());
    const std::string value = word.value.empty() ? "" : word.value.front();
    if (word.string_key.empty()) {
      positionals_.push_back(value);
    } else if (word.original_tokens.size() > 1 && value.starts_with("--")) {
      // Program_options takes the next option for the value that was forgotten.
      throw UsageError("--{0} needs a value; if that is '{1}', write --{0}={1}", word.string_key, value);
    } else {
      options_.at(word.string_key).values.push_back(value);
    }
  }
  for (const Option& option : command.options) check_values(option, texts(option.name));
  check_positionals(command.positionals, positionals_);
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  if (!flag(name)) return {};
  return texts(name).front();
}

std::optional<int> Arguments::integer(std::string_view name, Range range) const {
  return option_number<int>(*this, name, range, "a whole number");
}

std::optional<double> Arguments::number(std::string_view name, Range range) const {
  return option_number<double>(*this, name, range, "a number");
}

const std::vector<std::string>& Arguments::texts(std::string_view name) const {
  return options_.at(name).values;
}

std::vector<int> Arguments::choices(std::string_view name) const {
  const auto& [option, values] = options_.at(name);
  std::vector<int> positions;
  positions.reserve(values.size());
  for (const std::string& value : values) {
    positions.push_back(std::ranges::find(option.choices, value) - option.choices.begin());
  }
  return positions;
}

int Arguments::threads() const { return integer("threads", {1, most_threads}).value_or(default_threads()); }

std::string Arguments::encoding() const { return text("encoding").value_or(""); }

Option threads_option() {
  return {.name = "threads",
          .value = "N",
          .help = "Threads to compute with (default: OMP_NUM_THREADS, or all available cores)."};
}

Option encoding_option() {
  return {.name = "encoding",
          .value = "NAME",
          .help = "Encoding of input without a byte-order mark, such as windows-1252 (default: UTF-8)."};
}

}  // namespace tolk
