#include "formats/pairs.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "formats/io/byte_source.h"
#include "formats/io/lines.h"
#include "formats/memories/memories.h"
#include "formats/tables/columns.h"
#include "formats/tables/table_pairs.h"
#include "text/unicode.h"

namespace tolk {
namespace {

void read_pairs_as(FileFormat format, const std::filesystem::path& path, const ReadOptions& options,
                   const PairSink& sink) {
  if (format != FileFormat::tmx && format != FileFormat::xliff && format != FileFormat::po)
    return read_table_pairs(path, format, options, sink);
  // These are opened once for the encoding that they declare, and again for their text.
  const SpooledInput spool(path);
  if (format == FileFormat::tmx) return read_tmx(path, options, sink);
  (format == FileFormat::xliff ? read_xliff : read_po)(path, options, sink);
}

// `extra` is the first line of the longer file that the other lacks. `has_cr` says that the shorter is one
// line with a CR in it.
[[noreturn]] void refuse_unequal_counts(LineReader& sources, LineReader& targets, const std::string& extra,
                                        bool has_cr) {
  bool only_blank = is_blank(extra);
  for (LineReader* reader : {&sources, &targets}) {
    while (const auto line = reader->next()) only_blank = only_blank && is_blank(*line);
  }
  throw Error("{} has {} lines, but {} has {}. {}", sources.name(), sources.line_number(), targets.name(),
              targets.line_number(),
              has_cr ? "A lone CR ends no line: save both files with LF or CRLF"
              : only_blank
                  ? "Remove the blank lines at the end of the longer file"
                  : "Each line must translate the same line of the other file: look for a missing or "
                    "extra line");
}

// Joins the trimmed lines of `text` with spaces. Returns false, and changes nothing, if it has no LF.
bool join_lines(std::string& text) {
  if (text.find('\n') == std::string::npos) return false;
  std::string joined;
  for (const std::string_view line : split_at_any(text, "\n")) {
    if (const std::string_view words = trim(line); !words.empty())
      joined.append(joined.empty() ? "" : " ").append(words);
  }
  text = std::move(joined);
  return true;
}

PairSink adding_to(TextPairs& pairs) {
  return [&pairs](TextPair pair) { pairs.push_back(std::move(pair)); };
}

}  // namespace

std::optional<Columns> as_columns(const std::vector<std::string>& words) {
  const auto is_column = [](const std::string& word) {
    return numbered_column(word) || word.find_first_not_of("0123456789- ") != std::string::npos;
  };
  if (words.size() != 2 || !std::ranges::all_of(words, is_column)) return std::nullopt;
  return Columns{words[0], words[1]};
}

void read_parallel(const std::filesystem::path& source, const std::filesystem::path& target,
                   const ReadOptions& options, const PairSink& sink) {
  input_format(source, options.format, FileUse::parallel);
  input_format(target, options.format, FileUse::parallel);
  LineReader sources(source, options.encoding);
  LineReader targets(target, options.encoding);
  bool has_cr = false;
  while (true) {
    std::optional<std::string> one = sources.next();
    std::optional<std::string> other = targets.next();
    if (!one && !other) return;
    if (!one || !other) refuse_unequal_counts(sources, targets, one.value_or(other.value_or("")), has_cr);
    has_cr = sources.line_number() == 1 && (*one + *other).find('\r') != std::string::npos;
    sink({std::move(*one), std::move(*other)});
  }
}

TextPairs read_parallel(const std::filesystem::path& source, const std::filesystem::path& target,
                        const ReadOptions& options) {
  TextPairs pairs;
  read_parallel(source, target, options, adding_to(pairs));
  return pairs;
}

void read_pair_file(const std::filesystem::path& path, const ReadOptions& options, const PairSink& sink) {
  std::size_t joined = 0;
  read_pairs_as(input_format(path, options.format, FileUse::pairs), path, options, [&](TextPair pair) {
    if (options.take_entry) return options.take_entry({{{.text = pair.source}}, {{.text = pair.target}}});
    const bool source_joined = join_lines(pair.source);
    if (join_lines(pair.target) || source_joined) ++joined;
    sink(std::move(pair));
  });
  if (joined > 0)
    log::info("{}: line breaks are read as spaces, in {} of the pairs", input_name(path), joined);
}

TextPairs read_pair_file(const std::filesystem::path& path, const ReadOptions& options) {
  TextPairs pairs;
  read_pair_file(path, options, adding_to(pairs));
  return pairs;
}

bool is_pair_file(const std::filesystem::path& path, std::optional<FileFormat> named) {
  return holds_pairs(named.value_or(format_of_extension(path).value_or(FileFormat::text)));
}

}  // namespace tolk
