#include "train/gradients.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/jobs.h"
#include "kernels/update.h"

namespace tolk {

std::vector<Batch> split_batch(const Batch& batch, std::span<const int> costs, int workers) {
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
    const int even_share = (tokens_left - 1) / parts_left + 1;
    std::size_t count = 1;
    int tokens = targets.length(rest[0]);
    while (count < rest.size() && tokens < even_share && tokens + targets.length(rest[count]) <= max_tokens) {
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

bool BatchResult::finite() const {
  return std::isfinite(loss.smoothed) && std::isfinite(loss.nats) &&
         gradient_norm * gradient_norm < std::numeric_limits<float>::max();
}

Gradients::Gradients(Objective& objective, const TrainingRecipe& recipe, int threads, const Ranks& ranks)
    : objective_(objective),
      ranks_(ranks),
      threads_(threads),
      micro_batch_tokens_(recipe.micro_batch_tokens),
      blocks_(objective.parameters(), threads),
      contexts_(std::clamp(recipe.batch_tokens / recipe.worker_tokens / ranks.count(), 1, threads)),
      buffers_(contexts_.size()) {
  for (Buffer& buffer : buffers_) buffer.resize(objective.parameters().gradient_size());
  std::vector<double> counts(ranks.count() + 1);  // each rank's workers, and then all threads
  counts[ranks.index()] = workers();
  counts.back() = threads;
  ranks.all_reduce(counts);
  first_slice_ = static_cast<int>(std::reduce(counts.begin(), counts.begin() + ranks.index()));
  all_slices_ = static_cast<int>(std::reduce(counts.begin(), counts.end() - 1));
  all_threads_ = static_cast<int>(counts.back());
}

BatchResult Gradients::compute(const Batch& batch, Random random) {
  std::vector<int> costs;
  for (const int example : batch) costs.push_back(objective_.cost(example));
  const std::vector<Batch> slices = split_batch(batch, costs, all_slices_);

  BatchResult result{.tokens = count_tokens(batch, objective_.targets())};
  // Each slice is scaled by the whole batch's token count, so the gradients need only be summed.
  const float scale = 1 / static_cast<float>(result.tokens);
  std::vector<Loss> losses(workers());
  run_jobs(threads_, workers(), [&](int /*thread*/, std::size_t job) {
    const auto worker = static_cast<int>(job);
    const int slice = first_slice_ + worker;
    losses[worker] = run_slice(worker, slices[slice], scale, random.fork(slice));
  });
  result.loss = sum_losses(losses);
  result.gradient_norm = sum_gradients();
  return result;
}

void Gradients::release_scratch() { contexts_ = std::vector<Context>(contexts_.size()); }

Loss Gradients::run_slice(int worker, const Batch& slice, float scale, Random random) {
  Context& ctx = contexts_[worker];
  Loss loss;
  int part = 0;
  for (const std::span<const int> examples :
       micro_batches(slice, objective_.targets(), micro_batch_tokens_)) {
    Context::Recording recording(ctx, buffers_[worker], random.fork(part++), threads_ / workers());
    loss.add(objective_.loss(ctx, examples, scale));
    recording.backward();
  }
  return loss;
}

Loss Gradients::sum_losses(std::span<const Loss> losses) const {
  Loss own;
  for (const Loss& loss : losses) own.add(loss);
  std::array<double, 2> sums = {own.smoothed, own.nats};
  ranks_.all_reduce(sums);
  return {.smoothed = sums[0], .nats = sums[1]};
}

// Sums all workers' and ranks' gradients into the first buffer, zeroes the others, and returns the sum's
// norm.
double Gradients::sum_gradients() {
  const auto gather_block = [&](const Block& block) {
    for (std::size_t worker = 1; worker < buffers_.size(); ++worker) {
      kernel::move_add(block.in(sum()), block.in(buffers_[worker]));
    }
  };
  const bool alone = ranks_.count() == 1;
  if (!alone) {
    blocks_.for_each(gather_block);
    ranks_.all_reduce(sum());
  }
  std::vector<double> squares(blocks_.count());
  blocks_.for_each([&](const Block& block) {
    if (alone) gather_block(block);  // the block is then still in the cache
    squares[block.index] = kernel::sum_of_squares(block.in(sum()));
  });
  return std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
}

}  // namespace tolk
