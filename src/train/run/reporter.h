#pragma once

#include <filesystem>
#include <vector>

#include "base/progress.h"
#include "train/run/metrics_log.h"
#include "train/state.h"
#include "train/validation.h"

namespace tolk {

// Reports a run's progress, on standard error, in metrics.jsonl, and in progress.html beside that.
class Reporter {
 public:
  // Resumes metrics.jsonl where the checkpoint of `state` left it.
  Reporter(const std::filesystem::path& metrics, const TrainingState& state)
      : metrics_path_(metrics), metrics_(metrics, state.metrics_bytes) {}

  void listen(MetricsLog::Listener listener) { metrics_.listen(std::move(listener)); }

  void log_step(const TrainingState& state, double rate, double gradient_norm);
  void validation(const Position& position, double spent, const Validation& result);
  void test(const std::vector<Score>& scores);
  void end(const TrainingState& state, std::size_t parameters, bool stopped_early);

  // Records in `state` the length of metrics.jsonl and the peak memory, for its checkpoint.
  void prepare_checkpoint(TrainingState& state);

 private:
  void draw_page(const Position& position, bool finished);

  std::filesystem::path metrics_path_;
  MetricsLog metrics_;
  Stopwatch since_page_;
};

// For the progress bar: the epoch, and the recent loss and speed.
std::string progress_details(const TrainingState& state);

}  // namespace tolk
