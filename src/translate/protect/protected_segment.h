#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>
#include "text/extent.h"
#include "text/markup/span.h"
#include "translate/protect/glossary.h"
#include "translate/protect/unknown_text.h"

// This folder prepares marked-up text for the model. Start with ProtectedSegment below: strip_markup() makes
// it, find_items() completes it, and mask_items() gives the text that the model reads.
namespace tolk {

// Words of the source that its translation must hold: a placeholder, a number or a glossary term.
struct Item {
  enum class Kind {
    placeholder,  // is copied: codes, or a word that the vocabulary cannot spell
    number,       // keeps its digits and its signs
    term,
  };

  Kind kind = Kind::placeholder;
  Extent extent;
  std::string reads_as;  // what the model may read for it; without this, it reads a stand-in
  bool ordered = false;  // whether it must keep its order among such items, as %s must
  const Term* term = nullptr;
  bool is_unknown_word = false;
};

// Inline codes that the model does not read, such as tags. They are put back by word alignment.
struct Markup {
  Span::Kind kind = Span::Kind::marker;
  std::size_t offset = 0;
  Segment spans;     // one code, with any space that came off with it, or a whole superscript
  int partner = -1;  // the other half of a pair
  bool ordered = false;
  bool is_space = false;  // whether it stands for the space at `offset`, as in one<br>two
  bool on_word = false;   // whether it goes with the word before it wherever that goes
};

// A placeholder or a boundary. The segment's text has a filler at `extent` in its place.
struct Code {
  Extent extent;
  Span span;
};

// A segment as plain text with stand-off markup. All that decides on words (sentences, numbers, terms and
// capitals) sees only the text, which is why markup cannot change them. Each list is in the text's order.
struct ProtectedSegment {
  std::string text;
  std::vector<Code> codes;
  std::vector<Markup> markup;
  std::vector<Item> items;
  std::string reserved_characters;  // such as % and {, which the translation must not add
  bool forbids_new_codes = false;   // whether it must not add whole placeholders or tags either

  std::span<const Item> items_in(Extent extent) const;

  // The text of `extent` without its placeholders.
  std::string words_in(Extent extent) const;

  // The indices of the markup inside `extent`, which its translation must place. Markup that only surrounds
  // the extent is left out.
  Extent markup_in(Extent extent) const;

  // Appends `extent` as the source has it, with the markup of these indices.
  void copy(Extent extent, Extent markup_indices, Segment& to) const;
};

// Takes the markup off a segment that has been through pair_tags(). Unless `unknown` is null, symbols that
// the model cannot read come off too. The result has no items yet.
ProtectedSegment strip_markup(const Segment& segment, UnknownTextFinder* unknown);

// Fills in the segment's items and reserved signs: its placeholders, the terms of `glossary` if there is one,
// and with `protect` its numbers and the words that the model cannot spell.
void find_items(ProtectedSegment& segment, const Glossary* glossary, bool protect,
                UnknownTextFinder& unknown);

}  // namespace tolk
