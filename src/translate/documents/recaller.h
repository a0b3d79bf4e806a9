#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/documents/document.h"
#include "text/sentences.h"
#include "translate/documents/document_translator.h"
#include "translate/memory/memory.h"

namespace tolk {

// A stretch of a source, and its translation unless the model is still to make that.
struct RecalledPart {
  SourceSegment source;
  std::optional<Segment> translation;
};

struct RecalledText {
  std::vector<RecalledPart> parts;
  TranslatedText text;  // without its spans, and without what the model will add
};

// Finds what need not be asked of the model. In this order: a value of the existing output, an approved
// translation of the whole text, a draft, and approved translations of single sentences.
class Recaller {
 public:
  // `own` holds the document's own translations. All must outlive this.
  Recaller(const DocumentTranslator& translator, const Memory& own, const KeptValues& kept, bool takes_drafts)
      : translator_(translator), own_(own), kept_(kept), takes_drafts_(takes_drafts) {}

  RecalledText recall(const DocumentUnit& unit, std::size_t index);

 private:
  void recall_sentences(RecalledText& recalled);

  const DocumentTranslator& translator_;
  const Memory& own_;
  const KeptValues& kept_;
  bool takes_drafts_;
  std::optional<SentenceSplitter> splitter_;  // made when it is first needed
};

}  // namespace tolk
