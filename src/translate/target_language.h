#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/pairs.h"
#include "store/model_folder.h"

// The direction as a setting. T5 is told it by a prefix, a multilingual model by a tag for the target, and
// M2M-100 by a code for each side.
namespace tolk {

// Every direction in which the model can be run, with its present one first. Empty if it records none. A
// model with language codes lists only those from its present source, unless it was fine-tuned on others.
std::vector<LanguageTask> tasks_of(const StoredModel& model);

// The one of those that fits best, if any does. A language that is not `wanted`, or not recorded, fits any.
std::optional<LanguageTask> find_task(const StoredModel& model, const Languages& wanted);

void set_task(StoredModel& model, const LanguageTask& task);

// Gives the model the prefix, tag or codes for these languages, such as "de", "rus" or "pt_BR". One that is
// not `wanted` stays as it is. A direction that the model lacks is an Error that lists those it has.
void set_languages(StoredModel& model, const Languages& wanted);

// Gives the model this prefix, and the languages that it names.
void set_prefix(StoredModel& model, std::string_view prefix);

}  // namespace tolk
