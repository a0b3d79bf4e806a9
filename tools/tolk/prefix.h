#pragma once

#include "command.h"
#include "store/model_folder.h"

namespace tolk {

Option prefix_option();

// The translation model that the first positional names, with --prefix in place of its own if that was given.
StoredModel load_prefixed_model(const Arguments& arguments, const Running& running);

}  // namespace tolk
