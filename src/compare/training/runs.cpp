#include "compare/training/runs.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "compare/measure/child_process.h"
#include "train/run/changes.h"
#include "train/run/metrics_log.h"

namespace tolk {
namespace {

// A run without weights begins again, whatever has changed.
std::vector<RecipeChange> changes_to_run(const SystemSeed& seed, const Architectures& architectures) {
  const RunFolder run = RunFolder::unlocked(seed.folder);
  if (!run.holds_trained_run()) return {};
  return recipe_changes(load_recipe_so_far(run, architectures),
                        with_defaults_of_run(*seed.recipe, run, architectures));
}

// Stricter than `tolk train`, which lets a run resume at another learning rate, for example. In a comparison,
// the old weights would then be reported as the new recipe's.
bool changes_the_experiment(const RecipeChange& change) {
  constexpr std::array harmless = {"training.epochs",
                                   "training.updates",
                                   "training.minutes",
                                   "training.cpu_minutes",
                                   "training.patience",
                                   "training.log_updates",
                                   "training.checkpoint_updates",
                                   "training.micro_batch_tokens"};
  return change.needs_training() && std::ranges::count(harmless, change.key) == 0;
}

bool has_come_to(double share, const RunFolder& run) {
  if (!run.has_model()) return false;
  if (MetricsLog::has_ended(run.metrics())) return true;
  const Curve validations = share < 1 ? read_run_log(run.metrics()).validation_loss : Curve();
  return !validations.empty() && validations.back().budget_spent >= share;
}

}  // namespace

void check_run(const SystemSeed& seed, const Architectures& architectures) {
  const std::vector<RecipeChange> changes = changes_to_run(seed, architectures);
  refuse_another_run(changes, seed.folder);
  const auto change = std::ranges::find_if(changes, changes_the_experiment);
  if (change == changes.end()) return;
  throw Error("{} holds another run: {}. Choose another --out, or remove that run to train it afresh.",
              seed.folder.string(), change->in_words());
}

void train_if_missing(const std::string& name, const SystemSeed& seed, const Architectures& architectures,
                      const TrainOptions& options) {
  check_run(seed, architectures);
  if (has_come_to(options.pause_at, RunFolder::unlocked(seed.folder)) &&
      changes_to_run(seed, architectures).empty())
    return;
  log::info("== Training {}, seed {}{}", name, seed.recipe->training.seed,
            options.pause_at < 1 ? fmt::format(", to {}% of its budget", 100 * options.pause_at) : "");
  const std::string divergence = in_child_process("training " + name, [&]() -> std::string {
    try {
      const TrainResult result = train(*seed.recipe, architectures, seed.folder, options);
      if (result.status != TrainResult::Status::stopped) return "";
      throw Error(
          "stopped by a signal after update {}, with a checkpoint in {}. Run the same command again to go "
          "on.",
          result.updates, seed.folder.string());
    } catch (const Diverged& error) {
      return error.what();
    }
  });
  if (!divergence.empty()) throw Diverged("training {}: {}", name, divergence);
}

std::vector<RunLog> read_run_logs(const ComparedSystem& system) {
  std::vector<RunLog> logs;
  for (const SystemSeed& seed : system.seeds) {
    const std::filesystem::path file = RunFolder::unlocked(seed.folder).metrics();
    if (!std::filesystem::exists(file)) return {};
    logs.push_back(read_run_log(file));
  }
  return logs;
}

RunLog mean_of_logs(const std::vector<RunLog>& logs) {
  RunLog mean = logs.front();
  for (const auto field :
       {&RunLog::updates, &RunLog::epochs, &RunLog::tokens, &RunLog::seconds, &RunLog::cpu_seconds}) {
    mean.*field = 0;
    for (const RunLog& log : logs) mean.*field += log.*field / logs.size();
  }
  mean.finished = std::ranges::all_of(logs, &RunLog::finished);
  return mean;
}

}  // namespace tolk
