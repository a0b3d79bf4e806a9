#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tolk/section.h"

namespace tolk {

// The keys of a recipe file over those of the files that it extends, and `assignments` (--set) over all.
// `default_type` is the architecture of an encoder or decoder that names none.
Section layered_keys(const std::filesystem::path& file, const std::vector<std::string>& assignments,
                     const std::string& default_type);

}  // namespace tolk
