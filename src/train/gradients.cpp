#include "train/gradients.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "base/threads.h"
#include "kernels/update.h"
#include "train/slices.h"

namespace tolk {

bool BatchResult::finite() const {
  return std::isfinite(loss.smoothed) && std::isfinite(loss.nats) &&
         gradient_norm * gradient_norm < std::numeric_limits<float>::max();
}

Gradients::Gradients(Objective& objective, int micro_batch_tokens, int threads)
    : objective_(objective),
      micro_batch_tokens_(micro_batch_tokens),
      blocks_(objective.parameters(), threads),
      contexts_(threads),
      buffers_(threads) {
  for (Buffer& buffer : buffers_) buffer.resize(objective.parameters().values().size());
}

BatchResult Gradients::compute(const Batch& batch, Random random) {
  const int workers = static_cast<int>(contexts_.size());
  std::vector<int> costs;
  for (const int example : batch) costs.push_back(objective_.cost(example));
  const std::vector<Batch> slices = deal_slices(batch, costs, workers);

  BatchResult result{.tokens = count_tokens(batch, objective_.targets())};
  const float scale = 1 / static_cast<float>(result.tokens);
  std::vector<Loss> losses(workers);
  run_workers(workers, [&](int worker) {
    losses[worker] = run_slice(worker, slices[worker], scale, random.fork(worker));
  });
  for (const Loss& loss : losses) result.loss.add(loss);
  result.gradient_norm = add_up();
  return result;
}

void Gradients::release_scratch() { contexts_ = std::vector<Context>(contexts_.size()); }

Loss Gradients::run_slice(int worker, const Batch& slice, float scale, Random random) {
  Context& ctx = contexts_[worker];
  Loss loss;
  int part = 0;
  for (const std::span<const int> examples :
       micro_batches(slice, objective_.targets(), micro_batch_tokens_)) {
    Context::Recording recording(ctx, buffers_[worker], random.fork(part++));
    loss.add(objective_.loss(ctx, examples, scale));
    recording.backward();
  }
  return loss;
}

// Moves every buffer into the first, and returns its norm.
double Gradients::add_up() {
  std::vector<double> squares(blocks_.count());
  blocks_.for_each([&](const Block& block) {
    for (std::size_t worker = 1; worker < buffers_.size(); ++worker) {
      kernel::move_add(block.in(sum()), block.in(buffers_[worker]));
    }
    squares[block.index] = kernel::sum_of_squares(block.in(sum()));
  });
  return std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
}

}  // namespace tolk
