#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/tables/table.h"
#include "text/markup/span.h"

// Reads sentence pairs from users' files in any format. Nothing is cleaned or normalised.
namespace tolk {

struct TextPair {
  std::string source;
  std::string target;

  bool operator==(const TextPair&) const = default;
};
using TextPairs = std::vector<TextPair>;

// A pair as a translation memory needs it: with its line breaks and its inline codes. A code has the same
// name in source and target, and its text is empty if the file does not tell it.
struct MemoryEntry {
  Segment source;
  Segment target;
  std::string context;  // PO's msgctxt
  std::optional<std::size_t> plural_form;
};

// Takes a file's pairs one by one, so that a reader need not hold them.
using PairSink = std::function<void(TextPair)>;

// Codes such as "en" or "pt-BR". Both are empty if the user named none.
struct Languages {
  std::string source;
  std::string target;
};

// Each is a column's name, or its number from 1.
struct Columns {
  std::string source;
  std::string target;
};

// Parses --columns. Returns nothing unless there are two words, each a name or a number from 1.
std::optional<Columns> as_columns(const std::vector<std::string>& words);

// Whether a table has a header row.
enum class Header { automatic, present, absent };
inline const std::vector<std::string_view> header_names = {"auto", "true", "false"};

// The options that settle an ambiguous table.
struct TableOptions {
  std::optional<Columns> columns;  // without them a header picks the columns, or else they are the first two
  Header header = Header::automatic;
  Quotes quotes = Quotes::automatic;
};

struct ReadOptions {
  Languages languages;
  std::string encoding;  // as for LineReader
  TableOptions table;
  bool drafts = false;  // whether translations that are marked as needing review are read too
  bool scored = false;  // whether the targets are to be scored, so that the log must name their column
  std::optional<FileFormat> format;  // overrides the extension
  // For a command that has no --columns or --header: what messages advise in place of those.
  std::string table_remedy;
  // If set, is called with each row of a table before its pair is read. It may take cells and leave them
  // empty.
  std::function<void(std::span<std::string> cells)> take_cells;
  // If set, read_pair_file() gives each pair to this, and none to its sink.
  std::function<void(const MemoryEntry&)> take_entry;
  bool is_quiet = false;  // whether the units of PO and XLIFF that give no pair go unmentioned
};

// Pairs line n of `source` with line n of `target`. Unequal counts are an Error.
void read_parallel(const std::filesystem::path& source, const std::filesystem::path& target,
                   const ReadOptions& options, const PairSink& sink);
TextPairs read_parallel(const std::filesystem::path& source, const std::filesystem::path& target,
                        const ReadOptions& options = {});

// Reads one file that holds both sides, in the format that input_format() finds. Plain text is read as TSV.
// An LF in a sentence becomes one space together with the white space around it, or nothing at either end.
void read_pair_file(const std::filesystem::path& path, const ReadOptions& options, const PairSink& sink);
TextPairs read_pair_file(const std::filesystem::path& path, const ReadOptions& options = {});

// Whether the format that is `named`, or else the extension's, can hold both sides.
bool is_pair_file(const std::filesystem::path& path, std::optional<FileFormat> named);

}  // namespace tolk
