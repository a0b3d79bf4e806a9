#include "compare/protocol/training_data.h"

#include "base/error.h"
#include "base/log.h"
#include "train/data/dataset.h"

namespace tolk {
namespace {

// A run without weights starts again anyway, so its earlier data does not matter.
bool trained_on_other_data(const std::filesystem::path& folder, const DataFacts& data) {
  const RunFolder run = RunFolder::unlocked(folder);
  return !folder.empty() && run.holds_trained_run() &&
         Section::read(run.record()).text("train_sha256", data.hash) != data.hash;
}

}  // namespace

TrainingData::TrainingData(std::span<const ComparedSystem> systems, bool on_valid) : on_valid_(on_valid) {
  for (const ComparedSystem& system : systems) {
    if (!system.recipe()) continue;
    try {
      const std::string keys = data_keys_of(*system.recipe());
      if (!summaries_.contains(keys)) {
        // The notices about an existing run's data were given when it was trained.
        const log::Muted muted([&](const std::string& /*line*/) { return !system.trained_here; });
        const log::Transcript transcript;
        const Dataset data = read_dataset(system.recipe()->data, !on_valid);
        summaries_[keys] = {{content_hash(data.train), std::ssize(data.train)},
                            (on_valid ? data.valid : data.test).front(),
                            !all_pairs(data.valid).empty()};
        if (system.trained_here)
          notices_.insert(notices_.end(), transcript.lines().begin(), transcript.lines().end());
      }
      for (const SystemSeed& seed : system.seeds) {
        if (!trained_on_other_data(seed.folder, summaries_[keys].facts)) continue;
        throw Error("{} was trained on other data than its recipe names now.{}", seed.folder.string(),
                    system.trained_here ? " Choose another --out, or go back to that data." : "");
      }
    } catch (const Error& error) {
      if (system.trained_here) throw;
      log::warn("going on without the training data of {} (--set data.dir=DIR says where it is): {}",
                system.origin, error.what());
    }
  }
}

const TrainingData::Summary* TrainingData::find(const ComparedSystem& system) const {
  if (!system.recipe()) return nullptr;
  const auto found = summaries_.find(data_keys_of(*system.recipe()));
  if (found == summaries_.end() || trained_on_other_data(system.seeds.front().folder, found->second.facts))
    return nullptr;
  return &found->second;
}

std::optional<DataFacts> TrainingData::facts(const ComparedSystem& system) const {
  const Summary* summary = find(system);
  return summary != nullptr ? std::optional(summary->facts) : std::nullopt;
}

bool TrainingData::has_validation_set(const ComparedSystem& system) const {
  const Summary* summary = find(system);
  return summary != nullptr && summary->has_validation_set;
}

TextPairs TrainingData::test_pairs(const ComparedSystem& system) const {
  if (const Summary* summary = find(system)) return summary->test;
  // A finished run keeps a copy of its test set.
  const std::filesystem::path copy = RunFolder::unlocked(system.seeds.front().folder).test();
  if (on_valid_ || !std::filesystem::exists(copy / "source.txt")) return {};
  return read_parallel(copy / "source.txt", copy / "reference.txt");
}

}  // namespace tolk
