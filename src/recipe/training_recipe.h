#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "metrics/tokenizer.h"
#include "recipe/data_recipe.h"
#include "recipe/initial_model.h"
#include "tensor/weight.h"
#include "tolk/section.h"

namespace tolk {

// The first limit that is reached ends a run. There is at least one.
struct Budget {
  std::optional<int> epochs;
  std::optional<int> updates;
  std::optional<double> minutes;      // time spent in updates, without set-up and validation
  std::optional<double> cpu_minutes;  // the same as processor time, of all threads together
};

// `linear` keeps the rate for the first half of the budget, and then lowers it to 2%.
enum class Decay { linear, inverse_sqrt, constant };

struct ScheduleRecipe {
  double learning_rate = 0.003;
  Decay decay = Decay::linear;
  int warmup_updates = 150;
  double max_warmup_share = 0.25;  // of the budget
};

enum class OptimizerKind { adamw, muon };

// The rows that vocabulary.extend has added to pretrained embeddings, which learn at a rate of their own.
struct AddedRows {
  std::map<std::string, int> first;  // by the weight's name
  double peak_learning_rate = 1;     // of the other rows
};

struct OptimizerRecipe {
  OptimizerKind kind = OptimizerKind::adamw;
  double beta1 = 0.9;
  double beta2 = 0.98;
  double epsilon = 1e-8;
  double weight_decay = 0.05;
  std::optional<double> clip_norm = 1.0;
  double averaging = 0.1;  // the horizon of the weight average, as a share of the updates; 0 turns it off
  AddedRows added_rows;
};

// `score` is BLEU, or accuracy for the tasks that do not translate.
enum class Criterion { score, loss, chrf };

struct ValidationRecipe {
  std::optional<int> updates;  // between validations; otherwise there is one after each epoch
  Criterion best_by = Criterion::score;
  bool at_start = false;  // whether to validate before the first update, as fine-tuning does
  std::optional<int> patience;
  int beam = 1;
  std::optional<BleuTokenizer> tokenizer;  // otherwise the usual one for the target language
};

// A recipe's `training` section.
struct TrainingRecipe {
  Budget budget;
  int batch_tokens = 2000;
  int micro_batch_tokens = 512;
  int worker_tokens = 250;                // the least of a batch that is worth a gradient buffer of its own
  Precision precision = Precision::fp32;  // of the products with weights; `auto` is resolved for this CPU
  double label_smoothing = 0.1;
  double both_directions = 0;  // the first share of the budget in which target-to-source is learned too
  OptimizerRecipe optimizer;
  ScheduleRecipe schedule;
  std::vector<std::string> freeze;  // parts of the model
  double encoder_rate_share = 1;
  ValidationRecipe validation;
  bool evaluate_test = true;
  int log_updates = 50;
  int checkpoint_updates = 500;
  int seed = 1;
};

TrainingRecipe read_training_recipe(Section keys, TaskKind task, const InitialModel& initial);

}  // namespace tolk
