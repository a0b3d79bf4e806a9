#pragma once

#include <algorithm>
#include <cstddef>

#include "tensor/memory.h"

namespace tolk::kernel {

// The rows of the next strip, when so many are left. Tall strips are the most efficient, so the last two
// share their rows evenly.
constexpr int strip_rows(int left, int most) { return left <= most ? left : std::min(most, (left + 1) / 2); }

// Prefetches a product's weights, which in translation come from main memory. While each strip of rows works
// on one block of the weights, it prefetches its share of the next block, so arithmetic hides the wait.
class WeightPrefetcher {
 public:
  static constexpr int step_lines = 8;
  static constexpr std::size_t near = 2048;  // bytes

  // A lone strip has no time to get a whole block ahead, and keeps `lone_distance` instead.
  WeightPrefetcher(const void* block, std::size_t bytes, int strip, int strips,
                   std::size_t lone_distance = near)
      : next_(static_cast<const char*>(block)), lines_((step_lines + strips - 1) / strips) {
    next_ += strips == 1 ? lone_distance : bytes + bytes / step_lines * lines_ * strip;
    if (lines_ * strip >= step_lines) lines_ = 0;
  }

  // To be called for every `step_lines` cache lines of the block that are read.
  void step() {
    for (int line = 0; line < lines_; ++line, next_ += cache_line_bytes) __builtin_prefetch(next_, 0, 2);
  }

 private:
  const char* next_;  // may lie past the weights, which does no harm
  int lines_;
};

}  // namespace tolk::kernel
