#pragma once

#include <string>
#include <string_view>

#include "formats/pages/placed_span.h"

namespace tolk {

// The spans of the paragraphs, headings, cells, HTML and front matter of a page in GitHub's Markdown. The
// marks of blocks, and blocks of code, are gaps. `name` is for messages.
PageSpans markdown_spans(std::string_view page, const std::string& name);

}  // namespace tolk
