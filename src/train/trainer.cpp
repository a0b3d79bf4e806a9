#include "train/trainer.h"

#include <algorithm>
#include <ctime>

#include "base/counted.h"
#include "base/error.h"
#include "base/log.h"
#include "train/schedule.h"
#include "train/train.h"

namespace tolk {
namespace {

constexpr int most_skips_in_a_row = 10;
constexpr int updates_to_time = 20;  // after so many, the log says how long the run will take

// Only validation can tell whether an average helps, so without it none is kept.
OptimizerRecipe optimizer_for(const Objective& objective, OptimizerRecipe recipe) {
  if (!objective.can_validate()) recipe.averaging = 0;
  return recipe;
}

std::string rough_duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} seconds", seconds);
  if (seconds < 100 * 60) return fmt::format("{:.0f} minutes", seconds / 60);
  return fmt::format("{:.1f} hours", seconds / 3600);
}

bool exhausts_patience(const Best& best, const TrainingRecipe& recipe) {
  return recipe.validation.patience && best.validations_since >= *recipe.validation.patience;
}

}  // namespace

Trainer::Trainer(Objective& objective, const TrainingRecipe& recipe, const RunFolder& folder, int threads,
                 const Ranks& ranks)
    : objective_(objective),
      recipe_(recipe),
      folder_(folder),
      ranks_(ranks),
      gradients_(objective, recipe, threads, ranks),
      optimizer_(objective.parameters(), optimizer_for(objective, recipe.optimizer), threads),
      checkpoints_(folder.checkpoints()) {
  const CheckpointTensors tensors = optimizer_.tensors();
  if (ranks.is_first()) state_ = checkpoints_.load(tensors).value_or(TrainingState{});
  state_ = ranks.broadcast_value(state_);
  for (const auto* group : {&tensors.trained, &tensors.frozen}) {
    for (const NamedMatrix& tensor : *group) {
      const Matrix& dense = tensor.values;
      ranks.broadcast(std::as_writable_bytes(std::span(dense.data, dense[dense.rows])));
    }
  }
  objective.parameters().set_matmul_precision(recipe.precision);
  objective.parameters().pack(Parameters::Use::training, threads);
}

bool Trainer::out_of_patience() const { return exhausts_patience(state_.best, recipe_); }

bool Trainer::done_under(const TrainingRecipe& recipe) const {
  return budget_spent(recipe.budget, state_.position) >= 1 || exhausts_patience(state_.best, recipe);
}

double Trainer::spent() const { return budget_spent(recipe_.budget, state_.position); }

void Trainer::run(Reporter& reporter, const StopRequest& should_stop, double pause_at) {
  if (!done()) {
    log_start();
    state_.threads = gradients_.threads();
    state_.bf16 = recipe_.precision == Precision::bf16 ? 1 : 0;
  }
  const std::optional<Validation> before = validate_initial_model(reporter);
  Progress progress("Training", spent());
  while (spent() < pause_at && should_continue(should_stop)) {
    const Step step = update();
    progress.show(spent(), progress_details(state_));
    if (state_.position.updates == updates_to_time) log_duration();
    after_update(step, reporter);
    ranks_.broadcast_value(state_);
  }
  if ((done() || spent() >= pause_at) && objective_.can_validate()) run_validation(reporter);
  save_checkpoint(reporter);
  if (done() && state_.best.update == 0) fail_as_diverged();
  if (done() && before) log_improvement(*before);
}

void Trainer::replace_best(Reporter& reporter) {
  // The count is kept, so that early stopping ends the run when it would have.
  const int validations_since = state_.best.validations_since;
  state_.best = {};
  state_.validated_update = 0;
  if (objective_.can_validate()) run_validation(reporter);
  state_.best.validations_since = validations_since;
  save_checkpoint(reporter);
}

// The first rank's clock and validations decide when the run is done, so the others copy its state after
// each update.
void Trainer::run_as_other_rank(const StopRequest& should_stop) {
  while (should_continue(should_stop)) {
    update();
    state_ = ranks_.broadcast_value(state_);
  }
}

bool Trainer::should_continue(const StopRequest& should_stop) const {
  return !done() && !ranks_.any(should_stop && should_stop(state_.position.updates));
}

void Trainer::log_start() const {
  const int threads = gradients_.threads();
  log::info("Training {} parameters on {} examples with {} target tokens, on {}{}, in {}",
            objective_.parameters().count(), objective_.targets().count(), objective_.targets().rows(),
            counted(threads, "thread"), ranks_.count() > 1 ? fmt::format(" of {} ranks", ranks_.count()) : "",
            folder_.path().string());
  const bool bf16 = recipe_.precision == Precision::bf16;
  if (bf16) log::info("Products are in bf16, which this CPU has (training.precision).");
  if (state_.position.updates == 0) return;
  log::info("Resuming after update {}.", state_.position.updates);
  if (state_.threads != threads) {
    log::info("The run had {} threads, so it will not equal an uninterrupted one exactly.", state_.threads);
  }
  if (state_.bf16 != 0 && !bf16) log::info("The run was in bf16 so far, and goes on in fp32.");
}

