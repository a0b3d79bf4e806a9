#include "fuzz/documents.h"

namespace tolk {

FUZZ_TARGET(html, bytes) { check_page(FileFormat::html, bytes); }

}  // namespace tolk
