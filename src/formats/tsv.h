#pragma once

#include "formats/pairs.h"

namespace tolk {

// Cells are split at every tab, and quotes are text like any other. Empty rows are skipped, and so are a
// header row and any title rows above it.
TextPairs read_tsv(const std::filesystem::path& path, const ReadOptions& options,
                   std::optional<Columns> columns);

}  // namespace tolk
