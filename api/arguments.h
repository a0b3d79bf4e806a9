#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/weights_file.h"
#include "tolk/architecture.h"
#include "tolk/tolk.h"

// This folder implements tolk/tolk.h, the front of libtolk and of the Python package, with a file for each
// kind of work. cmake/exports.map says which symbols the library exports. This header has what the files
// share: they check a program's arguments as the command line checks a user's.
namespace tolk {

// The built-in ones and those that were registered. They are passed down, since src/ does not know models/.
Architectures known_architectures();

// 0 is all available cores.
int threads_for(int wanted);

InferenceOptions inference_options(const LoadOptions& options);

// Refuses a line that is not UTF-8. `name` is the argument's.
void check_text(const std::vector<std::string>& lines, std::string_view name);

// The place of `value` among `choices`, or else a UsageError that lists them.
int place_of_choice(std::string_view value, std::span<const std::string_view> choices, std::string_view name);

}  // namespace tolk
