#include "train/train.h"

#include <algorithm>
#include <new>

#include "base/counted.h"
#include "base/error.h"
#include "base/log.h"
#include "base/system.h"
#include "train/data/dataset.h"
#include "train/initial_weights.h"
#include "train/run/changes.h"
#include "train/run/convergence.h"
#include "train/schedule.h"
#include "train/tasks/task.h"
#include "train/trainer.h"

namespace tolk {
namespace {

using Status = TrainResult::Status;

std::unique_ptr<Task> read_task(const Recipe& recipe, int threads) {
  if (recipe.task == TaskKind::pretrain) return pretraining_task(recipe);
  if (recipe.task == TaskKind::classify) return classification_task(recipe);
  return translation_task(recipe, threads);
}

// A barrier: the other ranks wait here until rank 0 has started the run and cached a large corpus. It also
// checks that all ranks have the same recipe.
void wait_for_first_rank(const Ranks& ranks, const Recipe& recipe) {
  const std::size_t own = std::hash<std::string>()(yaml::write(recipe.keys));
  if (ranks.broadcast_value(own) == own) return;
  throw Error("rank {} has another recipe than rank 0. Give all the same file, flags and working directory.",
              ranks.index());
}

TrainResult assist_first_rank(const Recipe& given, const Architectures& architectures,
                              const std::filesystem::path& path, const TrainOptions& options) {
  wait_for_first_rank(*options.ranks, given);
  const RunFolder folder = RunFolder::of_first_rank(path);
  const Recipe recipe = with_defaults_of_run(
      with_corpus_defaults(given, folder.corpus_defaults(), architectures), folder, architectures);
  const std::unique_ptr<Task> task = read_task(recipe, options.threads);
  folder.check_data(task->hashes());
  const auto objective = task->take_objective(load_vocabularies(folder.checkpoints()), options.threads);
  Trainer trainer(*objective, recipe.training, folder, options.threads, *options.ranks);
  trainer.run_as_other_rank(options.should_stop);
  return {trainer.done() ? Status::finished : Status::stopped, trainer.state().position.updates};
}

// Refuses data files in test/, since the run removes and rewrites the files there.
void refuse_data_in(const std::filesystem::path& test_folder, const DataRecipe& data) {
  for (const DataFile& file : dataset_files(data, true)) {
    std::error_code missing;
    const std::filesystem::path parent = std::filesystem::canonical(file.path, missing).parent_path();
    const bool by_direction = data.directions.size() > 1;
    if (!std::filesystem::equivalent(by_direction ? parent.parent_path() : parent, test_folder, missing))
      continue;
    throw Error(
        "the recipe reads {}, in the folder where the run writes its own test files. Copy it elsewhere.",
        file.path.string());
  }
}

void warn_of_low_bleu(double bleu) {
  log::warn(
      "a BLEU of {:.2f} suggests that the model has learned next to nothing. If the loss was still falling, "
      "raise training.epochs, updates or minutes. Otherwise check the pairs with `tolk data`, or train with "
      "a lower training.learning_rate and another --out.",
      bleu);
}

// Whether the best model comes from the last tenth of a run whose curve has not levelled off.
bool ended_improving(const TrainingState& state, const RunLog& log) {
  return state.validated_update > 0 && state.best.update >= 0.9 * state.position.updates &&
         !has_converged(log);
}

// One call of train(), from the first look at the folder to the last line of metrics.jsonl.
class TrainingSession {
 public:
  TrainingSession(const Recipe& recipe, const Architectures& architectures,
                  const std::filesystem::path& folder, const TrainOptions& options)
      : given_(recipe),
        architectures_(architectures),
        options_(options),
        folder_(folder),
        recipe_(with_defaults_of_run(recipe, folder_, architectures)) {
    refuse_data_in(folder_.test(), recipe.data);
    if (!folder_.started()) return;
    before_ = load_recipe_so_far(folder_, architectures);
    changes_ = recipe_changes(*before_, recipe_);
    if (folder_.has_weights()) refuse_another_run(changes_, folder);
    folder_.check_checkpoints();
    if (recipe_.protect != given_.protect) {
      log::info(
          "An earlier version began this run, so it is scored with protection. --set decoding.protect=never "
          "scores the model alone.");
    }
  }

