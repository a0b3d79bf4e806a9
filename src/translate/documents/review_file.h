#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "translate/documents/document_translator.h"

namespace tolk {

// A PO file with the texts of pages, messages and subtitles, which have no place for a score, a flag or an
// approval. Its fuzzy entries are drafts. The others are approved, and the caller reads them as a memory.
class ReviewFile {
 public:
  // Reads the file if it exists. With `redo`, its drafts are not offered. `language` is that of the
  // translations.
  ReviewFile(std::filesystem::path path, std::string language, bool redo);

  const std::filesystem::path& path() const { return path_; }

  std::optional<Segment> draft(const std::string& context, const Segment& source) const;

  // Whether the file has followed this key of a JSON document before.
  bool follows(const std::string& document, const std::string& context) const;
  bool follows_any_key(const std::string& document) const;

  // The texts of a document come between these two calls, and count only once it has been finished.
  void begin(const std::string& document);
  void add(std::size_t line, const std::string& context, const Segment& source, const TranslatedText& text);
  void finish();

  // Adds the new texts to the file. Approved entries stay, whatever happens. A draft goes when no document
  // has its source any more.
  void write() const;

 private:
  using Key = std::pair<std::string, std::string>;  // the context and the source

  struct Text {
    std::string translation;
    std::string note;  // empty for a draft, whose entry stays
    std::vector<std::string> references;
  };

  std::filesystem::path path_;
  std::string language_;
  std::map<Key, std::string> drafts_;
  std::set<Key> followed_;  // documents and contexts

  std::string document_;
  std::vector<std::pair<Key, Text>> unfinished_;
  std::set<std::string> documents_;
  std::map<Key, Text> texts_;
  std::vector<Key> order_;
};

}  // namespace tolk
