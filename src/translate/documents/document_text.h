#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formats/documents/document.h"
#include "translate/documents/document_translator.h"

namespace tolk {

struct DocumentFlag {
  std::size_t line = 0;
  Flag flag;
};

struct DocumentWarning {
  std::size_t line = 0;
  std::string message;
};

struct TranslatedDocument {
  std::string text;
  std::vector<DocumentFlag> flags;
  std::vector<DocumentWarning> warnings;  // such as of text that was left as it is
};

// Translates a document that is held in memory, and logs nothing. `options.format` must be set. For text that
// is decoded already, set `options.encoding` to UTF-8, so that a declaration in it is not believed.
TranslatedDocument translate_document_text(std::string_view bytes, const DocumentOptions& options,
                                           const TranslateSegments& translate,
                                           const Memory* memory = nullptr);

}  // namespace tolk
