#include "data/batches.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/random.h"

namespace tolk {
namespace {

std::vector<int> corpus_order(const Sentences& targets) {
  std::vector<int> order(targets.count());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

// When the next pair does not fit, the first of the `lookahead` after it that does may jump the queue.
std::vector<Batch> fill_batches(std::vector<int> order, const Sentences& targets, int batch_tokens,
                                int lookahead) {
  std::vector<Batch> batches;
  for (auto next = order.begin(); next != order.end();) {
    const auto first = next++;
    int room = batch_tokens - targets.length(*first);
    while (true) {
      const auto horizon = next + std::min<std::ptrdiff_t>(1 + lookahead, order.end() - next);
      const auto fitting =
          std::find_if(next, horizon, [&](int pair) { return targets.length(pair) <= room; });
      if (fitting == horizon) break;
      room -= targets.length(*fitting);
      std::rotate(next++, fitting, fitting + 1);
    }
    batches.emplace_back(first, next);
  }
  return batches;
}

}  // namespace

std::vector<Batch> shuffled_batches(const Sentences& targets, int batch_tokens, std::uint64_t seed,
                                    int epoch) {
  constexpr std::uint64_t stream = 0xba7c4;  // apart from the weights and dropout, which share the seed
  constexpr int lookahead = 64;
  std::vector<int> order = corpus_order(targets);
  Random(seed).fork(stream).fork(epoch).shuffle(order);
  return fill_batches(std::move(order), targets, batch_tokens, lookahead);
}

std::vector<Batch> ordered_batches(const Sentences& targets, int batch_tokens) {
  return fill_batches(corpus_order(targets), targets, batch_tokens, 0);
}

}  // namespace tolk
