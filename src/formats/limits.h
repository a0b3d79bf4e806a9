#pragma once

#include <cstddef>

// What the readers refuse, so that a damaged or hostile file cannot use up the memory. docs/files.md lists
// these.
namespace tolk {

// Of one line, row, unit or message, as UTF-8 and after decompression.
inline constexpr std::size_t max_record_mib = 16;
inline constexpr std::size_t max_record_bytes = max_record_mib << 20;

// The cells of a row, or the values of a JSON object.
inline constexpr std::size_t max_row_cells = 100'000;

inline constexpr std::size_t max_json_depth = 32;

}  // namespace tolk
