#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tolk {

struct CurvePoint {
  double update = 0;
  double seconds = 0;
  double tokens = 0;
  double value = 0;
  double budget_spent = 0;  // of a validation; older runs did not log it
};

using Curve = std::vector<CurvePoint>;

// What a run's metrics.jsonl records.
struct RunLog {
  bool finished = false;
  double updates = 0;
  double epochs = 0;
  double tokens = 0;
  double seconds = 0;
  double cpu_seconds = 0;         // for an older run, its seconds times its threads
  std::optional<double> threads;  // this and the next two are logged when the run ends
  std::optional<double> peak_memory_mb;
  bool stopped_early = false;
  Curve loss;
  // The validations whose loss was finite. The score is the one that picks the best model, unless the loss
  // does.
  Curve validation_loss;
  Curve validation_score;
  Curve validation_bleu;
  std::string score_name;
};

RunLog read_run_log(const std::filesystem::path& metrics);

// At most a few hundred evenly spaced points, the last one among them.
Curve thinned(const Curve& curve);

}  // namespace tolk
