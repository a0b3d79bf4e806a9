#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/files.h"

namespace tolk {

// Where a command's results go, through a buffer: a file, a device, a pipe, or "-" for standard output.
class Output {
 public:
  // `input` is what the command reads meanwhile ("-" for standard input). Writing to it is refused.
  explicit Output(const std::filesystem::path& path = "-", const std::filesystem::path& input = {});

  void write(std::string_view text);
  void flush();
  // Must be called: the destructor could not report a failed write, so it writes nothing.
  void close();

 private:
  File file_;
  std::string buffer_;
};

}  // namespace tolk
