#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct zip;

namespace tolk {

// A zip file of tensors: PyTorch's newer format, or NumPy's .npz. Any fault in it is an Error.
class ZipArchive {
 public:
  // It must have an entry.
  explicit ZipArchive(std::string file);

  struct Entry {
    std::string name;
    std::uint64_t size = 0;  // as the list of contents states it
  };
  const std::vector<Entry>& entries() const { return entries_; }
  bool has(const std::string& name) const;

  // A whole entry, whose checksum is then checked.
  std::string read(const std::string& name, std::uint64_t max_bytes) const;
  // At least its first `bytes`, unless it is shorter.
  std::string read_start(const std::string& name, std::uint64_t bytes) const;

 private:
  std::string file_;
  std::unique_ptr<zip, void (*)(zip*)> zip_;
  std::vector<Entry> entries_;
};

}  // namespace tolk
