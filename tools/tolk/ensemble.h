#pragma once

#include <vector>

#include "command.h"
#include "search/ensemble.h"
#include "store/model_folder.h"

namespace tolk {

// The models that the positionals name. An Error unless they read and write the same pieces.
std::vector<StoredModel> load_members(const Arguments& arguments);

Ensemble ensemble_of(const std::vector<StoredModel>& members);

}  // namespace tolk
