#pragma once

#include "train/run/run_log.h"

namespace tolk {

// Whether the validation curve shows that more training would gain little.
bool has_converged(const RunLog& log);

}  // namespace tolk
