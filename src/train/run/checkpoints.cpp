#include "train/run/checkpoints.h"

#include <charconv>
#include <map>

#include "base/error.h"
#include "base/log.h"
#include "store/model_folder.h"

namespace tolk {
namespace {

class NewerFormat : public Error {
 public:
  using Error::Error;
};

// Visits each field with its key in a checkpoint's metadata. The keys are part of the stored format.
template <class State, class Visit>
void for_each_field(State& state, const Visit& visit) {
  visit("updates", state.position.updates);
  visit("epoch", state.position.epoch);
  visit("batch", state.position.batch);
  visit("epochs", state.position.epochs);
  visit("seconds", state.position.seconds);
  visit("cpu_seconds", state.position.cpu_seconds);
  visit("tokens", state.position.tokens);
  visit("rate_share", state.schedule.rate_share);
  visit("budget_spent", state.schedule.spent);
  visit("window_nats", state.window.nats);
  visit("window_seconds", state.window.seconds);
  visit("window_tokens", state.window.tokens);
  visit("best_update", state.best.update);
  visit("best_loss", state.best.loss);
  visit("best_score", state.best.score);
  visit("validations_since_best", state.best.validations_since);
  visit("best_checksum", state.best.checksum);
  visit("most_spent", state.most_spent);
  visit("steps", state.steps);
  visit("skipped_in_a_row", state.skipped_in_a_row);
  visit("validated_update", state.validated_update);
  visit("threads", state.threads);
  visit("bf16", state.bf16);
  visit("peak_memory_mb", state.peak_memory_mb);
  visit("metrics_bytes", state.metrics_bytes);
}

template <class Number>
bool parse_number(std::string_view text, Number& number) {
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  return error == std::errc() && end == last && number >= 0;
}

constexpr std::string_view frozen_file = "frozen.safetensors";

// The run's model has the same frozen weights, so it serves if their own file is lost. Returns whether their
// own file was sound.
bool read_frozen(const std::filesystem::path& folder, std::span<const NamedMatrix> frozen,
                 std::uint64_t checksum) {
  const std::filesystem::path own = folder / frozen_file;
  const std::filesystem::path model = folder.parent_path() / "model" / weights_file;
  const auto read_from = [&](const std::filesystem::path& file) {
    try {
      SafetensorsReader(file).read(frozen, OtherTensors::ignore);
    } catch (const Error&) {
      return false;
    }
    return tensors_checksum(frozen) == checksum;
  };
  if (read_from(own)) return true;
  if (!read_from(model))
    throw Error("{} is missing, damaged or from another run, and {} cannot replace it.", own.string(),
                model.string());
  log::warn("{} is missing, damaged or from another run, so the frozen weights come from {}.", own.string(),
            model.string());
  return false;
}

// Returns the state, and whether frozen weights came from their own file.
std::pair<TrainingState, bool> read_checkpoint(const std::filesystem::path& file,
                                               const CheckpointTensors& tensors) {
  SafetensorsReader reader(file);
  const auto read_field = [&](const char* name, auto& number) {
    const auto found = reader.metadata().find(name);
    constexpr std::array<std::string_view, 4> newer = {"best_checksum", "bf16", "cpu_seconds", "most_spent"};
    if (found == reader.metadata().end() && std::ranges::count(newer, name) > 0) return;
    if (found == reader.metadata().end() || !parse_number(found->second, number)) {
      throw Error("{} is damaged: it has no proper value for {}.", file.string(), name);
    }
  };
  int format = 0;
  read_field("run_format", format);
  check_run_format(format, file);
  TrainingState state;
  for_each_field(state, read_field);
  if (!reader.metadata().contains("cpu_seconds"))
    state.position.cpu_seconds = state.position.seconds * state.threads;
  if (format <= 2 && !tensors.frozen.empty()) {
    // Such a checkpoint has frozen weights too, with an optimiser's state that was never used.
    std::vector<NamedMatrix> all = tensors.trained;
    for (const NamedMatrix& tensor : tensors.frozen) all.push_back({"weights." + tensor.name, tensor.values});
    reader.read(all, OtherTensors::ignore);
    return {state, false};
  }
  reader.read(tensors.trained);
  if (tensors.frozen.empty()) return {state, false};
  std::uint64_t checksum = 0;
  read_field("frozen_checksum", checksum);
  return {state, read_frozen(file.parent_path(), tensors.frozen, checksum)};
}

constexpr std::string_view checkpoint_prefix = "update-";

std::string checkpoint_name(int update) {
  return fmt::format("{}{:06}.safetensors", checkpoint_prefix, update);
}

// Newest first.
std::map<int, std::filesystem::path, std::greater<>> list_checkpoints(const std::filesystem::path& folder) {
  std::map<int, std::filesystem::path, std::greater<>> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string stem = entry.path().stem();
    int update = 0;
    if (stem.starts_with(checkpoint_prefix) && parse_number(stem.substr(checkpoint_prefix.size()), update) &&
        entry.path().filename() == checkpoint_name(update)) {
      files[update] = entry.path();
    }
  }
  return files;
}

// Removes the checkpoints that a killed process left half-written.
void remove_partial_files(const std::filesystem::path& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(fmt::format(".{}", checkpoint_prefix)) && name.ends_with(".partial"))
      std::filesystem::remove(entry);
  }
}

}  // namespace

void check_run_format(int format, const std::filesystem::path& file) {
  if (format <= run_format) return;
  throw NewerFormat("{} has format {}, and this version of tolk reads up to {}. Use a newer version.",
                    file.string(), format, run_format);
}

bool Checkpoints::any() const {
  return std::filesystem::is_directory(folder_) && !list_checkpoints(folder_).empty();
}

std::optional<TrainingState> Checkpoints::load(const CheckpointTensors& tensors) {
  const auto files = list_checkpoints(folder_);
  if (files.empty()) return std::nullopt;
  for (const auto& [update, file] : files) {
    try {
      const auto [state, has_frozen_file] = read_checkpoint(file, tensors);
      has_frozen_file_ = has_frozen_file;
      latest_ = file;
      return state;
    } catch (const NewerFormat&) {
      throw;
    } catch (const Error& damage) {
      log::warn("passing over a checkpoint: {}", damage.what());
    }
  }
  throw Error(
      "no checkpoint in {} is whole. Choose another --out. To train here from the start, delete its update-* "
      "files and the run's model/.",
      folder_.string());
}

void Checkpoints::save(const TrainingState& state, const CheckpointTensors& tensors) {
  // fmt writes the shortest digits that read back to the same number.
  Metadata metadata = {{"run_format", std::to_string(run_format)}};
  for_each_field(state, [&](const char* name, auto number) { metadata[name] = fmt::format("{}", number); });
  const std::filesystem::path file = folder_ / checkpoint_name(state.position.updates);
  remove_partial_files(folder_);
  if (!tensors.frozen.empty()) {
    metadata["frozen_checksum"] = std::to_string(tensors_checksum(tensors.frozen));
    if (!has_frozen_file_) write_safetensors(folder_ / frozen_file, tensors.frozen);
    has_frozen_file_ = true;
  }
  write_safetensors(file, tensors.trained, metadata);
  if (file == latest_) return;

  for (const auto& [update, other] : list_checkpoints(folder_)) {
    if (other != file && other != latest_) std::filesystem::remove(other);
  }
  latest_ = file;
}

}  // namespace tolk
