#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/pages/markdown_events.h"
#include "formats/pages/placed_span.h"

namespace tolk {

// The names of the spans of Markdown's own pairs. Those of HTML have their element's.
inline constexpr std::string_view markdown_emphasis = "*";
inline constexpr std::string_view markdown_strong = "**";
inline constexpr std::string_view markdown_deleted = "~~";
inline constexpr std::string_view markdown_link = "[";

// What a piece of raw HTML is named, until the HTML parser has said what it is.
inline constexpr std::string_view markdown_raw_html = "<";

// Finds the marks between the texts of a block, which starts at `from` or later. `masked` is what md4c
// parsed: the page with `foreign`, the codes that it does not know, blanked out. Returns nothing unless every
// byte of the block is accounted for.
std::optional<std::vector<PlacedSpan>> markdown_inlines(std::string_view page, std::string_view masked,
                                                        std::span<const PlacedSpan> foreign,
                                                        std::span<const MarkdownEvent> events,
                                                        std::size_t from);

}  // namespace tolk
