#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "translate/protect/protected_segment.h"
#include "translate/protect/unknown_text.h"

namespace tolk {

// What the model reads in place of the items. The attempts of a PartJob try these in order.
enum class Masking {
  readable,   // each item's `reads_as`, such as a number for %d or code as it is; else a stand-in
  stand_ins,  // X1, X2 and so on for all placeholders, and for numbers with signs
  hidden,     // nothing for placeholders and numbers, for a model that they derail
};

struct MaskedItem {
  const Item* item = nullptr;
  Extent extent;           // in the masked text
  std::size_t word = 0;    // among the masked text's words
  bool is_copied = false;  // whether the model must copy this text, which the original then replaces
  bool is_hidden = false;  // whether the model does not read it at all
};

// One sentence as the model reads it. It refers to its segment.
struct MaskedSource {
  const ProtectedSegment* segment = nullptr;
  Extent extent;  // in the segment's text
  std::string text;
  std::vector<MaskedItem> items;
  bool capitals = false;  // whether the source is in capitals, which `text` no longer is

  // `text` without the hidden items.
  std::string model_text() const;

  // Where the sentence's words stand, in `text` and in the segment's text. Both list the same words.
  std::vector<Extent> words() const;
  std::vector<Extent> segment_words() const;
};

// Masks the items of one sentence. Unless `unknown` is null, it also normalises the text for the model: a
// sentence in capitals gets ordinary case, and rare kinds of space become plain ones.
MaskedSource mask_items(const ProtectedSegment& segment, Extent sentence, Masking masking,
                        UnknownTextFinder* unknown, std::string_view language);

}  // namespace tolk
