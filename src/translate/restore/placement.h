#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "translate/protect/masked_source.h"
#include "translate/words/words.h"

namespace tolk {

struct PlacedMarkup {
  std::size_t gap;  // it stands before the word of this index
  const Markup* markup;
};

// Whether the sentence has markup whose place follows from an alignment.
bool needs_alignment(const MaskedSource& source);

// Projects a sentence's tags, markers and breaks onto its translation, in the order in which they are
// written. A pair goes around the words that come from those inside it, and stays well nested and within its
// cue. A word that was copied is split where the source's has markup. None if there are fewer words than
// cues.
std::optional<std::vector<PlacedMarkup>> place_markup(Words& words, const MaskedSource& source);

}  // namespace tolk
