#pragma once

#include <string>
#include <string_view>

#include "formats/pages/placed_span.h"

namespace tolk {

// The spans of a page or a fragment of HTML, which cover all of it. Code, scripts and what has translate="no"
// are codes. `name` is for messages.
PageSpans html_spans(std::string_view page, const std::string& name);

// The encoding that the start of a page declares, as browsers understand its name. Empty if there is none.
std::string declared_html_encoding(std::string_view start);

}  // namespace tolk
