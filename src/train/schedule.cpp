#include "train/schedule.h"

#include <algorithm>
#include <cmath>

namespace tolk {
namespace {

double decayed_share(Decay decay, double warmup_updates, int update, double spent) {
  constexpr double final_share = 0.02;
  switch (decay) {
    case Decay::linear:
      return 2 * (1 - spent) + final_share;
    case Decay::inverse_sqrt:
      return std::sqrt(warmup_updates / update);
    case Decay::constant:
      break;
  }
  return 1;
}

}  // namespace

double budget_spent(const Budget& budget, const Position& position) {
  double spent = 0;
  if (budget.epochs) spent = std::max(spent, position.epochs / *budget.epochs);
  if (budget.updates) spent = std::max(spent, static_cast<double>(position.updates) / *budget.updates);
  if (budget.minutes) spent = std::max(spent, position.seconds / (60 * *budget.minutes));
  if (budget.cpu_minutes) spent = std::max(spent, position.cpu_seconds / (60 * *budget.cpu_minutes));
  return std::min(spent, 1.0);
}

std::string reached_limits(const Budget& budget, const Position& position) {
  std::string keys;
  for (const auto& [key, limit] : {std::pair("epochs", Budget{.epochs = budget.epochs}),
                                   {"updates", {.updates = budget.updates}},
                                   {"minutes", {.minutes = budget.minutes}},
                                   {"cpu_minutes", {.cpu_minutes = budget.cpu_minutes}}}) {
    if (budget_spent(limit, position) >= 1)
      keys += std::string(keys.empty() ? "" : " and ") + "training." + key;
  }
  return keys;
}

// The warm-up is a limit on how fast the rate may rise. That serves the start of a run, and also a run
// whose rate had decayed before it was given a larger budget.
double next_learning_rate(const ScheduleRecipe& recipe, int update, double spent, ScheduleState& state) {
  const double warmup_updates = std::max(recipe.warmup_updates, 1);
  const double rise = std::max(1 / warmup_updates, (spent - state.spent) / recipe.max_warmup_share);
  const double share =
      std::min({1.0, state.rate_share + rise, decayed_share(recipe.decay, warmup_updates, update, spent)});
  state = {share, spent};
  return share * recipe.learning_rate;
}

}  // namespace tolk