  TrainResult run() {
    std::unique_ptr<Objective> objective = prepare();
    wait_for_first_rank(*options_.ranks, given_);
    auto trainer =
        std::make_unique<Trainer>(*objective, recipe_.training, folder_, options_.threads, *options_.ranks);
    // An unchanged run repeats the updates that its checkpoint lacks, and so arrives at that model again.
    const bool lost_model = (trainer->state().best.update > 0 && !folder_.has_model()) ||
                            (!changes_.empty() && has_other_model(*trainer));
    if (trainer->done() && folder_.has_model()) check_model();
    if (trainer->done() && before_ && trainer->done_under(before_->training)) revert_training_changes();
    if (trainer->done() && changes_.empty() && !lost_model && MetricsLog::has_ended(folder_.metrics())) {
      log::info("The run in {} finished after {} and {:.4g} epochs. To extend it, raise {}.",
                folder_.path().string(), counted(trainer->state().position.updates, "update"),
                trainer->state().position.epochs,
                trainer->out_of_patience()
                    ? "training.patience"
                    : reached_limits(recipe_.training.budget, trainer->state().position));
      return {Status::already_finished, trainer->state().position.updates};
    }

    Reporter reporter(folder_.metrics(), trainer->state());
    reporter.listen(options_.on_event);
    apply_changes(*trainer, *objective);
    // The files in test/ would no longer come from the weights in model/.
    if (!trainer->done() || lost_model) remove_test_files(folder_.test(), recipe_.data);
    if (lost_model) replace_model(*trainer, reporter);
    trainer->run(reporter, options_.should_stop, options_.pause_at);
    if (trainer->done() && has_other_model(*trainer)) replace_model(*trainer, reporter);
    const TrainingState state = trainer->state();
    if (!trainer->done())
      return {trainer->spent() >= options_.pause_at ? Status::paused : Status::stopped,
              state.position.updates};

    const bool stopped_early = trainer->out_of_patience();
    const std::size_t parameters = objective->parameters().count();
    trainer.reset();
    objective.reset();
    finish(reporter, state, parameters, stopped_early);
    return {Status::finished, state.position.updates};
  }

 private:
  // Whether the run in the folder goes on. One without weights has nothing to lose, so it begins again,
  // unless its recipe, data and format are unchanged. Then it keeps its vocabulary.
  bool resumes(const DataHashes& hashes) const {
    if (!before_) return false;
    if (!folder_.has_weights())
      return changes_.empty() && folder_.has_data(hashes) && folder_.format() == run_format;
    folder_.check_data(hashes, std::ranges::any_of(recipe_.data.roles, &CorpusRole::has_teacher));
    return true;
  }

  std::unique_ptr<Objective> prepare() {
    task_ = read_task(recipe_, options_.threads);
    if (!recipe_.corpus_defaults) {
      recipe_ = with_corpus_defaults(recipe_, choose_corpus_defaults(recipe_, task_->corpus_size()),
                                     architectures_);
      if (before_) changes_ = recipe_changes(*before_, recipe_);
    }
    const DataHashes hashes = task_->hashes();
    const bool resuming = resumes(hashes);
    if (!resuming) {
      before_.reset();
      changes_.clear();
      log_corpus_defaults(recipe_, task_->corpus_size());
    }
    // The initial model is not needed once there is a checkpoint, and may have been deleted by then.
    std::optional<WarmStart> warm_start;
    if (!recipe_.initial_model.none() && !(resuming && Checkpoints(folder_.checkpoints()).any())) {
      warm_start.emplace(recipe_.initial_model, architectures_);
    }
    const Vocabularies vocabularies =
        resuming ? load_vocabularies(folder_.checkpoints()) : new_vocabularies(warm_start);
    std::unique_ptr<Objective> objective = task_->take_objective(vocabularies, options_.threads);
    if (warm_start) warm_start->copy_into(objective->parameters(), vocabularies);
    if (!resuming)
      folder_.start(yaml::write(recipe_.keys), recipe_.corpus_defaults.value(), hashes, vocabularies);

    // The text and the subword trainer leave many small holes in the heap, which large buffers cannot use.
    warm_start.reset();
    system::trim_heap();
    return objective;
  }

  Vocabularies new_vocabularies(const std::optional<WarmStart>& warm_start) const {
    return task_->vocabularies(warm_start ? std::optional(warm_start->vocabularies()) : std::nullopt,
                               options_.threads);
  }

  // Whether model/ holds other weights than the checkpoint's best: those of later updates, which were lost.
  bool has_other_model(const Trainer& trainer) const {
    const std::uint64_t recorded = trainer.state().best.checksum;
    const std::uint64_t found = folder_.model_checksum();
    return recorded != 0 && found != 0 && found != recorded;
  }

  void replace_model(Trainer& trainer, Reporter& reporter) const {
    log::warn("{} has lost the weights of update {}. It gets those of the last checkpoint.",
              folder_.model().string(), trainer.state().best.update);
    trainer.replace_best(reporter);
  }

