#pragma once

#include <optional>
#include <span>

#include "report/entrants.h"

namespace tolk {

// Refuses to go on with a run of the comparison's folder whose recipe has become another experiment.
void check_runs(std::span<const Entrant> entrants, const Architectures& architectures);

// Starts or resumes each run that is not finished, one at a time.
void train_missing_runs(std::span<const Entrant> entrants, const Architectures& architectures,
                        const TrainOptions& options);

// None for a model without a run.
std::optional<RunLog> read_run_logs(const Entrant& entrant);

}  // namespace tolk
