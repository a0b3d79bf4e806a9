#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

// For the formats whose parsers need all of a file at once.
namespace tolk {

struct WholeText {
  std::string text;          // in UTF-8, with its line ends, and without a BOM
  std::string bom_encoding;  // empty if there is no BOM
};

// Decodes as LineReader does. More than max_document_mib is an Error.
WholeText read_whole_text(const std::filesystem::path& path, const std::string& encoding);

// The start of a file, for finding a declaration of its encoding. Latin-1 accepts any bytes.
std::string first_block_as_latin1(const std::filesystem::path& path);

// Finds the lines of offsets in a text. It is quick if they mostly ascend.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text) {}

  std::size_t line_at(std::size_t offset);

 private:
  std::string_view text_;
  std::size_t offset_ = 0;
  std::size_t line_ = 1;
};

}  // namespace tolk
