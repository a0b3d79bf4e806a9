#pragma once

#include <cstddef>
#include <string_view>

#include "formats/pages/placed_span.h"

namespace tolk {

// Adds a span for each value that readers see, such as the title, in the YAML or TOML at the start of a
// Markdown page. Returns where that ends: 0 if there is none.
std::size_t add_front_matter(std::string_view page, PageSpans& spans);

}  // namespace tolk
