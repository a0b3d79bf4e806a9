#include "train/blocks.h"

#include <algorithm>

#include "base/jobs.h"

namespace tolk {

Blocks::Blocks(const Parameters& parameters, int threads) : shares_(threads) {
  constexpr std::size_t block_floats = 8192;
  std::size_t total = 0;
  for (const Weight& weight : parameters.weights()) total += weight.frozen() ? 0 : weight.size();
  std::size_t assigned = 0;
  for (const Weight& weight : parameters.weights()) {
    for (std::size_t done = 0; !weight.frozen() && done < weight.size(); done += block_floats) {
      const std::size_t size = std::min(block_floats, weight.size() - done);
      shares_[assigned * threads / total].push_back({count_++, done, size, &weight});
      assigned += size;
    }
  }
}

void Blocks::for_each(const std::function<void(const Block&)>& work) const {
  run_shares(static_cast<int>(shares_.size()), [&](int worker) {
    for (const Block& block : shares_[worker]) work(block);
  });
}

}  // namespace tolk
