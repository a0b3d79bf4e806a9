#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/file_formats.h"
#include "formats/pairs.h"
#include "text/markup/span.h"

// This folder reads files that are translated in place: PO, XLIFF, subtitles, pages and JSON. Start with
// DocumentSink below, to which each reader hands a stream of units to translate and of markup to keep.
namespace tolk {

// What a reviewer is told of a unit's translation.
struct ReviewNote {
  std::string text;       // one line
  bool is_match = false;  // whether all of it comes from a memory
};

// A message with its plural forms, an XLIFF unit with its segments, the cues that a sentence runs through, or
// a paragraph with the descriptions of its images.
struct DocumentUnit {
  std::size_t line = 0;
  std::vector<SourceSegment> sources;

  std::string context;                    // PO's msgctxt, or the key of a message in JSON
  std::vector<std::size_t> plural_forms;  // of a plural message: which form each source fills

  // The unit's markup, given a translation for each source.
  std::function<std::string(std::span<const Segment> translations, const ReviewNote& note)> write;

  // Set if the format has rules for a translation: whether this one of sources[index] keeps them.
  std::function<bool(std::size_t index, const Segment& translation)> accepts;

  // The most characters and bytes that the file allows each translation, or all together. 0 is no limit.
  struct Width {
    std::size_t characters = 0;
    std::size_t bytes = 0;
    bool of_all = false;
  };
  Width width;
};

// Why an entry is left as it is.
enum class Skipped {
  translated,
  stale,  // has a translation that the file itself marks as needing work
  locked,
  credits,  // is for the translators' own names
};

// Receives a document from its reader, from start to end.
class DocumentSink {
 public:
  virtual ~DocumentSink() = default;

  // Comes first, unless the output is to be plain UTF-8.
  virtual void encode_as(const std::string& /*encoding*/, bool /*byte_order_mark*/) {}
  virtual void keep(std::string_view /*markup*/) {}
  virtual void translate(DocumentUnit&& /*unit*/) {}
  virtual void skip(Skipped /*reason*/) {}
  virtual void warn(std::size_t /*line*/, std::string_view /*message*/) {}
  // Tells of each text that a person has translated or accepted. `key` names its source.
  virtual void reviewed(std::size_t /*line*/, std::string_view /*key*/, std::string_view /*translation*/) {}
  // Tells of each translation of a PO file that is fuzzy or still empty.
  virtual void unreviewed(std::string_view /*key*/, std::string_view /*translation*/) {}
  // The file names this target language, and is now given another.
  virtual void change_language(std::size_t /*line*/, std::string_view /*named*/) {}
  // The file names its own language, and goes on doing so.
  virtual void keeps_language(std::size_t /*line*/, std::string_view /*message*/) {}
};

struct DocumentOptions {
  std::string encoding;              // as for LineReader
  std::string target_language;       // that the translations will be in; may be empty
  std::optional<FileFormat> format;  // in place of the extension's
  bool sets_language = false;        // whether `target_language` replaces one that the file names
  bool redo = false;                 // whether stale entries are translated again
  // Of JSON Lines: the key to translate, and that of the translation unless it takes the source's place.
  Columns columns;
  std::string source_language;  // that the model expects; may be empty
};

void read_document(const std::filesystem::path& path, const DocumentOptions& options, DocumentSink& sink);

// The readers among which read_document() chooses.
void read_po_document(const std::filesystem::path& path, const DocumentOptions& options, DocumentSink& sink);
void read_xliff_document(const std::filesystem::path& path, const DocumentOptions& options,
                         DocumentSink& sink);
void read_subtitles(const std::filesystem::path& path, const DocumentOptions& options, DocumentSink& sink);
void read_html_document(const std::filesystem::path& path, const DocumentOptions& options,
                        DocumentSink& sink);
void read_markdown_document(const std::filesystem::path& path, const DocumentOptions& options,
                            DocumentSink& sink);
void read_json_document(const std::filesystem::path& path, const DocumentOptions& options,
                        DocumentSink& sink);
void read_json_lines_document(const std::filesystem::path& path, const DocumentOptions& options,
                              DocumentSink& sink);

// For the readers: whether the language that a page or a file of messages says it is in, `named`, is to be
// replaced by the target language. If it stays and is another, the sink is told.
bool renames_language(std::string_view named, std::size_t line, const DocumentOptions& options,
                      DocumentSink& sink);

// For the readers: warns the sink if the source language `named` in a file is not that of the options.
void check_source_language(std::string_view named, std::size_t line, const DocumentOptions& options,
                           DocumentSink& sink);

// For the readers: whether the target language `named` in a file is to be replaced by that of the options. If
// the file keeps a language that the translations will not be in, the sink is warned.
bool takes_target_language(std::string_view named, std::size_t line, const DocumentOptions& options,
                           DocumentSink& sink);

}  // namespace tolk
