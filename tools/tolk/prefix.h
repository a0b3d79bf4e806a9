#pragma once

#include "command.h"
#include "translate/loaded_model.h"

namespace tolk {

Option prefix_option();  // --prefix
Option to_option();      // --to

// The settings that those two give, checked.
TranslationSettings read_direction(const Arguments& arguments);

// Loads the translation model that the first positional names, with the prefix of --prefix or --to.
StoredModel load_prefixed_model(const Arguments& arguments, const InferenceOptions& inference);

}  // namespace tolk
