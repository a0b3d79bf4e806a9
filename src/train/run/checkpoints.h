#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "store/safetensors.h"
#include "train/state.h"

namespace tolk {

// The format of a run's checkpoints/ folder and of each file in it. Format 2 added checksums, and format 3
// keeps frozen weights and corpus defaults apart. Both changed defaults, which with_defaults_of_run()
// describes.
inline constexpr int run_format = 3;

// Refuses a file of a newer format.
void check_run_format(int format, const std::filesystem::path& file);

struct CheckpointTensors {
  std::vector<NamedMatrix> trained;  // with the optimiser's state
  std::vector<NamedMatrix> frozen;   // named as in a model
};

// Files named after their update, such as update-000500.safetensors. The last two are kept. Weights that
// training.freeze names are written only once, to frozen.safetensors.
class Checkpoints {
 public:
  explicit Checkpoints(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool any() const;

  // Fills `tensors` from the newest checkpoint that is whole, and warns of any that is not.
  // Returns nothing if there are no checkpoints.
  std::optional<TrainingState> load(const CheckpointTensors& tensors);

  void save(const TrainingState& state, const CheckpointTensors& tensors);

 private:
  std::filesystem::path folder_;
  std::filesystem::path latest_;  // the last that was loaded or saved
  bool has_frozen_file_ = false;
};

}  // namespace tolk
