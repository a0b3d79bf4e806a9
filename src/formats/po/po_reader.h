#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/io/lines.h"
#include "formats/po/gettext.h"

// This folder parses gettext's PO files, for memories/ and documents/. Start here.
namespace tolk {

// A message with the comments above it and the blank lines below, as the file has them, in UTF-8.
struct PoEntry {
  std::string text;
  std::optional<PoMessage> message;  // none for an obsolete one, or for comments at the end
  std::size_t line = 0;              // of its first keyword

  // Offsets in `text`.
  std::optional<std::size_t> flags;  // just after the last "#,"
  std::size_t below_comments = 0;    // where a line of flags belongs
  std::vector<std::size_t> forms;    // the start of each msgstr's line
  std::size_t forms_end = 0;         // the end of the last msgstr, before any comment in its line
};

// Cuts a PO file into entries and has libgettextpo parse each alone. Given a whole file, that library would
// hold all of it, tell no message's place, and write it back in a layout of its own and without unknown
// flags.
class PoReader {
 public:
  // A BOM decides the encoding, else `encoding` if that is not empty, else the header's charset.
  PoReader(const std::filesystem::path& path, const std::string& encoding);

  std::optional<PoEntry> next();

 private:
  // Reads the next entry's lines into `entry`, and returns its flags and statements for libgettextpo.
  std::string read_entry(PoEntry& entry);
  void parse(const std::string& statements, PoEntry& entry) const;
  static std::string encoding_of(const std::filesystem::path& path);

  LineReader lines_;
  std::optional<std::string> ahead_;  // the next entry's first line
};

// What stands between a string's outer quotation marks. As gettext writes it, one of several lines starts on
// a line of its own, and each LF ends a line.
std::string po_escaped(std::string_view text, std::string_view line_end);

// How the note on a translation starts. It is a translator's comment, which msgmerge keeps.
inline constexpr std::string_view po_note_start = "# tolk: ";

// The msgstr of a PO file's header, with its charset set to UTF-8.
std::string with_utf8_charset(std::string header);

}  // namespace tolk
