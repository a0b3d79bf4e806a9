#pragma once

#include <cstdint>
#include <limits>

namespace tolk {

// How far a run has come.
struct Position {
  int updates = 0;         // skipped ones included
  int epoch = 0;           // whole epochs
  int batch = 0;           // batches done in the current epoch
  double epochs = 0;       // `epoch`, plus the fraction that `batch` makes
  double seconds = 0;      // spent in updates
  double cpu_seconds = 0;  // the processor time of those, summed over this process's threads
  std::int64_t tokens = 0;
};

// Where the schedule stood at the last update.
struct ScheduleState {
  double rate_share = 0;  // the fraction of the recipe's learning rate
  double spent = 0;       // the fraction of the budget
};

// Sums over the updates since the last line of the log.
struct LogWindow {
  double nats = 0;
  double seconds = 0;
  std::int64_t tokens = 0;
};

// The best validation so far, whose weights are in model/.
struct Best {
  int update = 0;  // 0 if there is none yet
  double loss = std::numeric_limits<double>::infinity();
  double score = 0;
  int validations_since = 0;
  std::uint64_t checksum = 0;  // of those weights; 0 in older checkpoints
};

// All that resuming needs besides tensors. Random numbers and the order of the data follow from the position.
struct TrainingState {
  Position position;
  ScheduleState schedule;
  LogWindow window;
  Best best;
  double most_spent = 0;  // the highest fraction of the budget so far, which a larger budget does not lower
  int steps = 0;          // updates that changed the weights
  int skipped_in_a_row = 0;
  int validated_update = 0;
  int threads = 0;
  int bf16 = 0;  // whether the last updates were made in it, as 0 or 1
  double peak_memory_mb = 0;
  std::int64_t metrics_bytes = 0;  // how long metrics.jsonl was
};

}  // namespace tolk
