#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/pairs.h"
#include "store/model_folder.h"

// The target language as a setting: T5 is told it by a prefix, and a multilingual model by a tag.
namespace tolk {

// Every direction in which the model can be run, with its present one first. Empty if it records none.
std::vector<LanguageTask> tasks_of(const StoredModel& model);

// The one of those that fits best, if any does. A language that is not `wanted`, or not recorded, fits any.
std::optional<LanguageTask> find_task(const StoredModel& model, const Languages& wanted);

void set_task(StoredModel& model, const LanguageTask& task);

// Gives the model the prefix or tag for `language`, a code such as "de", "rus" or "pt_BR". One that the model
// does not translate into is an Error that lists those it does.
void set_target_language(StoredModel& model, std::string_view language);

// Gives the model this prefix, and the languages that it names.
void set_prefix(StoredModel& model, std::string_view prefix);

}  // namespace tolk
