#pragma once

#include <string>

#include "recipe/training_recipe.h"
#include "train/state.h"

namespace tolk {

// The fraction of the budget that is spent, by whichever limit is nearest. At 1 the run is over.
double budget_spent(const Budget& budget, const Position& position);

// The keys of the limits that have been reached, such as "training.epochs".
std::string reached_limits(const Budget& budget, const Position& position);

// The learning rate of update number `update`, after which the fraction `spent` of the budget is used.
// It advances `state`.
double next_learning_rate(const ScheduleRecipe& recipe, int update, double spent, ScheduleState& state);

}  // namespace tolk
