#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/documents/document.h"
#include "translate/documents/document_translator.h"

// Translates files and folders on disk, and logs what becomes of them.
namespace tolk {

struct FileOptions {
  DocumentOptions document;  // for a folder, a format picks the files that are translated
  Languages languages;       // the model's; either may be empty
  bool overwrite = false;    // whether work that people may have done in the output is replaced
  std::vector<std::filesystem::path> memories;
  std::filesystem::path review;      // the ReviewFile, if any
  std::vector<std::string> exclude;  // patterns of the shell, for the names or paths that a folder leaves out
};

// `input` and `output` are files, "-", or both folders. A folder's documents are translated and its other
// files copied. One that fails does not stop the others, and the Error comes at the end.
void translate_files(const std::filesystem::path& input, const std::filesystem::path& output,
                     const FileOptions& options, const TranslateSegments& translate, std::size_t window);

}  // namespace tolk
