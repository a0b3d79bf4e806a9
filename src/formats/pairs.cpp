#include "formats/pairs.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "formats/byte_source.h"
#include "formats/lines.h"
#include "formats/tsv.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Read as lines, these would give markup in place of sentences. Any other extension may be a language.
void refuse_other_formats(const std::filesystem::path& path) {
  constexpr auto others = std::to_array<std::string_view>(
      {".csv", ".json", ".jsonl", ".parquet", ".xls", ".xlsx", ".ods", ".docx", ".tmx", ".xlf", ".xliff",
       ".xml", ".sgm",  ".po",    ".pot",     ".srt", ".vtt",  ".zip", ".tar",  ".tgz", ".bz2"});
  if (const std::string extension = format_extension(path); std::ranges::count(others, extension) > 0) {
    throw Error(
        "{}: tolk does not read {} files. Save the pairs as tab-separated text (.tsv), or as two files with "
        "one sentence a line",
        path.string(), extension);
  }
}

bool only_blank_lines_are_extra(const std::vector<std::string>& one, const std::vector<std::string>& other) {
  const std::span longer = one.size() > other.size() ? one : other;
  return std::ranges::all_of(longer.subspan(std::min(one.size(), other.size())), is_blank);
}

}  // namespace

TextPairs read_parallel(const std::filesystem::path& source, const std::filesystem::path& target,
                        const ReadOptions& options) {
  refuse_other_formats(source);
  refuse_other_formats(target);
  std::vector<std::string> sources = read_lines(source, options.encoding);
  std::vector<std::string> targets = read_lines(target, options.encoding);
  if (sources.size() != targets.size()) {
    throw Error(
        "{} has {} lines, but {} has {}. {}", source.string(), sources.size(), target.string(),
        targets.size(),
        only_blank_lines_are_extra(sources, targets)
            ? "Remove the blank lines at the end of the longer file"
            : "Each line must translate the same line of the other file: look for a missing or extra line");
  }
  TextPairs pairs(sources.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = {std::move(sources[i]), std::move(targets[i])};
  return pairs;
}

TextPairs read_pair_file(const std::filesystem::path& path, const ReadOptions& options,
                         std::optional<Columns> columns) {
  refuse_other_formats(path);
  return read_tsv(path, options, columns);
}

}  // namespace tolk
