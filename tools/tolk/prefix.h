#pragma once

#include "command.h"
#include "translate/loaded_model.h"

namespace tolk {

Option prefix_option();  // --prefix
Option from_option();    // --from
Option to_option();      // --to

// The settings that those three give, checked.
TranslationSettings read_direction(const Arguments& arguments);

// Loads the translation model that the first positional names, in the direction that they ask for.
StoredModel load_prefixed_model(const Arguments& arguments, const InferenceOptions& inference);

}  // namespace tolk