  // Checks that model/ of a finished run loads, since nothing will overwrite a damaged one.
  void check_model() const {
    try {
      if (recipe_.task == TaskKind::translate) {
        load_model(folder_.path(), architectures_);
      } else {
        load_encoder_model(folder_.path(), architectures_);
      }
    } catch (const Error& damage) {
      throw Error(
          "{}\nOr delete {} and run the same command again, which makes a model of the last checkpoint.",
          damage.what(), (folder_.model() / weights_file).string());
    }
  }

  // Reverts a finished run's changed `training` keys, so that recipe.yaml claims no value that was not used.
  void revert_training_changes() {
    std::string lines;
    for (const RecipeChange& change : changes_) {
      if (!change.needs_training()) continue;
      lines += fmt::format("\n  {} stays {}, not {}", change.key, change.before, change.now);
      recipe_.keys.set(change.key, change.before);
    }
    if (std::erase_if(changes_, std::mem_fn(&RecipeChange::needs_training)) == 0) return;
    log::warn(
        "nothing was trained, since the run in {} has finished:{}\nTo train with these, choose another "
        "--out.",
        folder_.path().string(), lines);
    // The values may have come from an edit of the run's own recipe.yaml.
    write_file_atomically(folder_.recipe(), read_file(folder_.recipe_so_far()));
  }

  void apply_changes(const Trainer& trainer, const Objective& objective) const {
    if (changes_.empty()) return;
    const int updates = trainer.state().position.updates;
    std::string history = folder_.recipe_history();
    for (const RecipeChange& change : changes_) {
      log::info("Changed: {}", change.in_words());
      // The `decoding` keys count too, since validation used them to choose the best weights.
      if (updates > 0 && (change.needs_training() || change.key.starts_with("decoding.")))
        history += fmt::format("# Up to update {}, {} was {}.\n", updates, change.key, change.before);
    }
    if (updates == 0 && folder_.has_model() && std::ranges::any_of(changes_, &RecipeChange::needs_training)) {
      log::info(
          "The run had no checkpoint yet, so it begins again, without the model of its earlier values.");
      std::filesystem::remove(folder_.model() / weights_file);
    }
    if (trainer.done())
      log::info("Nothing was trained, since the run has made {} already.", counted(updates, "update"));
    const bool decodes_alike = before_->decoding == recipe_.decoding &&
                               before_->split_sentences == recipe_.split_sentences &&
                               before_->shortlist == recipe_.shortlist;
    if (!decodes_alike && folder_.has_model()) objective.save_settings(folder_.model(), architectures_);
    if (recipe_.shortlist && before_->shortlist != recipe_.shortlist && folder_.has_model())
      log::info("The model has a new shortlist. The run's validation scores so far are without it.");
    folder_.write_recipe(history + yaml::write(recipe_.keys));
  }

  std::vector<Score> test() const {
    const Heartbeat heartbeat("Testing");
    return task_->test(folder_.model(), architectures_, folder_.test(), options_.threads);
  }

  void finish(Reporter& reporter, const TrainingState& state, std::size_t parameters,
              bool stopped_early) const {
    if (stopped_early) {
      log::info("Stopping early: the last {} validations brought no better model (training.patience).",
                state.best.validations_since);
    }
    const std::vector<Score> scores = test();
    if (!scores.empty()) reporter.test(scores);
    reporter.end(state, parameters, stopped_early);
    log::info("The model of update {} is in {}", state.best.update, folder_.model().string());
    if (recipe_.task != TaskKind::translate || (scores.empty() && state.validated_update == 0)) return;
    const double bleu = scores.empty() ? state.best.score : scores.front().value;
    if (bleu < 1) {
      warn_of_low_bleu(bleu);
    } else if (!stopped_early && ended_improving(state, read_run_log(folder_.metrics()))) {
      log::info(
          "The run was still improving when it ended, after {:.3g} epochs. To go on, run the same command "
          "with a higher {}.",
          state.position.epochs, reached_limits(recipe_.training.budget, state.position));
    }
  }

  const Recipe& given_;  // recipe_ is this one with the defaults of its corpus or stored run
  const Architectures& architectures_;
  const TrainOptions& options_;
  RunFolder folder_;
  Recipe recipe_;
  std::optional<Recipe> before_;  // the recipe so far, if the run resumes
  std::vector<RecipeChange> changes_;
  std::unique_ptr<Task> task_;
};

}  // namespace

TrainResult train(const Recipe& recipe, const Architectures& architectures,
                  const std::filesystem::path& folder, const TrainOptions& options) {
  try {
    if (!options.ranks->is_first()) return assist_first_rank(recipe, architectures, folder, options);
    return TrainingSession(recipe, architectures, folder, options).run();
  } catch (const std::bad_alloc&) {
    throw Error(
        "out of memory. Lower training.micro_batch_tokens or --threads, and the run goes on. If that is not "
        "enough, train a smaller model with another --out.");
  }
}

}  // namespace tolk
