#pragma once

#include <string>

#include "report/results.h"

namespace tolk {

// results.json, whose keys docs/comparing.md lists. Keys may be added within a format, but none may change.
std::string results_as_json(const Results& results);

}  // namespace tolk
