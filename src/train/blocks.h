#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "nn/parameters.h"

namespace tolk {

// A part of one weight, small enough to stay in the cache between two kernels.
struct Block {
  std::size_t index = 0;  // among all blocks
  std::size_t first = 0;  // within the weight
  std::size_t size = 0;
  const Weight* weight = nullptr;

  std::span<float> values() const { return {weight->values.data + first, size}; }
  std::span<float> in(std::span<float> flat) const { return flat.subspan(weight->offset + first, size); }
};

// Cuts all parameters that are not frozen into blocks, and gives each thread an equal share of them.
class Blocks {
 public:
  Blocks(const Parameters& parameters, int threads);

  std::size_t count() const { return count_; }
  void for_each(const std::function<void(const Block&)>& work) const;

 private:
  std::vector<std::vector<Block>> shares_;
  std::size_t count_ = 0;
};

}  // namespace tolk
