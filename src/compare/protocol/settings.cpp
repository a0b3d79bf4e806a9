#include "compare/protocol/settings.h"

#include <fmt/format.h>

#include <array>

#include "base/counted.h"
#include "render/table.h"
#include "train/run/changes.h"

namespace tolk {

std::string optimizer_name(const Recipe& recipe) {
  return recipe.training.optimizer.kind == OptimizerKind::muon ? "Muon" : "AdamW";
}

std::string training_in_words(const Recipe& recipe, bool validated) {
  const TrainingRecipe& training = recipe.training;
  std::vector<std::string> limits;
  if (const auto epochs = training.budget.epochs) limits.push_back(counted(*epochs, "epoch"));
  if (const auto updates = training.budget.updates) limits.push_back(formatted_number(*updates) + " updates");
  if (const auto minutes = training.budget.minutes) limits.push_back(fmt::format("{} minutes", *minutes));
  if (const auto minutes = training.budget.cpu_minutes)
    limits.push_back(fmt::format("{} minutes of processor time", *minutes));
  if (const auto patience = training.validation.patience)
    limits.push_back(fmt::format("until {} validations brought no gain", *patience));
  constexpr std::array schedules = {"a rate that decays linearly in the second half",
                                    "an inverse square root schedule", "a constant rate"};
  constexpr std::array criteria = {"BLEU", "loss", "chrF"};
  const std::string directions = training.both_directions > 0
                                     ? fmt::format(", both directions for the first {:.3g}% of the budget",
                                                   100 * training.both_directions)
                                     : "";
  const std::string selection = validated
                                    ? fmt::format("checkpoint selection by validation {}",
                                                  criteria[static_cast<int>(training.validation.best_by)])
                                    : "no validation, so that the last weights were kept";
  return fmt::format(
      "{} for {}{}, with {}, batches of {} target tokens, weight decay {}, label smoothing {}{} and {}",
      optimizer_name(recipe), fmt::join(limits, " or "), limits.size() > 1 ? ", whichever came first" : "",
      schedules[static_cast<int>(training.schedule.decay)], formatted_number(training.batch_tokens),
      training.optimizer.weight_decay, training.label_smoothing, directions, selection);
}

std::string key_that_seeds_differ_in(const ComparedSystem& system) {
  const std::optional<Recipe>& first = system.recipe();
  for (const SystemSeed& seed : system.seeds) {
    if (!first || !seed.recipe) continue;
    for (const RecipeChange& change : recipe_changes(*first, *seed.recipe)) {
      if (change.key != "training.seed" && (change.needs_training() || change.forbids_resuming()))
        return change.key;
    }
  }
  return "";
}

}  // namespace tolk
