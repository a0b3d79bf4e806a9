#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/markup/code_scanner.h"
#include "text/scripts.h"
#include "text/sentences.h"
#include "translate/protect/masked_source.h"
#include "translate/protect/unknown_text.h"
#include "translate/translation.h"

namespace tolk {

// What the model reads at one time: a line, one of its sentences, or a piece of a sentence that had to be
// cut.
struct Part {
  Extent extent;              // in the segment's text
  bool keeps_ending = false;  // whether its translation must keep its final punctuation
};

// A source that is ready for the model. What lies between its parts is copied.
struct PreparedSegment {
  ProtectedSegment segment;
  Vocabulary vocabulary;        // the source vocabulary, with the segment's own language tag
  std::string target_language;  // that of the tag, or else of the options
  Scripts target_scripts;
  bool knows_target_language = true;
  bool protect = false;
  std::vector<Part> parts;
  Flags flags;
  std::optional<std::size_t> line;  // its place in the input, if it is a line and not a document's text
};

// Prepares sources for the model: finds their inline codes and items, and cuts them into parts. Each thread
// needs its own.
class Segmenter {
 public:
  Segmenter(const Vocabularies& vocabularies, const TranslatorOptions& options);

  PreparedSegment prepare(SourceSegment source);

  MaskedSource mask(const PreparedSegment& prepared, Extent extent, Masking masking);

  // The sentences of some of a segment's text.
  std::vector<Extent> sentences(const ProtectedSegment& segment, Extent extent);

  // The rules for the target language's sentences.
  SentenceSplitter& target_splitter();

 private:
  void take_tag(const std::string& tag, PreparedSegment& prepared) const;
  const Glossary* glossary_for(PreparedSegment& prepared) const;
  void add_stretch(Extent stretch, bool in_document, PreparedSegment& prepared);
  bool fits(const PreparedSegment& prepared, Extent extent);
  bool add_part(Part part, PreparedSegment& prepared);

  Vocabulary vocabulary_;  // the source vocabulary
  TranslatorOptions options_;
  Scripts target_scripts_;
  CodeScanner scanner_;
  UnknownTextFinder unknown_;
  std::optional<SentenceSplitter> source_splitter_;  // both are made when they are first needed
  std::optional<SentenceSplitter> target_splitter_;
};

// Cuts `part` at these ascending offsets in the segment's text, and drops the white space at the cuts.
std::vector<Part> cut_part(const PreparedSegment& prepared, Part part, std::span<const std::size_t> cuts);

// What the model cannot read of `line`, since its vocabulary has no pieces for it. `ids` come from that line.
std::vector<std::string> unreadable_in(std::string_view line, std::span<const int> ids,
                                       const Vocabulary& vocabulary);

// The message for what unreadable_in() found.
std::string describe_unreadable(const std::vector<std::string>& unreadable);

}  // namespace tolk
