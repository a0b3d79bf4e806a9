#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "store/vocabulary_files.h"
#include "text/items.h"
#include "translate/glossary.h"

namespace tolk {

// A stretch of a line.
struct Span {
  Role role = Role::text;
  std::string text;      // for a term, its target
  std::string readable;  // what the model may read for a word or term; without it, it reads a stand-in
  bool ordered = false;  // these two as in Item
  int pair = 0;
};
using Spans = std::vector<Span>;

// A line as its items, the terms of `glossary` if there is one, and the text between, which is composed
// (NFC).
Spans to_spans(std::string_view line, const std::vector<Item>& items, const Glossary* glossary);

// The texts of all, end to end.
std::string joined_text(const Spans& spans);

// Whether any has something to translate.
bool has_words(const Spans& spans);

// Takes out of a sentence what a model's vocabularies cannot be trusted with. Threads may not share one.
class Sifter {
 public:
  explicit Sifter(Vocabularies vocabularies) : vocabularies_(std::move(vocabularies)) {}

  // Gives spans of their own to numbers, and to words and signs with a character that the source's vocabulary
  // lacks. Then makes one word of what belongs together, such as <b>%s</b> or %s:%d.
  Spans sift(Spans spans);

  // Makes a word of each number or term that the target's vocabulary cannot spell, and leaves only those
  // words readable that both vocabularies can.
  void check_spelling(Spans& spans);

 private:
  bool lacks(int code, std::string_view character);
  bool lacks_any(std::string_view text);
  void sift_text(std::string_view text, Spans& spans);
  void sift_sign(std::string_view sign, Spans& spans);

  Vocabularies vocabularies_;
  std::unordered_map<int, bool> lacking_;  // by code point, as they are met
};

}  // namespace tolk
