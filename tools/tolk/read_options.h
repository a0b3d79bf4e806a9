#pragma once

#include <vector>

#include "command.h"
#include "formats/pairs.h"

namespace tolk {

// `options`, followed by those of every command that reads sentence pairs.
std::vector<Option> with_read_options(std::vector<Option> options);

ReadOptions read_options(const Arguments& arguments);

// A value of --languages.
Languages read_language_pair(std::string_view text);

}  // namespace tolk
