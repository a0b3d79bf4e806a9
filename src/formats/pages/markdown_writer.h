#pragma once

#include "formats/pages/placed_span.h"

namespace tolk {

// Writes the text of a paragraph, a heading or a cell with as few escapes as will do, and parses it again to
// be sure. Emphasis that its marks cannot express, as inside a word, is written as HTML.
std::optional<std::string> write_markdown(const Segment& translation, const OriginalText& original);

// For the title of a link, which ends in `closing`.
WriteText markdown_title_writer(char closing);

}  // namespace tolk
