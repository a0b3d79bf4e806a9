#include "train/blocks.h"

#include <algorithm>

#include "base/threads.h"

namespace tolk {

Blocks::Blocks(const Parameters& parameters, int threads) : shares_(threads) {
  constexpr std::size_t block_floats = 8192;
  for (const Weight& weight : parameters.weights()) {
    const std::size_t end =
        weight.offset + (weight.values[weight.rows() - 1] - weight.values.data) + weight.cols();
    for (std::size_t offset = weight.offset; offset < end; offset += block_floats) {
      shares_[offset * threads / parameters.values().size()].push_back(
          {count_++, offset, std::min(block_floats, end - offset), weight.rows() > 1});
    }
  }
}

void Blocks::for_each(const std::function<void(const Block&)>& work) const {
  run_workers(static_cast<int>(shares_.size()), [&](int worker) {
    for (const Block& block : shares_[worker]) work(block);
  });
}

}  // namespace tolk
