#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>
#include "text/extent.h"
#include "text/markup/span.h"

// The ways in which plain strings write their inline codes.
namespace tolk {

// What the scanner makes of a match.
enum class DialectRole {
  variable,  // a placeholder that names its value
  argument,  // a placeholder that may instead take the next argument, as %s and {} do
  code,      // a placeholder that a model may read as it is
  address,   // the same, but without the sentence's punctuation at its end
  tag,
  bracket_tag,
  link_start,
  link_end,
  emphasis,
  access_key,
  entity,
  ligature,
  layout,
  choice_start,  // the syntax of plural, select and choice messages
  choice_branch,
  choice_end,
  choice_count,
  marker,  // these five are spans of the kinds of the same names
  standalone,
  invisible,
  escape,
  boundary,
};

struct Dialect {
  DialectRole role;
  // The pattern is tried only on a text with one of these bytes, or, if this is empty, on one that is not
  // ASCII. A full stop at the text's very end does not count.
  std::string_view trigger_bytes;
  std::string_view pattern;  // for ICU, in which white space is ignored
  // Further triggers, for a pattern whose single bytes would be found in nearly every sentence.
  std::array<std::string_view, 3> trigger_texts;

  bool is_triggered_by(std::string_view text) const;
};

// The leftmost match wins, and of those that start together the first in this table.
std::span<const Dialect> dialects();

// Where the dialects of one role match in `text`, dialect by dialect. Matches of different ones may overlap.
std::vector<Extent> find_codes(DialectRole role, std::string_view text);

// What the spelling of a placeholder tells about its value.

// Whether a printf conversion or a pair of braces has neither number nor name, as with %s and {}.
bool takes_next_argument(std::string_view text);

// Whether its conversion or its name is that of a number, as with %d and {count}.
bool stands_for_number(std::string_view placeholder);

// Sets reads_as of a plural message's count placeholder to `count`.
void set_plural_count(Segment& segment, int count);

}  // namespace tolk
