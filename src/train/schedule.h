#pragma once

#include "recipe/training_recipe.h"
#include "train/state.h"

namespace tolk {

// The share of the budget that is gone, by whichever limit is nearest. At 1 the run is over.
double budget_spent(const Budget& budget, const Position& position);

// The learning rate of update number `update`, with which `spent` of the budget is gone.
double next_rate(const ScheduleRecipe& recipe, int update, double spent, ScheduleState& state);

}  // namespace tolk
