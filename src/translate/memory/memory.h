#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/pairs.h"
#include "translate/flags.h"
#include "translate/memory/memory_text.h"

// This folder reuses approved translations. Start with Memory; recalled_lines.h asks it for plain lines, and
// documents/recaller.h for documents.
namespace tolk {

struct MemoryQuery {
  const Segment& source;
  std::string_view context;  // as in MemoryEntry
  std::optional<std::size_t> plural_form;
  std::function<bool(const Segment& translation)> accepts;  // may be empty

  CodeMatch fit_of(const Segment& translation) const;
};

struct MemoryMatch {
  std::optional<Segment> translation;  // with the source's codes
  std::string file;                    // that has it
  Flags flags;                         // if it has several, or one that could not be used
};

// Exact matches from translation memories. Once it is filled, any number of threads may search it.
class Memory {
 public:
  // Reads any file of pairs, but not its drafts. Files that are added first are searched first. If
  // `is_wanted` is set, only the sources that it accepts are held.
  void add_file(const std::filesystem::path& path, ReadOptions options,
                const std::function<bool(const Segment& source)>& is_wanted = {});

  // The files of --memory. `languages` are the model's, and may be empty.
  void add_files(std::span<const std::filesystem::path> paths, const Languages& languages,
                 const std::string& encoding);

  bool empty() const { return entries_.empty(); }

  // A match has the same text, apart from the white space at its ends, and either the same codes or some of a
  // TMX or XLIFF file in the same places. One from the same context is preferred.
  MemoryMatch find(const MemoryQuery& query) const;

 private:
  struct Entry {
    std::size_t file = 0;
    std::string context;
    std::optional<std::size_t> plural_form;
    // The target is texts[0], the source's code number codes[0], texts[1], and so on.
    std::vector<std::string> texts;
    std::vector<std::size_t> codes;

    bool operator==(const Entry&) const = default;
  };

  void add(const MemoryEntry& read);
  void insert(const std::string& key, Entry entry);
  std::vector<const Entry*> entries_for(const MemoryQuery& query) const;

  std::vector<std::string> files_;
  std::unordered_map<std::string, std::vector<Entry>> entries_;
};

}  // namespace tolk
