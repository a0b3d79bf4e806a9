#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "tolk/tensor.h"

namespace tolk {

struct NamedMatrix {
  std::string name;
  Matrix values;
  bool is_vector = false;  // a single row that is written with the shape [cols]
  bool is_u32 = false;     // whether its 32-bit elements are integers, which are written as U32
};

using Metadata = std::map<std::string, std::string>;

// The error for a damaged file of weights.
Error damaged_file(const std::string& file, const std::string& cause);

// Writes each matrix with the shape [rows, cols], straight from its memory. The file appears whole or
// not at all. Its metadata gains `tolk_xxh3`: the XXH3-64 of each tensor in the order of their names, and
// last that of the other metadata.
void write_safetensors(const std::filesystem::path& path, std::span<const NamedMatrix> tensors,
                       const Metadata& metadata = {});

// What SafetensorsReader::checksum() would be for a file of these.
std::uint64_t tensors_checksum(std::span<const NamedMatrix> tensors);

enum class OtherTensors { refuse, ignore };

// Opening checks the header against the size of the file, so a cut or damaged file is an Error at once.
// A tensor is checked against its checksum when it is read. Other programs' files and older ones have none.
class SafetensorsReader {
 public:
  struct Entry {
    std::string type;
    std::vector<std::uint64_t> shape;
    std::uint64_t begin = 0;  // counted from the end of the header
    std::uint64_t end = 0;
    std::optional<std::uint64_t> checksum;
  };

  explicit SafetensorsReader(std::filesystem::path path);

  const Metadata& metadata() const { return metadata_; }
  std::uint64_t checksum() const;  // of all tensors, as the header states it

  // Fills the matrices. The file must hold these tensors, in these shapes, with finite values.
  void read(std::span<const NamedMatrix> tensors, OtherTensors others = OtherTensors::refuse) const;

  // Reading without a copy. map() checks the names and shapes as read() does. mapped() then checks the values
  // of one of those tensors, and returns a read-only view, which lasts as long as the result of map().
  std::shared_ptr<const MappedFile> map(std::span<const NamedMatrix> tensors) const;
  Matrix mapped(const std::string& name) const;

  // Compares names, types, shapes and bytes, but not the metadata.
  bool has_same_tensors(const SafetensorsReader& other) const;

  // For other programs' files, whose tensors have any type and rank.
  const std::map<std::string, Entry>& entries() const { return entries_; }
  std::string bytes(const Entry& entry) const;

 private:
  void parse_header(std::string_view header);
  void take_checksums();
  void verify_checksum(const Entry& entry) const;
  void check_values(const std::string& name, Matrix values) const;
  void check_layout(std::uint64_t data_bytes) const;
  void check_fit(std::span<const NamedMatrix> tensors, OtherTensors others = OtherTensors::refuse) const;
  std::string_view view(const Entry& entry) const {
    return data_.substr(entry.begin, entry.end - entry.begin);
  }
  [[noreturn]] void damaged(const std::string& cause) const;

  std::filesystem::path path_;
  std::shared_ptr<const MappedFile> file_;
  std::string_view data_;  // what follows the header
  std::map<std::string, Entry> entries_;
  Metadata metadata_;
  std::optional<std::uint64_t> metadata_checksum_;
};

}  // namespace tolk
