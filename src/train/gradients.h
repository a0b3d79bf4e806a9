#pragma once

#include <span>
#include <vector>

#include "data/batches.h"
#include "train/blocks.h"
#include "train/objective.h"

namespace tolk {

struct BatchResult {
  Loss loss;  // summed over the tokens
  int tokens = 0;
  double gradient_norm = 0;

  // Whether the loss, the gradient and its square are all numbers that a float can hold.
  bool finite() const;
};

// The gradient of a batch's mean loss. Each thread runs its own slice of the batch into its own buffer.
// The slices and the order of all sums follow from the number of threads alone, so results repeat exactly.
class Gradients {
 public:
  Gradients(Objective& objective, int micro_batch_tokens, int threads);

  // Leaves the gradient in sum(), which must be zero again before the next call.
  BatchResult compute(const Batch& batch, Random random);
  std::span<float> sum() { return buffers_.front(); }

  // Gives the threads' scratch memory back, for other work to use.
  void release_scratch();

 private:
  Loss run_slice(int worker, const Batch& slice, float scale, Random random);
  double add_up();

  const Objective& objective_;
  int micro_batch_tokens_;
  Blocks blocks_;
  std::vector<Context> contexts_;
  std::vector<Buffer> buffers_;
};

}  // namespace tolk
