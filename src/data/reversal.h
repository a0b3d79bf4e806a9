#pragma once

#include <cstdint>

#include "formats/pairs.h"

namespace tolk {

// A task that needs no files: the source is random letters with spaces between ("c a f"), and the target is
// the same backwards. Lengths are drawn evenly from min_length to max_length.
struct ReversalTask {
  static constexpr int max_symbols = 26;

  int count = 10000;
  int min_length = 5;
  int max_length = 60;
  int symbols = 20;  // the size of the alphabet
  std::uint64_t seed = 1;
};

void generate_pairs(const ReversalTask& task, const PairSink& sink);

}  // namespace tolk
