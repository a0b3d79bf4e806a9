#include "base/output.h"

#include <fcntl.h>

#include <system_error>

#include "base/error.h"

namespace tolk {
namespace {

void refuse_output_over(const std::filesystem::path& input, const std::filesystem::path& output) {
  const std::filesystem::path read = input == "-" ? "/dev/stdin" : input;
  const std::filesystem::path written = output == "-" ? "/dev/stdout" : output;
  std::error_code ignored;
  if (std::filesystem::is_regular_file(read, ignored) &&
      std::filesystem::equivalent(read, written, ignored)) {
    throw Error("the output {} is the same file as the input. Write to another file", written.string());
  }
}

File open_output(const std::filesystem::path& path, const std::filesystem::path& input) {
  if (const auto extension = path.extension();
      extension == ".gz" || extension == ".xz" || extension == ".zst") {
    throw Error("cannot write {}: output is plain text. Choose another name, or pipe it to a compressor",
                path.string());
  }
  refuse_output_over(input, path);
  // Opening /dev/stdout anew would empty a file that the shell appends to.
  if (path == "-" || path == "/dev/stdout") return File::standard_output();
  return {path, O_WRONLY | O_CREAT | O_TRUNC};
}

}  // namespace

Output::Output(const std::filesystem::path& path, const std::filesystem::path& input)
    : file_(open_output(path, input)) {}

void Output::write(std::string_view text) {
  constexpr std::size_t capacity = 1 << 16;
  buffer_ += text;
  if (buffer_.size() >= capacity) flush();
}

void Output::flush() {
  file_.write(buffer_);
  buffer_.clear();
}

void Output::close() {
  flush();
  file_.close();
}

}  // namespace tolk
