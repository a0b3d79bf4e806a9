#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/sentences.h"
#include "text/vocabulary.h"
#include "translate/passages.h"

namespace tolk {

// What the model reads at one time: a line, a sentence of it, or a share of one that is too long.
struct SourcePart {
  std::vector<int> ids;  // marked; none if there is nothing to translate
  int opening = 0;       // how many of them come before the text
  Passage passage;       // without spans if its translation needs no check

  int pieces() const { return static_cast<int>(ids.size()) - opening - 1; }
};

struct CutLine {
  std::vector<SourcePart> parts;  // none for a blank line
  bool too_long = false;          // whether a sentence had to be cut
  std::vector<std::string> unreadable;
};

struct CutOptions {
  int longest = 256;  // in pieces, with a part's opening, but without its end mark
  bool split_sentences = false;
  bool protect = false;
  std::shared_ptr<const Glossary> glossary;
  Languages languages;
};

// Cuts lines into parts. A sentence that is too long is cut into shares of about equal size: between words
// where that can be, else between characters.
class LineCutter {
 public:
  LineCutter(const Vocabularies& vocabularies, CutOptions options);

  CutLine cut(std::string_view line);

 private:
  void prepare(Passage& passage);
  void add_plain(const Passage& passage, const Vocabulary& vocabulary, CutLine& line) const;
  void add_checked(Passage passage, const Vocabulary& vocabulary, CutLine& line) const;
  int room(const Vocabulary& vocabulary) const;

  Vocabulary vocabulary_;  // the source's
  CutOptions options_;
  Sifter sifter_;
  std::optional<SentenceSplitter> splitter_;
};

// What the model cannot read of `line`, since its vocabulary has no pieces for it. `ids` come from that line.
std::vector<std::string> unreadable_in(std::string_view line, std::span<const int> ids,
                                       const Vocabulary& vocabulary);

}  // namespace tolk
