#pragma once

#include <vector>

#include "command.h"
#include "tolk/settings.h"

namespace tolk {

// A command's `own` options, followed by those that `tolk translate` and `tolk serve` share.
std::vector<Option> with_translation_options(std::vector<Option> own);

// `settings`, with the values of the shared options. The caller checks them with check_settings().
TranslationSettings read_translation_options(const Arguments& arguments, TranslationSettings settings = {});

// The same two for the options of sampling and MBR decoding.
std::vector<Option> with_sampling_options(std::vector<Option> own);
TranslationSettings read_sampling_options(const Arguments& arguments, TranslationSettings settings);

}  // namespace tolk
