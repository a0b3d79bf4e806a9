#pragma once

#include "compare/protocol/systems.h"

namespace tolk {

// Refuses to resume a run in the comparison's folder if its recipe now describes another experiment.
void check_run(const SystemSeed& seed, const Architectures& architectures);

// Starts or resumes the run, in a process of its own, unless it has come as far as `options.pause_at`. Throws
// Diverged if it does. `name` is for messages.
void train_if_missing(const std::string& name, const SystemSeed& seed, const Architectures& architectures,
                      const TrainOptions& options);

// The log of each seed. None if one is a model without a run.
std::vector<RunLog> read_run_logs(const ComparedSystem& system);

// The first log, with its totals averaged over all of them.
RunLog mean_of_logs(const std::vector<RunLog>& logs);

}  // namespace tolk
