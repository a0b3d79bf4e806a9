#include "read_options.h"

#include <algorithm>

#include "base/error.h"
#include "input_format.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Splits "SOURCE,TARGET". Empty unless there are exactly two parts, neither of them blank.
std::vector<std::string> source_and_target(std::string_view text) {
  const std::size_t comma = text.find(',');
  const std::string_view source = trim(text.substr(0, comma));
  const std::string_view target = trim(text.substr(comma + 1));
  if (std::ranges::count(text, ',') != 1 || source.empty() || target.empty()) return {};
  return {std::string(source), std::string(target)};
}

}  // namespace

std::vector<Option> with_read_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{.name = "languages",
        .value = "SOURCE,TARGET",
        .help = "Which languages to read from a file that names them: en,de."},
       {.name = "columns",
        .value = "SOURCE,TARGET",
        .help = "Which columns or keys of a table to read, by name or by number from 1: 3,2."},
       {.name = "header",
        .choices = header_names,
        .help = "Whether a table has a header row (default: auto)."},
       {.name = "quotes",
        .choices = quotes_names,
        .help = "Whether quotation marks in a tab-separated file are text, or as in CSV (default: auto)."},
       input_format_option(FileUse::pairs),
       encoding_option()});
  return options;
}

Languages read_language_pair(std::string_view text) {
  const std::vector<std::string> codes = source_and_target(text);
  if (codes.empty())
    throw UsageError("--languages takes the source and the target language, such as en,de, and not '{}'",
                     text);
  return {codes[0], codes[1]};
}

ReadOptions read_options(const Arguments& arguments) {
  ReadOptions options{.encoding = arguments.encoding(),
                      .table = {.header = arguments.choice("header", Header::automatic),
                                .quotes = arguments.choice("quotes", Quotes::automatic)},
                      .format = named_format(arguments)};
  if (const auto text = arguments.text("languages")) options.languages = read_language_pair(*text);
  if (const auto text = arguments.text("columns")) {
    options.table.columns = as_columns(source_and_target(*text));
    if (!options.table.columns) {
      throw UsageError("--columns takes two names, or numbers counted from 1, such as 3,2, and not '{}'",
                       *text);
    }
  }
  return options;
}

}  // namespace tolk
