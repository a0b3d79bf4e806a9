#pragma once

#include "command.h"
#include "translate/translator.h"

namespace tolk {

// Whether the input is a document or a folder. Throws if it has a format that is not translated, or if other
// options do not suit it.
bool translates_document(const Arguments& arguments);

// The files of --memory.
std::vector<std::filesystem::path> named_memories(const Arguments& arguments);

// Translates the document or the folder of -i into -o.
void translate_document(const Arguments& arguments, Translator& translator, const TranslatorOptions& options);

}  // namespace tolk
