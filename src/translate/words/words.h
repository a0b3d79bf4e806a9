#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/extent.h"

// This folder cuts text into the words between which items, markup and line breaks are placed. Start here.
namespace tolk {

// Splits text into words: each run of letters and digits, and each other character except white space. The
// ascending extents `whole` are never split.
std::vector<Extent> split_words(std::string_view text, std::span<const Extent> whole = {});

// A word of a translation.
struct Word {
  static constexpr int no_item = -1;
  static constexpr int surplus = -2;  // a second copy of an item, or a reserved sign

  std::string space;  // before it
  std::string text;
  int item = no_item;            // which of its sentence's items it is
  std::vector<float> alignment;  // its soft alignment to each source word; empty until it is aligned
  bool is_replaced = false;      // whether it took the place of what the model wrote
  Extent copied;                 // of a placeholder: its place in the segment's text
};
using Words = std::vector<Word>;

Words words_at(std::string_view text, std::span<const Extent> extents);
std::string joined_words(std::span<const Word> words);

// False for punctuation.
bool is_content(const Word& word);

bool has_item(const Words& words, int item);

// Puts `word` in place of the words `replaced`. It takes over the space before the first of them.
void replace_words(Words& words, Extent replaced, Word word);

// The sum of a word's alignment to these source words.
float alignment_weight(const Word& word, Extent source_words);

}  // namespace tolk
