#pragma once

#include <string>

#include "inspect/inspection/inspection.h"

// The output formats of `tolk inspect`. Each function returns a whole file.
namespace tolk {

// docs/inspect.md lists its keys.
std::string inspection_json(const Inspection& inspection);

// The same, at half the size: each list of vectors is {"lengths": [...], "float32": base64 of them all}.
std::string packed_inspection_json(const Inspection& inspection);

// An HTML page, which the scripts render/assets/inspect*.js draw.
std::string inspection_page(const Inspection& inspection);

// A summary for the terminal.
std::string inspection_text(const Inspection& inspection);

}  // namespace tolk
