#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include "base/output.h"

namespace tolk {

// Writes a float32 matrix in NumPy's format, some rows at a time. The header needs their number and so is
// written last: until finish(), NumPy refuses the file.
class NpyWriter {
 public:
  // `output` is a new file at `path`, and must outlive this.
  NpyWriter(Output& output, std::filesystem::path path, int columns);

  // Whole rows, end to end.
  void add(std::span<const float> values);
  std::size_t rows() const { return rows_; }

  // Comes after closing the output.
  void finish() const;

 private:
  Output& output_;
  std::filesystem::path path_;
  int columns_;
  std::size_t rows_ = 0;
};

}  // namespace tolk
