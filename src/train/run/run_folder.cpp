#include "train/run/run_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <sstream>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "train/run/checkpoints.h"
#include "train/run/metrics_log.h"

namespace tolk {
namespace {

bool make_run_folder(const std::filesystem::path& folder) {
  std::error_code error;
  const bool made = std::filesystem::create_directories(folder, error);
  if (error)
    throw Error("cannot make the folder {}: {}. Choose another --out.", folder.string(), error.message());
  return made;
}

File open_run_folder(const std::filesystem::path& folder) {
  try {
    return {folder, O_RDONLY | O_DIRECTORY};
  } catch (const Error& error) {
    throw Error("{}. Choose another --out.", error.what());
  }
}

}  // namespace

// Makes the folder if need be, locks it, and removes it again if it then stays empty.
class RunFolder::Lock {
 public:
  explicit Lock(const std::filesystem::path& folder)
      : made_(make_run_folder(folder)), file_(open_run_folder(folder)) {
    if (file_.try_lock()) return;
    throw Error("another process is training in {}. Wait for it, or choose another --out.", folder.string());
  }
  ~Lock() {
    if (made_) rmdir(file_.name().c_str());
  }

 private:
  bool made_;
  File file_;
};

RunFolder::RunFolder(std::filesystem::path path)
    : path_(std::move(path)), lock_(std::make_shared<Lock>(path_)) {
  if (started()) {
    read_record();
    // On a network file system, earlier versions moved model/ aside while saving. A kill left it there.
    const std::filesystem::path aside = path_ / ".model.old";
    if (std::filesystem::exists(aside) && !std::filesystem::exists(model()))
      std::filesystem::rename(aside, model());
  } else if (!std::filesystem::exists(record())) {
    refuse_foreign_files();
  }
}

RunFolder RunFolder::unlocked(std::filesystem::path path) {
  RunFolder folder;
  folder.path_ = std::move(path);
  return folder;
}

RunFolder RunFolder::of_first_rank(std::filesystem::path path) {
  RunFolder folder = unlocked(std::move(path));
  if (folder.started()) return folder;
  throw Error("this rank does not see the run in {}. Choose an --out that all machines share.",
              folder.path_.string());
}

bool RunFolder::started() const {
  return std::filesystem::exists(record()) && !std::filesystem::is_empty(record());
}

// An empty run.yaml claims the folder, and a filled one ends the set-up, so a kill in between is harmless.
void RunFolder::start(const std::string& recipe_yaml, const yaml::Node& corpus_defaults,
                      const DataHashes& data, const Vocabularies& vocabularies) const {
  make_run_folder(checkpoints());
  File(record(), O_WRONLY | O_CREAT | O_TRUNC).close();
  save_vocabularies(checkpoints(), vocabularies);
  write_recipe(recipe_yaml);
  std::filesystem::remove(defaults_file());
  if (!corpus_defaults.children.empty()) write_file_atomically(defaults_file(), yaml::write(corpus_defaults));
  write_record({run_format, data});
}

yaml::Node RunFolder::corpus_defaults() const {
  if (!std::filesystem::exists(defaults_file())) return {};
  yaml::Node keys = yaml::parse_file(read_file(defaults_file()), defaults_file());
  if (keys.kind == yaml::Node::Kind::mapping) return keys;
  throw Error("{} is damaged. Delete it, and resume with `tolk train {} --out {}`.", defaults_file().string(),
              recipe().string(), path().string());
}

bool RunFolder::has_model() const { return std::filesystem::exists(model() / weights_file); }

std::uint64_t RunFolder::model_checksum() const {
  try {
    return SafetensorsReader(model() / weights_file).checksum();
  } catch (const Error&) {
    return 0;
  }
}

bool RunFolder::has_weights() const { return has_model() || Checkpoints(checkpoints()).any(); }

void RunFolder::note_checkpoint() const {
  Record fields = read_record();
  if (!std::exchange(fields.checkpointed, true)) write_record(fields);
}

void RunFolder::check_checkpoints() const {
  if (!has_model() || Checkpoints(checkpoints()).any()) return;
  // Earlier versions did not note their checkpoints, but a run that has ended had one.
  if (!read_record().checkpointed && !MetricsLog::has_ended(metrics())) return;
  throw Error(
      "{0} has lost its checkpoints, so training would start again and replace its model. To go on from that "
      "model, give another --out and --set model.from={0}. To train here from the start, delete {1}.",
      path().string(), model().string());
}

void RunFolder::check_data(const DataHashes& data, bool taught) const {
  const auto check = [&](std::string_view key, const std::string& before, const std::string& now,
                         std::string_view hint) {
    if (before == now) return;
    throw Error(
        "{} holds a run on other data: the text of {} had the hash {:.12} and now has {:.12}. {}"
        "Choose another --out, or go back to that data.",
        path().string(), key, before, now, hint);
  };
  const DataHashes before = read_record().data;
  check("data.train", before.train, data.train,
        taught ? "A teacher whose weights or settings have changed writes other text. To keep what this run "
                 "has learned, make it the model.from of a new one. "
               : "");
  check("data.valid", before.valid, data.valid, "");
}

void RunFolder::write_recipe(const std::string& recipe_yaml) const {
  write_file_atomically(recipe(), recipe_yaml);
  write_file_atomically(recipe_so_far(), recipe_yaml);
}

std::string RunFolder::recipe_history() const {
  std::istringstream lines(read_file(recipe_so_far()));
  std::string history;
  for (std::string line; std::getline(lines, line) && line.starts_with('#');) history += line + '\n';
  return history;
}

RunFolder::Record RunFolder::read_record() const {
  Section keys = Section::read(record());
  const int format = keys.integer("format", run_format, {.min = 1});
  check_run_format(format, record());
  Record fields{format,
                {keys.text("train_sha256", ""), keys.text("valid_sha256", "")},
                keys.flag("checkpointed", false)};
  keys.refuse_unread();
  return fields;
}

void RunFolder::write_record(const Record& fields) const {
  write_file_atomically(
      record(), fmt::format("format: {}\ntrain_sha256: {}\nvalid_sha256: {}\ncheckpointed: {}\n",
                            fields.format, fields.data.train, fields.data.valid, fields.checkpointed));
}

void RunFolder::refuse_foreign_files() const {
  for (const std::filesystem::path& entry : folder_entries(path())) {
    if (entry == checkpoints() && std::filesystem::is_directory(entry) && std::filesystem::is_empty(entry))
      continue;
    throw Error("{} holds {}, but no run that can be resumed. Choose a new or empty folder for --out.",
                path().string(), entry.filename().string());
  }
}

}  // namespace tolk
