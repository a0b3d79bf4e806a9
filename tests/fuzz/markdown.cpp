#include "fuzz/documents.h"

namespace tolk {

FUZZ_TARGET(markdown, bytes) { check_page(FileFormat::markdown, bytes); }

}  // namespace tolk
