#pragma once

#include <optional>
#include <string_view>

#include "translate/protect/masked_source.h"
#include "translate/words/words.h"

// This folder turns a hypothesis into a translation with its source's inline codes. PartJob calls, in order,
// decode_hypothesis(), match_items(), align_to_source(), repair_items(), replace_terms() and restore_codes().
namespace tolk {

// Restores the placeholders, tags and capitals of the source in a translation whose words hold every item
// once. Returns nothing if there are fewer words than subtitle cues to fill.
std::optional<Segment> restore_codes(Words words, const MaskedSource& source, std::string_view language);

// Appends what lies between two translated sentences: this markup of the source, and `space`.
void join_sentences(const ProtectedSegment& segment, Extent markup, std::string_view space, Segment& to);

}  // namespace tolk
