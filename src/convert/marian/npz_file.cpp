#include "convert/marian/npz_file.h"

#include <charconv>
#include <map>
#include <memory>

#include "base/error.h"
#include "convert/zip_archive.h"
#include "store/safetensors.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr std::size_t npy_preamble_bytes = 10;  // the magic string, the version 1.0, and the header's length

struct NpyType {
  const char* name;  // as in ForeignTensor
  std::uint64_t bytes;
};

// The header is a Python dictionary, such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }.
std::string_view npy_field(std::string_view header, std::string_view opening, char closing) {
  const std::size_t at = header.find(opening);
  if (at == std::string_view::npos) return {};
  header.remove_prefix(at + opening.size());
  return header.substr(0, header.find(closing));
}

ForeignTensor open_npy(const std::shared_ptr<ZipArchive>& archive, const ZipArchive::Entry& entry,
                       const std::string& file) {
  static const std::map<std::string_view, NpyType> types = {
      {"f2", {"F16", 2}}, {"f4", {"F32", 4}}, {"f8", {"F64", 8}}, {"i1", {"I8", 1}}, {"u1", {"U8", 1}}};
  const auto damage = [&](std::string_view cause) {
    return damaged_file(file, fmt::format("'{}' {}", excerpt(entry.name), cause));
  };
  const std::string start = archive->read_start(entry.name, npy_preamble_bytes + UINT16_MAX);
  if (!entry.name.ends_with(".npy") || !start.starts_with("\x93NUMPY\x01") ||
      start.size() < npy_preamble_bytes)
    throw damage("is no NumPy array");
  const std::size_t length =
      static_cast<unsigned char>(start[8]) + 256 * static_cast<unsigned char>(start[9]);
  const std::string_view header = std::string_view(start).substr(npy_preamble_bytes, length);

  const std::string_view description = npy_field(header, "'descr': '", '\'');
  const auto type =
      description.size() == 3 && description[0] != '>' ? types.find(description.substr(1)) : types.end();
  if (type == types.end() || npy_field(header, "'fortran_order': ", ',') != "False")
    throw damage("has a type or an order that Marian does not write");
  Shape shape;
  for (std::string_view size : split_at_any(npy_field(header, "'shape': (", ')'), ",")) {
    if ((size = trim(size)).empty()) continue;
    if (std::from_chars(size.begin(), size.end(), shape.emplace_back()).ec != std::errc())
      throw damage("has no shape");
  }
  // The model is allocated by shape before any array is read. Deflate shrinks nothing more than 1,032 times.
  const std::uint64_t offset = npy_preamble_bytes + length;
  if (entry.size < offset || entry.size / 1032 > std::filesystem::file_size(file) ||
      element_count({element_count(shape), type->second.bytes}) != entry.size - offset)
    throw damage("has a size that disagrees with its shape");
  return {file, entry.name.substr(0, entry.name.rfind('.')), type->second.name, shape,
          [archive, entry, offset] { return archive->read(entry.name, entry.size).erase(0, offset); }};
}

}  // namespace

TensorTable open_npz_table(const std::filesystem::path& path) {
  const auto archive = std::make_shared<ZipArchive>(path.string());
  TensorTable table;
  for (const ZipArchive::Entry& entry : archive->entries()) {
    ForeignTensor tensor = open_npy(archive, entry, path.string());
    table[tensor.name] = tensor;
  }
  return table;
}

ForeignTensor transposed(ForeignTensor matrix) {
  if (matrix.shape.size() != 2) return matrix;
  const std::size_t rows = matrix.shape[0];
  const std::size_t cols = matrix.shape[1];
  const auto bytes = [matrix, rows, cols] {
    const std::vector<float> values = matrix.values();
    std::vector<float> swapped(values.size());
    for (std::size_t place = 0; place < values.size(); ++place)
      swapped[place % cols * rows + place / cols] = values[place];
    return std::string(reinterpret_cast<const char*>(swapped.data()), swapped.size() * sizeof(float));
  };
  return {matrix.file, matrix.name, "F32", {cols, rows}, bytes};
}

}  // namespace tolk
