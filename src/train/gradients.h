#pragma once

#include <span>
#include <vector>

#include "data/batches.h"
#include "recipe/training_recipe.h"
#include "train/blocks.h"
#include "train/objective.h"
#include "train/ranks.h"

namespace tolk {

// Splits a batch among `workers`, in slices of nearly equal cost. costs[i] is that of batch[i]. Each slice
// has its costliest examples first, so its micro-batches hold similar lengths, which recurrent layers prefer.
std::vector<Batch> split_batch(const Batch& batch, std::span<const int> costs, int workers);

// Cuts a slice into nearly equal parts of at most `max_tokens`. An example that is longer stands alone.
std::vector<std::span<const int>> micro_batches(const Batch& slice, const Sentences& targets, int max_tokens);

int count_tokens(std::span<const int> examples, const Sentences& targets);

struct BatchResult {
  Loss loss;  // summed over the tokens
  int tokens = 0;
  double gradient_norm = 0;

  // Whether the loss, the gradient and its square are all numbers that a float can hold.
  bool finite() const;
};

// The gradient of a batch's mean loss. Each worker of each rank runs its own slice of the batch into its own
// buffer. A thin slice would spend its time on that buffer, so there are only as many workers as get
// training.worker_tokens each, and the other threads share their products. The slices and the order of all
// sums follow from the ranks' threads alone, so results repeat exactly.
class Gradients {
 public:
  Gradients(Objective& objective, const TrainingRecipe& recipe, int threads, const Ranks& ranks = one_rank);

  int workers() const { return static_cast<int>(buffers_.size()); }  // of this rank

  // Summed over all ranks.
  int threads() const { return all_threads_; }

  // Leaves the gradient in sum(), which the caller must zero before the next call.
  BatchResult compute(const Batch& batch, Random random);
  std::span<float> sum() { return buffers_.front(); }

  // Gives the threads' scratch memory back, for other work to use.
  void release_scratch();

 private:
  Loss run_slice(int worker, const Batch& slice, float scale, Random random);
  Loss sum_losses(std::span<const Loss> losses) const;
  double sum_gradients();

  const Objective& objective_;
  const Ranks& ranks_;
  int first_slice_ = 0;
  int all_slices_ = 0;
  int threads_;
  int all_threads_ = 0;
  int micro_batch_tokens_;
  Blocks blocks_;
  std::vector<Context> contexts_;
  std::vector<Buffer> buffers_;
};

}  // namespace tolk
