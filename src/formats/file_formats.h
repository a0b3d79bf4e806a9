#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// src/formats reads users' files: io/ as bytes, lines and XML, po/, xliff/ and pages/ as units, tables/ and
// memories/ as rows and sentence pairs (start at pairs.h), and documents/ for translating in place. This
// header tells which format a file has, and whether a command can read it. Every reader asks here first, so
// that a structured file is never taken for plain lines.
namespace tolk {

enum class FileFormat { text, tsv, csv, jsonl, tmx, xliff, po, srt, vtt, html, markdown, json };

// What a file is read for.
enum class FileUse {
  lines,         // one text a line
  tabbed_lines,  // the same, where a tab may separate two texts
  parallel,      // one side of a corpus
  translation,   // lines, or a document
  pairs,         // both sides in one file; plain text is read as TSV
  scoring,       // lines or pairs
  table,         // rows and columns; plain text is read as TSV
};

// The formats that can be named for this use, as --input-format and a recipe's `format` spell them.
std::vector<std::string_view> format_names(FileUse use);
std::optional<FileFormat> format_named(std::string_view name);

// The format that the user has `named`, or else the extension's, or else text. One that does not suit `use`
// is an Error that names a converter.
FileFormat input_format(const std::filesystem::path& path, std::optional<FileFormat> named, FileUse use);

// The extension's format, if it is one that tolk reads.
std::optional<FileFormat> format_of_extension(const std::filesystem::path& path);

// The format in which a file of this name is translated, if there is one. It is text only for .txt.
std::optional<FileFormat> document_format_of_extension(const std::filesystem::path& path);

// What to do with a file of this name, which holds text in a format that is not translated. Empty for any
// other.
std::string_view remedy_for_translating(const std::filesystem::path& path);

// Whether a file of this format says which of its translations are approved.
inline bool has_review_states(FileFormat format) {
  return format == FileFormat::po || format == FileFormat::xliff;
}

// Whether a file of this format can hold both sources and targets.
bool holds_pairs(FileFormat format);

// Refuses text whose first lines are unmistakably markup. input_format() does this for a file, but cannot
// look into a pipe, so the pipe's reader calls it. `name` is for the message.
void refuse_markup(const std::string& name, std::span<const std::string> first_lines);

// Refuses an output whose extension names another format than the one that is `written`.
void check_output_format(const std::filesystem::path& path, FileFormat written);

}  // namespace tolk
