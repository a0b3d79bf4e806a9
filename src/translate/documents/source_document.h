#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string_view>
#include <unordered_set>

#include "formats/documents/document.h"
#include "formats/io/byte_source.h"
#include "translate/documents/document_log.h"
#include "translate/documents/document_translator.h"

namespace tolk {

// This folder translates whole documents, whose readers are in formats/documents. Start here.
// document_files.h takes files and folders, and document_text.h a document in memory.
//
// A document that is to be translated. Its translation is valid, and keeps every inline code.
class SourceDocument {
 public:
  using Write = std::function<void(std::string_view bytes)>;

  // Reads the file through, so that a fault in it is found before any output is touched.
  SourceDocument(std::filesystem::path path, DocumentOptions options);

  const std::filesystem::path& path() const { return path_; }
  const DocumentOptions& options() const { return options_; }
  FileFormat format() const { return format_; }

  // How many units are to be translated, and how many entries are left as they are.
  std::size_t units() const { return units_; }
  std::size_t skipped(Skipped reason) const { return skipped_[static_cast<int>(reason)]; }

  // Hands `write` the bytes of the translated file.
  void translate(const DocumentTranslator& translator, DocumentListener& listener, const Write& write,
                 const KeptValues& kept = {}) const;

  // The same, which ends by logging the counts.
  void translate(const DocumentTranslator& translator, DocumentLog& log, const Write& write,
                 const KeptValues& kept = {}) const;

  // The same with the model alone, which gets about `window` bytes of text at a time.
  void translate(const TranslateSegments& translate, std::size_t window, const Write& write) const;

 private:
  class Counter;

  Memory own_translations() const;

  std::filesystem::path path_;
  DocumentOptions options_;
  FileFormat format_;
  SpooledInput spool_;
  std::size_t units_ = 0;
  DocumentLog::SkippedCounts skipped_{};
  std::unordered_set<std::size_t> wanted_;  // of PO and XLIFF: a hash of the words of each text to translate
};

}  // namespace tolk
