#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// Sentence pairs as they stand in users' files: nothing is cleaned, trimmed or normalised.
namespace tolk {

struct TextPair {
  std::string source;
  std::string target;

  bool operator==(const TextPair&) const = default;
};
using TextPairs = std::vector<TextPair>;

// Takes a file's pairs one by one, so that a reader need not hold them.
using PairSink = std::function<void(TextPair)>;

// Codes such as "en" or "pt-BR". Both are empty if the user named none.
struct Languages {
  std::string source;
  std::string target;
};

struct ReadOptions {
  Languages languages;
  std::string encoding;  // as for LineReader
  bool drafts = false;   // whether translations that are marked as needing review are read too
};

// Columns of a table, counted from 1.
struct Columns {
  int source = 1;
  int target = 2;
};

// Line n of `source` with line n of `target`. Unequal counts are an Error.
TextPairs read_parallel(const std::filesystem::path& source, const std::filesystem::path& target,
                        const ReadOptions& options = {});

// One file that holds both sides, in the format that its extension names: today, TSV. Without `columns`,
// a header row picks them, or else they are the first two.
TextPairs read_pair_file(const std::filesystem::path& path, const ReadOptions& options = {},
                         std::optional<Columns> columns = {});

}  // namespace tolk
