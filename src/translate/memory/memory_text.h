#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "text/markup/span.h"

// A segment as the one string that a PO file or a table has room for, and back.
namespace tolk {

// The text with its codes as they are written, without white space at either end. A break that only wraps it
// is a space.
std::string memory_text(std::span<const Span> spans);

// Makes the translation of `source` from such a string. It gets the source's codes, the white space at its
// ends, and its breaks. Returns nothing unless `text` has each code once, with the pairs well nested.
std::optional<Segment> with_codes_of(const Segment& source, std::string_view text);

// How a translation's placeholders and tags compare with its source's, in a string that marks none of them.
// It may rightly have `fewer` placeholders, as "one file" has for "{count} file". With `other` ones, a
// program would fail.
enum class CodeMatch { same, fewer, other };
CodeMatch compare_unmarked_codes(const Segment& source, const Segment& translation);

// Whether a span is a code that a translation must have.
bool is_kept_code(const Span& span);

}  // namespace tolk
