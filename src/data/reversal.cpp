#include "data/reversal.h"

#include <string>

#include "base/error.h"
#include "base/random.h"

namespace tolk {

void generate_pairs(const ReversalTask& task, const PairSink& sink) {
  if (task.min_length < 1 || task.max_length < task.min_length) {
    throw Error("min_length is {} and max_length is {}. Choose 1 <= min_length <= max_length",
                task.min_length, task.max_length);
  }
  if (task.symbols < 1 || task.symbols > ReversalTask::max_symbols) {
    throw Error("symbols is {}. Choose from 1 to {}", task.symbols, ReversalTask::max_symbols);
  }
  for (int pair = 0; pair < task.count; ++pair) {
    const Random random = Random(task.seed).fork(pair);
    const int length =
        task.min_length + static_cast<int>(random.below(task.max_length - task.min_length + 1, 0));
    std::string source;
    for (int place = 1; place <= length; ++place) {
      if (place > 1) source += ' ';
      source += static_cast<char>('a' + random.below(task.symbols, place));
    }
    sink({source, std::string(source.rbegin(), source.rend())});
  }
}

}  // namespace tolk
