#include "tensor/time_major.h"

#include <algorithm>
#include <numeric>

namespace tolk {

TimeMajor::TimeMajor(const Sentences& batch, Direction direction)
    : rows(batch.rows()), last_rows(batch.count()) {
  std::vector<int> running(batch.count());
  std::iota(running.begin(), running.end(), 0);
  std::ranges::stable_sort(running, [&](int a, int b) { return batch.length(a) > batch.length(b); });

  for (int t = 0; !running.empty(); ++t) {
    steps.add(static_cast<int>(running.size()));
    for (const int sentence : running) {
      const int token =
          direction == Direction::forward ? batch.begin(sentence) + t : batch.end(sentence) - 1 - t;
      rows[token] = last_rows[sentence] = static_cast<int>(tokens.size());
      tokens.push_back(token);
      sentences.push_back(sentence);
    }
    while (!running.empty() && batch.length(running.back()) == t + 1) running.pop_back();
  }
}

}  // namespace tolk
