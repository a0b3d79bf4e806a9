#include "translate/memory/memory.h"
#include "fuzz/documents.h"

namespace tolk {

// The first line is a page of Markdown, and the rest its memory, as TMX or as a table.
FUZZ_TARGET(memory, bytes) {
  const std::string_view page = bytes.substr(0, bytes.find('\n'));
  const std::string_view entries = bytes.substr(std::min(page.size() + 1, bytes.size()));
  Memory memory;
  memory.add_file(fuzz_file(entries.starts_with('<') ? "memory.tmx" : "memory.tsv", entries),
                  {.languages = {"en", "de"}});
  translate_document_text(page, {.format = FileFormat::markdown}, fuzz_translator(true), &memory);
}

}  // namespace tolk
