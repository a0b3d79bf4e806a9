#include "ops/consistency.h"

#include "kernels/consistency.h"
#include "ops/rearrange.h"

namespace tolk {

Loss projected_consistent_loss(Context& ctx, Tensor hidden, Affine output, std::span<const int> labels,
                               float smoothing, float consistency, float scale) {
  constexpr int most_block_tokens = 96;  // of two rows each
  const int tokens = static_cast<int>(labels.size());
  const std::span<int> alternating = ctx.array<int>(hidden.rows);
  for (int row = 0; row < hidden.rows; ++row) alternating[row] = row % 2 * tokens + row / 2;
  const Tensor pairs = gather(ctx, hidden, alternating);
  const Matrix d_pairs = ctx.training() ? ctx.grad(pairs) : Matrix{};
  const kernel::ConsistencyWeights weights{smoothing, consistency / 4, scale};

  Loss loss;
  const int blocks = (tokens + most_block_tokens - 1) / most_block_tokens;
  for (int block = 0, first = 0; block < blocks; ++block) {
    const Worker::Scope scope(ctx);
    const int count = (tokens - first) / (blocks - block);
    const Matrix inputs = pairs.slice_rows(2 * first, 2 * count);
    const Matrix logits = ctx.scratch(inputs.rows, output.out());
    float* scratch = ctx.array<float>(output.out()).data();
    apply_affine(ctx, output, logits, inputs);
    for (int i = 0; i < count; ++i) {
      const kernel::CrossEntropy token = kernel::consistent_cross_entropy(
          logits.row(2 * i), logits.row(2 * i + 1), scratch, labels[first + i], weights);
      loss.add({token.smoothed, token.nats});
    }
    if (ctx.training()) {
      add_input_gradient(output, d_pairs.slice_rows(2 * first, inputs.rows), logits);
      add_weight_gradients(ctx, output, logits, inputs);
    }
    first += count;
  }
  return loss;
}

}  // namespace tolk
