#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/file_formats.h"

// The two folders of a translation.
namespace tolk {

struct FolderFile {
  std::filesystem::path source;  // these two are relative to their folders
  std::filesystem::path target;
  std::optional<FileFormat> format;  // none for a file that is copied
};

struct FolderSelection {
  std::optional<FileFormat> format;  // if set, only files of this format are translated
  std::vector<std::string> exclude;
  bool has_columns = false;  // whether JSON Lines can be translated
  std::vector<std::filesystem::path> left_out;
};

// The files below `folder` in the order of their names, without hidden and excluded ones, and earlier
// outputs. It warns of those with text that cannot be translated.
std::vector<FolderFile> list_folder(const std::filesystem::path& folder, const FolderSelection& selection);

// Keeps the checksum of each file that it writes, in the format of sha256sum, so that a later run can tell
// its own files from those that a person has written or changed.
class OutputFolder {
 public:
  // Refuses a file, and `input` itself.
  OutputFolder(std::filesystem::path folder, const std::filesystem::path& input);

  // Whether the file exists, and is not as it was written.
  bool is_foreign(const std::filesystem::path& file) const;

  // A file that has these bytes already is not touched. One that is not `ours` stays foreign.
  void write(const std::filesystem::path& file, std::string_view bytes, bool ours = true);

  // Ends a run, and returns the files of earlier runs that are still there but not among `files`.
  std::vector<std::string> finish(const std::vector<FolderFile>& files);

 private:
  std::filesystem::path folder_;
  std::filesystem::path list_;
  // By file. A run that was killed may have left either of two.
  std::map<std::string, std::set<std::string>> checksums_;
};

}  // namespace tolk
