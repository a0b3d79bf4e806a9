#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <vector>

namespace tolk {

inline constexpr int cache_line_bytes = 64;
inline constexpr int cache_line_floats = cache_line_bytes / sizeof(float);

// Floats that start on a cache line.
using Buffer = std::vector<float, boost::alignment::aligned_allocator<float, cache_line_bytes>>;

}  // namespace tolk
