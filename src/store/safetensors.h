#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "tensor/matrix.h"

namespace tolk {

struct NamedMatrix {
  std::string name;
  Matrix values;
  bool is_vector = false;  // a single row that is written with the shape [cols]
};

using Metadata = std::map<std::string, std::string>;

// What to throw about a file of weights that cannot be right.
Error damaged_file(const std::string& file, const std::string& cause);

// Writes each matrix as F32 of shape [rows, cols], straight from its memory. The file appears whole or
// not at all.
void write_safetensors(const std::filesystem::path& path, std::span<const NamedMatrix> tensors,
                       const Metadata& metadata = {});

// Opening checks the header against the size of the file, so a cut or damaged file is an Error at once.
class SafetensorsReader {
 public:
  struct Entry {
    std::string type;
    std::vector<std::uint64_t> shape;
    std::uint64_t begin = 0;  // counted from the end of the header
    std::uint64_t end = 0;
  };

  explicit SafetensorsReader(std::filesystem::path path);

  const Metadata& metadata() const { return metadata_; }

  // Fills the matrices. The file must hold exactly these tensors, in these shapes, with finite values.
  void read(std::span<const NamedMatrix> tensors);

  // For other programs' files, whose tensors have any type and rank.
  const std::map<std::string, Entry>& entries() const { return entries_; }
  std::string bytes(const Entry& entry);

 private:
  void parse_header(const std::string& header);
  void check_layout(std::uint64_t data_bytes) const;
  void check_fit(std::span<const NamedMatrix> tensors) const;
  void read_bytes(void* bytes, std::size_t count);
  [[noreturn]] void damaged(const std::string& cause) const;

  std::filesystem::path path_;
  std::ifstream file_;
  std::uint64_t data_start_ = 0;
  std::map<std::string, Entry> entries_;
  Metadata metadata_;
};

}  // namespace tolk
