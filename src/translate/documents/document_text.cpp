#include "translate/documents/document_text.h"

#include "base/error.h"
#include "formats/io/byte_source.h"
#include "translate/documents/source_document.h"

namespace tolk {
namespace {

class DocumentCollector : public DocumentListener {
 public:
  void translated(std::size_t line, Origin /*origin*/, const Flags& flags) override {
    for (const Flag& flag : flags) document.flags.push_back({line, flag});
  }

  void warn(std::size_t line, std::string_view message) override {
    document.warnings.push_back({line, std::string(message)});
  }

  TranslatedDocument document;
};

}  // namespace

TranslatedDocument translate_document_text(std::string_view bytes, const DocumentOptions& options,
                                           const TranslateSegments& translate, const Memory* memory) {
  if (!options.format) throw Error("a document in memory has no extension, so its format must be named");
  const InputInMemory input("the document", bytes);
  DocumentCollector collector;
  SourceDocument(input.path(), options)
      .translate({.translate = translate, .memory = memory}, collector,
                 [&](std::string_view part) { collector.document.text += part; });
  return std::move(collector.document);
}

}  // namespace tolk
