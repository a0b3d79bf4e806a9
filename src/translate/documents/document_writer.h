#pragma once

#include <string>
#include <vector>

#include "formats/io/text_encoder.h"
#include "translate/documents/recaller.h"

namespace tolk {

// Translates a document's units a window at a time, and writes them between its markup.
class DocumentWriter : public DocumentSink {
 public:
  using Write = std::function<void(std::string_view)>;

  // `review` may be null. All that is referred to must outlive this.
  DocumentWriter(const DocumentTranslator& translator, Recaller recaller, ReviewFile* review,
                 DocumentListener& listener, const Write& write);

  void encode_as(const std::string& encoding, bool byte_order_mark) override;
  void keep(std::string_view markup) override;
  void translate(DocumentUnit&& unit) override;
  void warn(std::size_t line, std::string_view message) override { listener_.warn(line, message); }
  void keeps_language(std::size_t line, std::string_view message) override {
    listener_.keeps_language(line, message);
  }

  // Must be called at the end.
  void flush();

 private:
  struct PendingUnit {
    DocumentUnit unit;
    std::size_t place = 0;  // the offset in markup_ where its translation goes
    std::vector<RecalledText> texts;
  };

  void ask_model();
  std::string written(PendingUnit& pending);

  const DocumentTranslator& translator_;
  Recaller recaller_;
  ReviewFile* review_;
  DocumentListener& listener_;
  const Write& write_;
  TextEncoder encoder_{"UTF-8"};

  std::string markup_;
  std::vector<PendingUnit> pending_;
  std::size_t text_bytes_ = 0;
};

}  // namespace tolk
