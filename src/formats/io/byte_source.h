#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

namespace tolk {

// The bytes of a file, or of standard input for "-", decompressed if its name ends in .gz, .xz or .zst.
// Compressed data that is damaged or cut short is an Error.
class ByteSource {
 public:
  explicit ByteSource(const std::filesystem::path& path);
  ByteSource(ByteSource&&) = delete;  // decompress_ refers to file_

  // Returns the next block, waiting for at least one byte. Empty at the end.
  std::string read();
  // Whether read() would return without waiting for a pipe or a terminal.
  bool ready() const { return spooled_ || decompress_ || file_->readable(); }

  const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::optional<std::string_view> spooled_;  // the unread part of a SpooledInput, in place of file_
  std::optional<File> file_;
  // Empty for a plain file. Returns 0 at the end, and throws std::ios_base::failure for bad data.
  std::function<std::size_t(char* buffer, std::size_t size)> decompress_;
};

// Lets standard input or a pipe be read several times, as XML, PO and documents are. It is copied to a
// temporary file, and while this object lives, every ByteSource of `path` reads the copy from its start.
// A regular file is left alone.
class SpooledInput {
 public:
  explicit SpooledInput(const std::filesystem::path& path);
  SpooledInput(const SpooledInput&) = delete;
  SpooledInput& operator=(const SpooledInput&) = delete;
  ~SpooledInput();

 private:
  std::filesystem::path path_;
  std::optional<MappedFile> copy_;
};

// While this object lives, every ByteSource of `path` on this thread reads `bytes`, which must outlive it.
// The path is only a name for messages.
class InputInMemory {
 public:
  InputInMemory(std::filesystem::path path, std::string_view bytes);
  InputInMemory(const InputInMemory&) = delete;
  InputInMemory& operator=(const InputInMemory&) = delete;
  ~InputInMemory();

  const std::filesystem::path& path() const { return path_; }
  std::string_view bytes() const { return bytes_; }

 private:
  std::filesystem::path path_;
  std::string_view bytes_;
  const InputInMemory* outer_;
};

// For messages: the path, or "standard input" for "-".
std::string input_name(const std::filesystem::path& path);

// The extension in lower case, without that of any compression: ".tsv" for "pairs.TSV.gz".
std::string format_extension(const std::filesystem::path& path);

}  // namespace tolk
