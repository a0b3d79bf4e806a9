#include "fuzz/documents.h"

namespace tolk {

FUZZ_TARGET(json_document, bytes) {
  check_page(bytes.starts_with("{\"en\"") ? FileFormat::jsonl : FileFormat::json, bytes);
}

}  // namespace tolk
