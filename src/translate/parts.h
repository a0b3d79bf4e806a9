#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/sentences.h"
#include "text/vocabulary.h"

namespace tolk {

// What the model reads at one time: a line, a sentence of it, or a share of one that is too long.
struct SourcePart {
  std::vector<int> ids;  // marked
  int opening = 0;       // how many of them come before the text

  int pieces() const { return static_cast<int>(ids.size()) - opening - 1; }
};

struct CutLine {
  std::vector<SourcePart> parts;  // none for a blank line
  bool too_long = false;          // whether a sentence had to be cut
  std::vector<std::string> unreadable;
};

// Cuts lines into parts. A sentence that is too long is cut into shares of about equal size: between words
// where that can be, else between characters.
class LineCutter {
 public:
  // `longest` counts a part's opening, but not its end mark. Without a splitter, a line is one sentence.
  LineCutter(Vocabulary vocabulary, int longest, std::optional<SentenceSplitter> splitter);

  CutLine cut(std::string_view line);

 private:
  Vocabulary vocabulary_;
  int longest_;
  std::optional<SentenceSplitter> splitter_;
};

// What the model cannot read of `line`, since its vocabulary has no pieces for it. `ids` come from that line.
std::vector<std::string> unreadable_in(std::string_view line, std::span<const int> ids,
                                       const Vocabulary& vocabulary);

}  // namespace tolk
