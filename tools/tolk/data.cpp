#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/output.h"
#include "command.h"
#include "formats/pairs.h"
#include "text/unicode.h"

namespace tolk {
namespace {

Languages chosen_languages(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.text("languages");
  if (!text) return {};
  const std::size_t comma = text->find(',');
  Languages languages{std::string(trim(text->substr(0, comma))), std::string(trim(text->substr(comma + 1)))};
  if (std::ranges::count(*text, ',') != 1 || languages.source.empty() || languages.target.empty()) {
    throw UsageError("--languages takes the source and the target language, such as en,de, and not '{}'",
                     *text);
  }
  return languages;
}

TextPairs read_given_pairs(const Arguments& arguments) {
  const std::vector<std::string>& files = arguments.positionals();
  if (std::ranges::count(files, "-") > 1) throw UsageError("standard input (-) can be read only once");
  const ReadOptions options{.languages = chosen_languages(arguments), .encoding = arguments.encoding()};
  return files.size() == 1 ? read_pair_file(files[0], options) : read_parallel(files[0], files[1], options);
}

std::string as_cell(std::string_view sentence) {
  std::string cell = line_breaks_to_spaces(sentence);
  std::ranges::replace(cell, '\t', ' ');
  return cell;
}

void run_data(const Arguments& arguments) {
  const TextPairs pairs = read_given_pairs(arguments);
  if (pairs.empty()) log::warn("there are no pairs in {}", arguments.positionals().front());
  Output output;
  int changed = 0;
  for (const TextPair& pair : pairs) {
    const TextPair cells{as_cell(pair.source), as_cell(pair.target)};
    if (cells != pair) ++changed;
    output.write(fmt::format("{}\t{}\n", cells.source, cells.target));
  }
  output.close();
  if (changed > 0)
    log::warn("tabs or line breaks inside a sentence are shown as spaces, in {} of the pairs", changed);
}

}  // namespace

Command data_command() {
  return {
      .name = "data",
      .summary = "Print a corpus's sentence pairs as they are read, before cleaning.",
      .usage = "FILE [FILE] [OPTIONS]",
      .description =
          "Give one tab-separated file, or a source and a target file with one sentence a line. They may be "
          "compressed (.gz, .xz, .zst), and - is standard input. Each pair is printed as source, tab, "
          "target.",
      .example = "tolk data train.en.gz train.de.gz",
      .positionals = {.name = "FILE", .max = 2},
      .options = {{.name = "languages",
                   .value = "SOURCE,TARGET",
                   .help = "Which columns to read, if a header row names their languages: en,de."},
                  encoding_option()},
      .run = run_data};
}

}  // namespace tolk
