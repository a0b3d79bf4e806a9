#pragma once

#include <md4c.h>

#include <optional>
#include <string_view>
#include <vector>

#include "text/extent.h"

namespace tolk {

// One call of md4c. It tells where text lies, but not where the marks around it do.
struct MarkdownEvent {
  enum class Kind { text, enter, leave };

  Kind kind = Kind::text;
  MD_TEXTTYPE text_type = MD_TEXT_NORMAL;
  MD_SPANTYPE span_type = MD_SPAN_EM;
  Extent extent;  // of text; empty if md4c made it up, as it does a line break

  bool is_break() const {
    return kind == Kind::text && (text_type == MD_TEXT_BR || text_type == MD_TEXT_SOFTBR);
  }
};

// The content of a paragraph, a heading, a cell, an item, or a block of code or of HTML.
struct MarkdownBlock {
  MD_BLOCKTYPE type = MD_BLOCK_P;
  std::vector<MarkdownEvent> events;
};

// The blocks that have content, in order. Nothing if the parser gave up on the page.
std::optional<std::vector<MarkdownBlock>> parse_markdown(std::string_view page);

}  // namespace tolk
