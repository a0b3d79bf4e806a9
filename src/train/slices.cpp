#include "train/slices.h"

#include <algorithm>
#include <numeric>

namespace tolk {

std::vector<Batch> deal_slices(const Batch& batch, std::span<const int> costs, int workers) {
  std::vector<int> order(batch.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](int a, int b) { return costs[a] > costs[b]; });

  std::vector<Batch> slices(workers);
  std::vector<long> loads(workers);
  for (const int index : order) {
    const auto lightest = std::ranges::min_element(loads);
    slices[lightest - loads.begin()].push_back(batch[index]);
    *lightest += costs[index];
  }
  return slices;
}

std::vector<std::span<const int>> micro_batches(const Batch& slice, const Sentences& targets,
                                                int max_tokens) {
  std::vector<std::span<const int>> parts;
  std::span<const int> rest = slice;
  int tokens_left = count_tokens(slice, targets);
  while (!rest.empty()) {
    const int parts_left = (tokens_left - 1) / max_tokens + 1;
    const int goal = (tokens_left - 1) / parts_left + 1;
    std::size_t count = 1;
    int tokens = targets.length(rest[0]);
    while (count < rest.size() && tokens < goal && tokens + targets.length(rest[count]) <= max_tokens) {
      tokens += targets.length(rest[count++]);
    }
    parts.push_back(rest.first(count));
    rest = rest.subspan(count);
    tokens_left -= tokens;
  }
  return parts;
}

int count_tokens(std::span<const int> examples, const Sentences& targets) {
  int tokens = 0;
  for (const int example : examples) tokens += targets.length(example);
  return tokens;
}

}  // namespace tolk
