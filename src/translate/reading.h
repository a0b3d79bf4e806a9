#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "translate/spans.h"

namespace tolk {

// The ways to translate a passage, in the order in which they are tried.
enum class Attempt {
  free,      // the usual search, on words as they are written
  guided,    // the search must write a stand-in for each word, and each number and term
  fallback,  // the same, but the words are taken out, and put back as marks are
};

// Bytes of a text.
struct Extent {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// A word, number or term that the model reads, and must write.
struct Slot {
  const Span* span = nullptr;
  std::string form;  // what it must write
  Extent source;
};

// A span that the model does not read.
struct Mark {
  const Span* span = nullptr;
  std::size_t offset = 0;
  bool space_before = false;
  bool space_after = false;
  bool parts_words = false;  // whether it alone stands between two words, as in one<br>two
  int partner = -1;          // of an open: the place of its close among the marks, if that is there
};

// A passage as the model reads it. It refers to the spans.
struct Reading {
  std::string text;
  std::vector<Slot> slots;
  std::vector<Mark> marks;
  bool has_stand_ins = false;
};

Reading read_spans(const Spans& spans, Attempt attempt);

}  // namespace tolk
