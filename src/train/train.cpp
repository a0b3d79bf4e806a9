#include "train/train.h"

#include <malloc.h>

#include "base/error.h"
#include "base/log.h"
#include "train/changes.h"
#include "train/first_weights.h"
#include "train/task.h"
#include "train/trainer.h"
#include "train/translation.h"

namespace tolk {
namespace {

using Status = TrainResult::Status;

std::unique_ptr<Task> read_task(const Recipe& recipe) {
  if (recipe.task == TaskKind::pretrain) return pretraining_task(recipe);
  if (recipe.task == TaskKind::classify) return classification_task(recipe);
  return translation_task(recipe);
}

// The other ranks wait here until the first has started the run, and has cached a large corpus.
void meet(const Ranks& ranks, const Recipe& recipe) {
  const std::size_t own = std::hash<std::string>()(recipe.yaml);
  if (ranks.of_first(own) == own) return;
  throw Error("rank {} has another recipe than rank 0. Give all the same file, flags and working directory.",
              ranks.index());
}

TrainResult assist_first_rank(const Recipe& recipe, const std::filesystem::path& path,
                              const TrainOptions& options) {
  meet(*options.ranks, recipe);
  const RunFolder folder = RunFolder::of_another(path);
  const std::unique_ptr<Task> task = read_task(recipe);
  folder.check_data(task->hashes());
  const auto objective = task->take_objective(load_vocabularies(folder.checkpoints()), options.threads);
  Trainer trainer(*objective, recipe.training, folder, options.threads, *options.ranks);
  trainer.assist(options.should_stop);
  return {trainer.done() ? Status::finished : Status::stopped, trainer.state().position.updates};
}

// One call of train(), from the first look at the folder to the last line of metrics.jsonl.
class Sitting {
 public:
  Sitting(const Recipe& recipe, const Architectures& architectures, const std::filesystem::path& folder,
          const TrainOptions& options)
      : recipe_(recipe), architectures_(architectures), options_(options), folder_(folder) {
    if (!folder_.started()) return;
    const Recipe before = load_recipe(folder_.recipe_so_far(), {}, architectures);
    changes_ = allowed_changes(before, recipe, folder);
    decoding_changed_ =
        before.decoding != recipe.decoding || before.split_sentences != recipe.split_sentences;
  }

  TrainResult run() {
    std::unique_ptr<Objective> objective = prepare();
    meet(*options_.ranks, recipe_);
    auto trainer =
        std::make_unique<Trainer>(*objective, recipe_.training, folder_, options_.threads, *options_.ranks);
    if (trainer->done() && changes_.empty() && MetricsLog::has_ended(folder_.metrics())) {
      log::info("The run in {} finished after {} updates. To extend it, raise {}.", folder_.path().string(),
                trainer->state().position.updates,
                trainer->out_of_patience() ? "training.patience" : "training.epochs, updates or minutes");
      return {Status::already_finished, trainer->state().position.updates};
    }

    Reporter reporter(folder_.metrics(), trainer->state());
    apply_changes();
    if (!trainer->done()) std::filesystem::remove_all(folder_.test());  // it would no longer be model/'s
    trainer->run(reporter, options_.should_stop);
    const TrainingState state = trainer->state();
    if (!trainer->done()) return {Status::stopped, state.position.updates};

    const bool stopped_early = trainer->out_of_patience();
    const std::size_t parameters = objective->parameters().count();
    trainer.reset();
    objective.reset();
    finish(reporter, state, parameters, stopped_early);
    return {Status::finished, state.position.updates};
  }

 private:
  std::unique_ptr<Objective> prepare() {
    task_ = read_task(recipe_);
    const DataHashes hashes = task_->hashes();
    const bool resuming = folder_.started();
    if (resuming) folder_.check_data(hashes);
    // The first checkpoint holds all that the run took from another model, which may then be deleted.
    std::optional<StartingModel> start;
    if (!recipe_.start.none() && !(resuming && Checkpoints(folder_.checkpoints()).any())) {
      start.emplace(recipe_.start, architectures_);
    }
    const Vocabularies vocabularies =
        resuming ? load_vocabularies(folder_.checkpoints()) : first_vocabularies(start);
    std::unique_ptr<Objective> objective = task_->take_objective(vocabularies, options_.threads);
    if (start) start->copy_into(objective->parameters());
    if (!resuming) folder_.start(recipe_.yaml, hashes, vocabularies);

    // The text and the subword trainer leave many small holes in the heap, which large buffers cannot use.
    start.reset();
    malloc_trim(0);
    return objective;
  }

  Vocabularies first_vocabularies(const std::optional<StartingModel>& start) const {
    if (!start) return task_->vocabularies(std::nullopt, options_.threads);
    if (recipe_.start.whole) return start->vocabularies();
    return task_->vocabularies(start->vocabularies().source, options_.threads);
  }

  void apply_changes() const {
    if (changes_.empty()) return;
    for (const std::string& change : changes_) log::info("Changed: {}", change);
    if (decoding_changed_ && std::filesystem::exists(folder_.model())) {
      store_decoding(folder_.model(), recipe_, architectures_);
    }
    folder_.write_recipe(recipe_.yaml);
  }

  void finish(Reporter& reporter, const TrainingState& state, std::size_t parameters,
              bool stopped_early) const {
    if (stopped_early) {
      log::info("Stopping early: the last {} validations brought no better model (training.patience).",
                state.best.validations_since);
    }
    const std::vector<Score> scores =
        task_->test(folder_.model(), architectures_, folder_.test(), options_.threads);
    if (!scores.empty()) reporter.test(scores);
    reporter.end(state, parameters, stopped_early);
    log::info("The model of update {} is in {}", state.best.update, folder_.model().string());
  }

  const Recipe& recipe_;
  const Architectures& architectures_;
  const TrainOptions& options_;
  RunFolder folder_;
  std::vector<std::string> changes_;
  bool decoding_changed_ = false;
  std::unique_ptr<Task> task_;
};

}  // namespace

TrainResult train(const Recipe& recipe, const Architectures& architectures,
                  const std::filesystem::path& folder, const TrainOptions& options) {
  if (!options.ranks->is_first()) return assist_first_rank(recipe, folder, options);
  return Sitting(recipe, architectures, folder, options).run();
}

}  // namespace tolk
