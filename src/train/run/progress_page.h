#pragma once

#include <string>

#include "train/run/run_log.h"

namespace tolk {

// How often progress.html is drawn again between validations, and how often a browser reloads it.
inline constexpr int progress_page_seconds = 10;

// The page with the curves of the run called `name`.
std::string progress_page(const std::string& name, const RunLog& log);

}  // namespace tolk
