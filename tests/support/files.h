#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tolk {

// A new, empty folder that goes away with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  // Writes a file inside the folder and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

// Makes any missing folders.
void write_bytes(const std::filesystem::path& path, std::string_view bytes);
std::string read_bytes(const std::filesystem::path& path);

// A path in the repository, such as "tests/samples/model".
std::filesystem::path source_path(const std::filesystem::path& name);

// A path under $TOLK_DATA, where data that the repository does not hold is kept. Empty if that is unset.
std::filesystem::path outside_data(const std::filesystem::path& name);

}  // namespace tolk

// Skips the test, saying why, unless outside_data(name) exists.
#define SKIP_WITHOUT_DATA(name)                           \
  if (!std::filesystem::exists(tolk::outside_data(name))) \
  GTEST_SKIP() << "needs " << (name) << " in the folder that TOLK_DATA names"
