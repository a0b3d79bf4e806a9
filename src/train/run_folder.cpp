#include "train/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/files.h"
#include "train/checkpoints.h"

namespace tolk {
namespace {

bool make_run_folder(const std::filesystem::path& folder) {
  std::error_code error;
  const bool made = std::filesystem::create_directories(folder, error);
  if (error)
    throw Error("cannot make the folder {}: {}. Choose another --out.", folder.string(), error.message());
  return made;
}

}  // namespace

RunFolder::Lock::Lock(std::filesystem::path folder)
    : folder_(std::move(folder)),
      made_(make_run_folder(folder_)),
      descriptor_(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ < 0) {
    throw Error("cannot open the folder {}: {}. Choose another --out.", folder_.string(),
                std::strerror(errno));
  }
  // Any other failure means a file system without locks, which is no reason not to train.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw Error("another process is training in {}. Wait for it, or choose another --out.", folder_.string());
  }
}

RunFolder::Lock::~Lock() {
  if (made_) rmdir(folder_.c_str());
  close(descriptor_);
}

RunFolder::RunFolder(std::filesystem::path path)
    : path_(std::move(path)), lock_(std::make_unique<Lock>(path_)) {
  if (started()) {
    read_record();
    restore_folder(model());
  } else if (!std::filesystem::exists(record())) {
    refuse_foreign_files();
  }
}

RunFolder RunFolder::of_another(std::filesystem::path path) {
  RunFolder folder;
  folder.path_ = std::move(path);
  if (folder.started()) return folder;
  throw Error("this rank does not see the run in {}. Choose an --out that all machines share.",
              folder.path_.string());
}

bool RunFolder::started() const {
  return std::filesystem::exists(record()) && !std::filesystem::is_empty(record());
}

// An empty record claims the folder and a full one ends the set-up, so a kill in between is harmless.
void RunFolder::start(const std::string& recipe_yaml, const DataHashes& data,
                      const Vocabularies& vocabularies) const {
  make_run_folder(checkpoints());
  File(record(), O_WRONLY | O_CREAT).close();
  save_vocabularies(checkpoints(), vocabularies);
  write_recipe(recipe_yaml);
  write_file_atomically(record(), fmt::format("format: {}\ntrain_sha256: {}\nvalid_sha256: {}\n", run_format,
                                              data.train, data.valid));
}

void RunFolder::check_data(const DataHashes& data) const {
  const auto check = [&](std::string_view key, const std::string& before, const std::string& now) {
    if (before == now) return;
    throw Error(
        "{} holds a run on other data: the text of {} had the hash {:.12} and now has {:.12}. "
        "Choose another --out, or go back to that data.",
        path().string(), key, before, now);
  };
  const DataHashes before = read_record();
  check("data.train", before.train, data.train);
  check("data.valid", before.valid, data.valid);
}

void RunFolder::write_recipe(const std::string& recipe_yaml) const {
  write_file_atomically(path() / "recipe.yaml", recipe_yaml);
  write_file_atomically(recipe_so_far(), recipe_yaml);
}

DataHashes RunFolder::read_record() const {
  Section keys = Section::read(record());
  check_run_format(keys.integer("format", run_format, {.min = 1}), record());
  DataHashes data{keys.text("train_sha256", ""), keys.text("valid_sha256", "")};
  keys.refuse_unread();
  return data;
}

void RunFolder::refuse_foreign_files() const {
  for (const auto& entry : std::filesystem::directory_iterator(path())) {
    if (entry.path() == checkpoints() && entry.is_directory() && std::filesystem::is_empty(entry)) continue;
    throw Error("{} holds {}, but no run that can be resumed. Choose a new or empty folder for --out.",
                path().string(), entry.path().filename().string());
  }
}

}  // namespace tolk
