#include "convert/zip_archive.h"

#include <zip.h>

#include <array>

#include "base/error.h"
#include "store/safetensors.h"

namespace tolk {

ZipArchive::ZipArchive(std::string file)
    : file_(std::move(file)), zip_(zip_open(file_.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
  zip_stat_t status;
  while (zip_ && zip_stat_index(zip_.get(), entries_.size(), ZIP_FL_ENC_RAW, &status) == 0)
    entries_.push_back({status.name, status.size});
  if (entries_.empty()) throw damaged_file(file_, "it is cut short, or its list of contents is broken");
}

bool ZipArchive::has(const std::string& name) const {
  return zip_name_locate(zip_.get(), name.c_str(), ZIP_FL_ENC_RAW) >= 0;
}

std::string ZipArchive::read(const std::string& name, std::uint64_t max_bytes) const {
  std::string bytes = read_start(name, max_bytes);
  if (bytes.size() > max_bytes) throw damaged_file(file_, fmt::format("{} is too long", name));
  return bytes;
}

// Reading to the end has libzip check the entry's CRC.
std::string ZipArchive::read_start(const std::string& name, std::uint64_t bytes) const {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(
      zip_fopen(zip_.get(), name.c_str(), ZIP_FL_ENC_RAW), zip_fclose);
  if (!entry) throw damaged_file(file_, fmt::format("{}: {}", name, zip_strerror(zip_.get())));
  std::string start;
  std::array<char, 1 << 16> block;
  while (start.size() <= bytes) {
    const zip_int64_t count = zip_fread(entry.get(), block.data(), block.size());
    if (count < 0) throw damaged_file(file_, fmt::format("{}: {}", name, zip_file_strerror(entry.get())));
    if (count == 0) break;
    start.append(block.data(), count);
  }
  return start;
}

}  // namespace tolk