void Trainer::log_duration() const {
  constexpr double worth_saying = 10;  // seconds
  const double seconds = state_.position.seconds / spent();
  if (seconds >= worth_saying)
    log::info("At this speed, training will take about {}, plus validation.", rough_duration(seconds));
}

// Moves the position past the batch that it returns.
const Batch& Trainer::next_batch() {
  Position& at = state_.position;
  if (at.batch == 0 || batches_.empty()) {
    batches_ = shuffled_batches(objective_.targets(), recipe_.batch_tokens, recipe_.seed, at.epoch,
                                objective_.mixture());
  }
  const Batch& batch = batches_.at(at.batch);
  ++at.updates;
  if (++at.batch == batches_.size()) {
    at.batch = 0;
    ++at.epoch;
  }
  at.epochs = at.epoch + at.batch / static_cast<double>(batches_.size());
  return batch;
}

Trainer::Step Trainer::update() {
  const Stopwatch watch;
  const std::clock_t cpu_start = std::clock();
  Position& at = state_.position;
  // A run that is extended does not go back to an early phase, such as that of both directions.
  state_.most_spent = std::max(state_.most_spent, spent());
  objective_.set_progress(state_.most_spent);
  const Batch& batch = next_batch();
  const BatchResult result = gradients_.compute(batch, Random(recipe_.seed).fork(at.updates));
  const double rate = next_learning_rate(recipe_.schedule, at.updates, spent(), state_.schedule);
  if (result.finite()) {
    optimizer_.step(gradients_.sum(), result.gradient_norm, rate, ++state_.steps);
    state_.skipped_in_a_row = 0;
    state_.window.nats += result.loss.nats;
    state_.window.tokens += result.tokens;
  } else {
    skip_update();
  }

  const double seconds = watch.seconds();
  state_.window.seconds += seconds;
  at.seconds += seconds;
  at.cpu_seconds += static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  at.tokens += result.tokens;
  return {rate, result.gradient_norm};
}

void Trainer::skip_update() {
  std::ranges::fill(gradients_.sum(), 0.0F);
  log::warn("skipping update {}: its loss or gradient is not finite", state_.position.updates);
  if (++state_.skipped_in_a_row >= most_skips_in_a_row) fail_as_diverged();
}

void Trainer::fail_as_diverged() const {
  throw Diverged(
      "training diverged: the loss or its gradient is not finite at update {}, and stays so. "
      "Train again with a lower training.learning_rate than {}, and with another --out, since this run would "
      "go on from weights that may be spoilt.",
      state_.position.updates - std::max(state_.skipped_in_a_row - 1, 0), recipe_.schedule.learning_rate);
}

// Logs, validates and saves a checkpoint, whichever is due. run() makes the last validation and checkpoint.
void Trainer::after_update(const Step& step, Reporter& reporter) {
  const Position& at = state_.position;
  if (at.updates % recipe_.log_updates == 0 || done()) {
    reporter.log_step(state_, step.rate, step.gradient_norm);
    state_.window = {};
  }
  const std::optional<int> interval = recipe_.validation.updates;
  if (objective_.can_validate() && (interval ? at.updates % *interval == 0 : at.batch == 0))
    run_validation(reporter);
  // Weights that may have diverged should not push out a good checkpoint.
  if (at.updates % recipe_.checkpoint_updates == 0 && state_.skipped_in_a_row == 0 && !done())
    save_checkpoint(reporter);
}

// The model that the run starts from is validated, but is no candidate for model/.
std::optional<Validation> Trainer::validate_initial_model(Reporter& reporter) {
  const bool fresh = state_.position.updates == 0 && state_.metrics_bytes == 0;
  if (!fresh || !recipe_.validation.at_start || !objective_.can_validate()) return std::nullopt;
  const Validation before{.plain_loss = objective_.validation_loss(),
                          .scores = objective_.validation_scores()};
  reporter.validation(state_.position, 0, before);
  return before;
}

void Trainer::log_improvement(const Validation& before) const {
  const Score& score = before.scores.front();
  log::info("On validation, {} went from {:.2f} to {:.2f}, and the loss from {:.3f} to {:.3f}.", score.name,
            score.value, state_.best.score, before.loss(), state_.best.loss);
}

void Trainer::run_validation(Reporter& reporter) {
  const Position& at = state_.position;
  if (state_.validated_update == at.updates || state_.steps == 0) return;
  state_.validated_update = at.updates;
  gradients_.release_scratch();
  reporter.validation(
      at, spent(),
      validate(objective_, optimizer_, recipe_.validation.best_by, at.updates, state_.best, folder_.model()));
  if (state_.best.update == at.updates) state_.best.checksum = folder_.model_checksum();
}

void Trainer::save_checkpoint(Reporter& reporter) {
  if (!objective_.can_validate() && state_.steps > 0 && state_.skipped_in_a_row == 0) {
    objective_.save(folder_.model());
    state_.best.update = state_.position.updates;
  }
  reporter.prepare_checkpoint(state_);
  checkpoints_.save(state_, optimizer_.tensors());
  folder_.note_checkpoint();
}

}  // namespace tolk
