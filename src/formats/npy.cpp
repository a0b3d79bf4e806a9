#include "formats/npy.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <bit>
#include <string>
#include <utility>

namespace tolk {
namespace {

constexpr std::size_t npy_header_size = 128;

static_assert(std::endian::native == std::endian::little);

}  // namespace

NpyWriter::NpyWriter(Output& output, std::filesystem::path path, int columns)
    : output_(output), path_(std::move(path)), columns_(columns) {
  output_.write(std::string(npy_header_size, '\0'));
}

void NpyWriter::add(std::span<const float> values) {
  output_.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  rows_ += values.size() / columns_;
}

void NpyWriter::finish() const {
  // The signature, version 1.0, and how many bytes of the header follow.
  std::string header = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, npy_header_size - 10, 0};
  header += fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows_, columns_);
  header.resize(npy_header_size, ' ');
  header.back() = '\n';
  File file(path_, O_WRONLY);
  file.write(header);
  file.close();
}

}  // namespace tolk
