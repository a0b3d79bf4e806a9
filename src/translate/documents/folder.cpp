#include "translate/documents/folder.h"

#include <fcntl.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/sha256.h"
#include "formats/io/byte_source.h"
#include "text/unicode.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

constexpr const char* list_of_written_files = ".tolk-written.sha256";

// Programs read these, although their extensions are those of documents.
constexpr auto names_of_settings = std::to_array<const char*>(
    {"robots.txt", "CMakeLists.txt", "requirements*.txt", "package.json", "package-lock.json",
     "composer.json", "[jt]sconfig*.json", "manifest.json", "*.schema.json"});

bool matches(const char* pattern, const fs::path& relative) {
  return fnmatch(pattern, relative.c_str(), 0) == 0 || fnmatch(pattern, relative.filename().c_str(), 0) == 0;
}

class FolderLister {
 public:
  FolderLister(const fs::path& folder, const FolderSelection& selection)
      : folder_(folder), selection_(selection) {}

  std::vector<FolderFile> list() && {
    add_folder("");
    for (const std::string& pattern : selection_.exclude) {
      if (!used_patterns_.contains(pattern))
        log::warn("--exclude {} matches nothing in {}.", pattern, folder_.string());
    }
    for (const auto& [extension, files] : untranslated_) {
      log::warn("{}: {} {} {} copied, and not translated, such as {}. {}.", folder_.string(), files.size(),
                extension, files.size() == 1 ? "file is" : "files are", files.front().string(),
                remedy_for_translating(files.front()));
    }
    std::map<fs::path, fs::path> sources;
    for (const FolderFile& file : files_) {
      if (sources.emplace(file.target, file.source).second) continue;
      throw Error("{} and {} would both be written as {}. Leave one out with --exclude",
                  (folder_ / sources[file.target]).string(), (folder_ / file.source).string(),
                  file.target.string());
    }
    return std::move(files_);
  }

 private:
  bool is_excluded(const fs::path& relative) {
    const auto pattern = std::ranges::find_if(selection_.exclude, [&](const std::string& one) {
      return matches(one.substr(0, one.find_last_not_of('/') + 1).c_str(), relative);
    });
    if (pattern != selection_.exclude.end()) used_patterns_.insert(*pattern);
    return pattern != selection_.exclude.end();
  }

  void add_folder(const fs::path& relative) {
    std::error_code error;
    std::set<fs::path> names;
    for (fs::directory_iterator entry(folder_ / relative, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
      names.insert(entry->path().filename());
    if (error)
      throw Error("cannot read {}: {}. Leave it out with --exclude", (folder_ / relative).string(),
                  error.message());
    for (const fs::path& name : names) {
      const fs::path path = folder_ / relative / name;
      if (is_excluded(relative / name) || name.native().starts_with('.') ||
          std::ranges::any_of(selection_.left_out,
                              [&](const fs::path& other) { return fs::equivalent(path, other, error); }))
        continue;
      if (fs::is_regular_file(path, error)) {
        add_file(relative / name);
      } else if (fs::exists(path / list_of_written_files, error)) {
        log::info("{} is left out, since it is a translation.", path.string());
      } else if (fs::is_directory(fs::symlink_status(path, error))) {
        add_folder(relative / name);
      } else {
        log::warn("{} is left out: it is a link to a folder, a broken link, or no file.", path.string());
      }
    }
  }

  void add_file(const fs::path& relative) {
    FolderFile file = {relative, relative, document_format_of_extension(relative)};
    if (file.format == FileFormat::jsonl && !selection_.has_columns) file.format.reset();
    if (!file.format && !selection_.format && !remedy_for_translating(relative).empty())
      untranslated_[format_extension(relative)].push_back(relative);
    if ((selection_.format && file.format != selection_.format) ||
        std::ranges::any_of(names_of_settings, [&](const char* name) { return matches(name, relative); }))
      file.format.reset();
    if (file.format && compression_of(relative.extension().string()) != Compression::none)
      file.target.replace_extension();
    if (file.format && format_extension(relative) == ".pot") file.target.replace_extension(".po");
    files_.push_back(std::move(file));
  }

  const fs::path& folder_;
  const FolderSelection& selection_;
  std::vector<FolderFile> files_;
  std::set<std::string> used_patterns_;
  std::map<std::string, std::vector<fs::path>> untranslated_;  // by extension
};

std::optional<std::string> checksum_of(const fs::path& path) {
  std::error_code missing;
  if (!fs::exists(path, missing)) return std::nullopt;
  return fs::is_regular_file(path, missing) ? sha256(read_file(path)) : "";
}

void make_folders(const fs::path& folder) {
  if (std::error_code error; !fs::create_directories(folder, error) && error)
    throw Error("cannot make the folder {}: {}. Write to another", folder.string(), error.message());
}

std::string checksum_line(const std::string& checksum, const std::string& file) {
  return file.find('\n') == std::string::npos ? fmt::format("{}  {}\n", checksum, file) : "";
}

}  // namespace

std::vector<FolderFile> list_folder(const fs::path& folder, const FolderSelection& selection) {
  return FolderLister(folder, selection).list();
}

OutputFolder::OutputFolder(fs::path folder, const fs::path& input)
    : folder_(std::move(folder)), list_(folder_ / list_of_written_files) {
  std::error_code missing;
  if (folder_ == "-" || (fs::exists(folder_, missing) && !fs::is_directory(folder_, missing)))
    throw UsageError("{} is a folder, so name a folder with -o too.", input.string());
  if (resolve_links(folder_) == resolve_links(input))
    throw Error("the output {} is the same folder as the input. Write to another", folder_.string());
  if (!fs::exists(list_, missing)) return;
  const std::string list = read_file(list_);
  for (const std::string_view line : split_at_any(list, "\r\n")) {
    if (const std::size_t gap = line.find("  "); gap != std::string_view::npos)
      checksums_[std::string(line.substr(gap + 2))].emplace(line.substr(0, gap));
  }
}

bool OutputFolder::is_foreign(const fs::path& file) const {
  const std::optional<std::string> checksum = checksum_of(folder_ / file);
  const auto known = checksums_.find(file.string());
  return checksum && (known == checksums_.end() || !known->second.contains(*checksum));
}

void OutputFolder::write(const fs::path& file, std::string_view bytes, bool ours) {
  const std::string checksum = sha256(bytes);
  make_folders((folder_ / file).parent_path());
  if (ours && checksums_[file.string()].insert(checksum).second) {
    File list(list_, O_WRONLY | O_CREAT | O_APPEND);
    list.write(checksum_line(checksum, file.string()));
    list.close();
  }
  if (checksum_of(folder_ / file) != checksum) write_file_atomically(folder_ / file, bytes);
  checksums_[file.string()] = ours ? std::set{checksum} : std::set<std::string>();
}

std::vector<std::string> OutputFolder::finish(const std::vector<FolderFile>& files) {
  std::set<std::string> current;
  for (const FolderFile& file : files) current.insert(file.target.string());
  std::vector<std::string> orphans;
  std::string list;
  for (const auto& [file, checksums] : checksums_) {
    if (std::error_code missing; !fs::exists(folder_ / file, missing)) continue;
    if (!current.contains(file)) orphans.push_back(file);
    for (const std::string& checksum : checksums) list += checksum_line(checksum, file);
  }
  make_folders(folder_);
  write_file_atomically(list_, list);
  return orphans;
}

}  // namespace tolk
