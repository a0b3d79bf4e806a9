#pragma once

#include <vector>

#include "tolk/tokens.h"

namespace tolk {

// The tokens of a batch in the order in which a recurrent layer reads them: step after step, and within a
// step the longest sentence first.
struct TimeMajor {
  enum class Direction { forward, backward };

  explicit TimeMajor(const Sentences& batch, Direction direction = Direction::forward);

  Sentences steps;             // the rows of each step
  std::vector<int> sentences;  // for each row, its sentence
  std::vector<int> tokens;     // for each row, its token's place in the batch
  std::vector<int> rows;       // for each token of the batch, its row
  std::vector<int> last_rows;  // for each sentence, the row of its last step
};

}  // namespace tolk
