#include "recipe/training_recipe.h"

#include "kernels/products/weight_form.h"

namespace tolk {
namespace {

constexpr int default_epochs = 10;
constexpr Range at_least_one = {.min = 1};

std::optional<int> count_or_none(Section& keys, std::string_view key, std::optional<int> fallback = {}) {
  if (keys.is_word(key, "none", !fallback)) return std::nullopt;
  return keys.integer(key, fallback.value_or(0), at_least_one);
}

std::optional<double> amount_or_none(Section& keys, std::string_view key,
                                     std::optional<double> fallback = {}) {
  if (keys.is_word(key, "none", !fallback)) return std::nullopt;
  return keys.number(key, fallback.value_or(0), {.min = 0.001});
}

Budget read_budget(Section& keys) {
  Budget budget;
  budget.updates = count_or_none(keys, "updates");
  budget.minutes = amount_or_none(keys, "minutes");
  budget.cpu_minutes = amount_or_none(keys, "cpu_minutes");
  const bool limited = budget.updates || budget.minutes || budget.cpu_minutes;
  budget.epochs = count_or_none(keys, "epochs", limited ? std::nullopt : std::optional(default_epochs));
  if (!limited && !budget.epochs) {
    keys.refuse("epochs", "nothing would end this run. Give training.epochs, updates or minutes a number.");
  }
  return budget;
}

Precision read_precision(Section& keys) {
  constexpr int automatic = 2;
  const int chosen = keys.choice("precision", {"fp32", "bf16", "auto"}, automatic);
  if (chosen != automatic) return static_cast<Precision>(chosen);
  return has_bf16() ? Precision::bf16 : Precision::fp32;
}

OptimizerRecipe read_optimizer(Section& keys) {
  OptimizerRecipe optimizer;
  optimizer.kind = keys.choice("optimizer", {"adamw", "muon"}, optimizer.kind);
  optimizer.beta1 = keys.number("beta1", optimizer.beta1, {0, 0.99999});
  optimizer.beta2 = keys.number("beta2", optimizer.beta2, {0, 0.99999});
  optimizer.epsilon = keys.number("epsilon", optimizer.epsilon, {1e-16, 1});
  optimizer.weight_decay = keys.number("weight_decay", optimizer.weight_decay, {0, 1});
  optimizer.clip_norm = amount_or_none(keys, "clip_norm", optimizer.clip_norm);
  optimizer.averaging = keys.number("averaging", optimizer.averaging, {0, 1});
  return optimizer;
}

ScheduleRecipe read_schedule(Section& keys, double usual_rate) {
  ScheduleRecipe schedule;
  schedule.learning_rate = keys.number("learning_rate", usual_rate, {0, 10});
  schedule.decay = keys.choice("schedule", {"linear", "inverse_sqrt", "constant"}, schedule.decay);
  // An explicit warmup_updates is not capped, unless max_warmup_share is explicit too.
  if (keys.has("warmup_updates")) schedule.max_warmup_share = 1;
  schedule.warmup_updates = keys.integer("warmup_updates", schedule.warmup_updates, {.min = 0});
  schedule.max_warmup_share = keys.number("max_warmup_share", schedule.max_warmup_share, {0.001, 1});
  return schedule;
}

ValidationRecipe read_validation(Section& keys, TaskKind task) {
  ValidationRecipe validation;
  validation.updates = count_or_none(keys, "validation_updates");
  if (task == TaskKind::translate) {
    validation.beam = keys.integer("validation_beam", validation.beam, {1, 1000});
    if (!keys.is_word("bleu_tokenizer", "auto", true)) {
      validation.tokenizer = keys.choice("bleu_tokenizer", bleu_tokenizer_names, BleuTokenizer::v13a);
    }
  }
  const Criterion usual = task == TaskKind::pretrain ? Criterion::loss : Criterion::score;
  validation.best_by = task == TaskKind::translate ? keys.choice("best_by", {"bleu", "loss", "chrf"}, usual)
                                                   : keys.choice("best_by", {"accuracy", "loss"}, usual);
  validation.patience = count_or_none(keys, "patience");
  return validation;
}

}  // namespace

TrainingRecipe read_training_recipe(Section keys, TaskKind task, const InitialModel& initial) {
  const bool translating = task == TaskKind::translate;
  // Pretrained weights get a lower default rate, at which they do not forget what they have learned.
  const bool new_decoder = initial.pretrained && translating && !initial.whole;
  const bool fine_tuning = initial.pretrained && !new_decoder;
  const double usual_rate = fine_tuning                   ? 0.0001
                            : translating && !new_decoder ? ScheduleRecipe().learning_rate
                                                          : 0.001;

  TrainingRecipe training;
  training.budget = read_budget(keys);
  training.batch_tokens =
      keys.integer("batch_tokens", task == TaskKind::classify ? 500 : training.batch_tokens, at_least_one);
  training.micro_batch_tokens = keys.integer("micro_batch_tokens", training.micro_batch_tokens, at_least_one);
  training.worker_tokens = keys.integer("worker_tokens", training.worker_tokens, at_least_one);
  training.precision = read_precision(keys);
  training.label_smoothing =
      keys.number("label_smoothing", translating ? training.label_smoothing : 0, {0, 0.99});
  if (translating) {
    training.both_directions = keys.number("both_directions", training.both_directions, {0, 1});
  }
  training.optimizer = read_optimizer(keys);
  training.schedule = read_schedule(keys, usual_rate);
  training.encoder_rate_share = keys.number("encoder_rate_share", new_decoder ? 0.1 : 1, {0, 1000});
  training.freeze = keys.texts("freeze", {});
  training.validation = read_validation(keys, task);
  training.validation.at_start = fine_tuning && task != TaskKind::classify;
  training.evaluate_test = keys.flag("evaluate_test", training.evaluate_test);
  training.log_updates = keys.integer("log_updates", training.log_updates, at_least_one);
  training.checkpoint_updates = keys.integer("checkpoint_updates", training.checkpoint_updates, at_least_one);
  training.seed = keys.integer("seed", training.seed, {.min = 0});
  return training;
}

}  // namespace tolk
