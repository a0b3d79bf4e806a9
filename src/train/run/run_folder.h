#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "store/model_folder.h"

// This folder has what a run keeps on disk: recipe, checkpoints and metrics. Start here.
namespace tolk {

// The SHA-256s of a run's training and validation text.
struct DataHashes {
  std::string train;
  std::string valid;

  bool operator==(const DataHashes&) const = default;
};

// The folder of a run, locked against other processes for as long as this lives.
class RunFolder {
 public:
  // Refuses a folder that is in use, or that holds anything but a run.
  explicit RunFolder(std::filesystem::path path);
  // For the other MPI ranks, to read the run that rank 0 has started and locked.
  static RunFolder of_first_rank(std::filesystem::path path);

  // To read a folder that need not hold a run.
  static RunFolder unlocked(std::filesystem::path path);

  // Whether start() was ever called on this folder.
  bool started() const;
  void start(const std::string& recipe_yaml, const yaml::Node& corpus_defaults, const DataHashes& data,
             const Vocabularies& vocabularies) const;

  // Those with which a started run began. See Recipe::corpus_defaults.
  yaml::Node corpus_defaults() const;

  // The run_format with which a started run began.
  int format() const { return read_record().format; }

  bool has_model() const;
  // Tells one set of weights in model/ from another. 0 if they cannot be read.
  std::uint64_t model_checksum() const;
  // Whether a model or a checkpoint would be lost if the run began again.
  bool has_weights() const;
  // The same for a folder that need not hold a run.
  bool holds_trained_run() const { return started() && has_weights(); }

  // Records that the run has had a checkpoint. check_checkpoints() can then tell a run whose checkpoints were
  // deleted from one that was killed before its first.
  void note_checkpoint() const;
  // Refuses a run that would begin again for lack of checkpoints, and so replace its model.
  void check_checkpoints() const;

  bool has_data(const DataHashes& data) const { return read_record().data == data; }
  // Refuses other data than the run started with. `taught` says that a teacher wrote some of it.
  void check_data(const DataHashes& data, bool taught = false) const;

  void write_recipe(const std::string& recipe_yaml) const;
  // The comment lines at the top of recipe_so_far(), which list values that changed during the run.
  std::string recipe_history() const;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path recipe() const { return path() / "recipe.yaml"; }
  std::filesystem::path metrics() const { return path() / "metrics.jsonl"; }
  std::filesystem::path model() const { return path() / "model"; }
  std::filesystem::path test() const { return path() / "test"; }
  std::filesystem::path checkpoints() const { return path() / "checkpoints"; }
  // The recipe that the run was last trained with. Users may edit recipe(), but not this copy.
  std::filesystem::path recipe_so_far() const { return checkpoints() / "recipe.yaml"; }
  std::filesystem::path record() const { return checkpoints() / "run.yaml"; }

 private:
  class Lock;

  // The contents of checkpoints/run.yaml.
  struct Record {
    int format = 0;
    DataHashes data;
    bool checkpointed = false;
  };

  RunFolder() = default;

  std::filesystem::path defaults_file() const { return checkpoints() / "defaults.yaml"; }
  Record read_record() const;
  void write_record(const Record& fields) const;
  void refuse_foreign_files() const;

  std::filesystem::path path_;
  std::shared_ptr<Lock> lock_;
};

}  // namespace tolk
