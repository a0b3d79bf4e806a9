#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "text/sentences.h"
#include "translate/spans.h"

namespace tolk {

// A sentence with its items, or a share of one.
struct Passage {
  std::string before;  // these two are written as they are, around the translation
  std::string after;
  Spans spans;            // none if there is nothing to translate
  bool glued = false;     // whether it follows the passage before it as it is, and not as a new sentence
  bool capitals = false;  // whether the source was in capitals, which its spans no longer are
  std::string signs;      // of % { } < >, those that the line's items use, and a translation must not add

  // Whether it is only text, whose translation needs no check.
  bool plain() const {
    return spans.size() == 1 && before.empty() && after.empty() && !capitals && signs.empty();
  }
};

// Cuts a line at its barriers, and between its sentences if there is a `splitter`.
std::vector<Passage> to_passages(Spans line, SentenceSplitter* splitter);

// Moves what needs no place found to `before` and `after`: white space and marks at the ends, tags around
// the whole, or everything if there are no words.
void peel(Passage& passage);

// Cuts it near its middle, between words if it has any. None if it is a single character or item.
std::optional<std::pair<Passage, Passage>> halve(const Passage& passage);

}  // namespace tolk
