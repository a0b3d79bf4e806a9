#include "base/output.h"

#include <fcntl.h>

#include <system_error>

#include "base/error.h"

namespace tolk {

Output::Output(const std::filesystem::path& path, const std::filesystem::path& input) {
  if (const auto extension = path.extension();
      extension == ".gz" || extension == ".xz" || extension == ".zst") {
    throw Error("cannot write {}: output is plain text. Choose another name, or pipe it to a compressor",
                path.string());
  }
  const std::filesystem::path read = input == "-" ? "/dev/stdin" : input;
  std::error_code ignored;
  const bool reads_file = std::filesystem::is_regular_file(read, ignored);

  // Opening /dev/stdout anew would empty a file that the shell appends to.
  if (File standard = File::standard_output(); path == "-" || standard.is(path)) {
    if (reads_file && standard.is(read)) {
      throw Error("standard output is the input file {}. Send it to another file", read.string());
    }
    direct_ = std::move(standard);
  } else if (reads_file && std::filesystem::equivalent(path, read, ignored)) {
    staged_.emplace(path);
  } else {
    direct_.emplace(path, O_WRONLY | O_CREAT | O_TRUNC);
  }
}

void Output::write(std::string_view text) {
  constexpr std::size_t capacity = 1 << 16;
  buffer_ += text;
  if (buffer_.size() >= capacity) flush();
}

void Output::flush() {
  if (staged_) staged_->write(buffer_);
  if (direct_) direct_->write(buffer_);
  buffer_.clear();
}

void Output::close() {
  flush();
  if (staged_) staged_->commit();
  if (direct_) direct_->close();
}

}  // namespace tolk
