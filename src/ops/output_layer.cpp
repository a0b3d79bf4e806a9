#include "ops/output_layer.h"

#include <algorithm>
#include <limits>

#include "base/jobs.h"
#include "ops/checks.h"

namespace tolk {
namespace {

// Fewer rows would spend more time fetching the weights and their gradient; more would leave the cache.
constexpr int most_block_rows = 192;

// In search, a block of logits, and the weights that make it, fit the L2 cache. Both sizes are multiples of
// every form's grid.
constexpr int scan_rows = 48;
constexpr int scan_cols = 512;

// Calls use(logits, first row) for blocks of about equal size.
template <class Use>
void for_logit_blocks(Context& ctx, Matrix hidden, Affine output, std::span<const int> labels,
                      const Use& use) {
  check_affine("the output layer", hidden, output);
  check_count("the output layer", "rows, one for each label", hidden.rows, labels.size());
  check_indices("the output layer", "label", labels, output.out());
  const int blocks = (hidden.rows + most_block_rows - 1) / most_block_rows;
  for (int block = 0, first = 0; block < blocks; ++block) {
    const Arena::Scope scope(ctx);
    const Matrix logits = ctx.scratch((hidden.rows - first) / (blocks - block), output.out());
    apply_affine(ctx, output, logits, hidden.slice_rows(first, logits.rows));
    use(logits, first);
    first += logits.rows;
  }
}

}  // namespace

Loss projected_loss(Context& ctx, Tensor hidden, Affine output, std::span<const int> labels, float smoothing,
                    float scale) {
  const Matrix d_hidden = ctx.training() ? ctx.grad(hidden) : Matrix{};
  Loss loss;
  for_logit_blocks(ctx, hidden, output, labels, [&](Matrix logits, int first) {
    const std::span<kernel::CrossEntropy> tokens = ctx.array<kernel::CrossEntropy>(logits.rows);
    const int parts = threads_of_job();
    share_parts(parts, [&](int part) {
      const Share rows(logits.rows, 1, part, parts);
      for (int i = rows.first; i < rows.first + rows.count; ++i)
        tokens[i] = kernel::cross_entropy(logits.row(i), labels[first + i], smoothing, scale);
    });
    for (const kernel::CrossEntropy& token : tokens) loss.add({token.smoothed, token.nats});
    if (!ctx.training()) return;
    add_input_gradient(ctx, output, d_hidden.slice_rows(first, logits.rows), logits);
    add_weight_gradients(ctx, output, logits, hidden.slice_rows(first, logits.rows));
  });
  return loss;
}

std::span<float> projected_log_probabilities(Context& ctx, Tensor hidden, Affine output,
                                             std::span<const int> labels) {
  const std::span<float> result = ctx.array<float>(labels.size());
  for_logit_blocks(ctx, hidden, output, labels, [&](Matrix logits, int first) {
    for (int i = 0; i < logits.rows; ++i) {
      result[first + i] = logits[i][labels[first + i]] - kernel::log_sum_exp(logits.row(i));
    }
  });
  return result;
}

TopTokens projected_top_tokens(Arena& arena, Matrix hidden, Affine output, int count) {
  check_affine("the output layer", hidden, output);
  const WeightForm& form = *output.weight->forward;
  const WeightForm::Input input = form.input(arena, hidden);
  const Epilogue add_bias{.bias = output.bias ? output.bias->values.data : nullptr};
  const int parts = form.parts(hidden.rows);
  // Each part of the vocabulary has lists and a block of its own. The first part's lists become the result.
  const TopTokens top{count,
                      arena.array<kernel::Scored>(static_cast<std::size_t>(parts) * hidden.rows * count),
                      arena.array<float>(hidden.rows)};
  std::ranges::fill(top.all, kernel::Scored{-std::numeric_limits<float>::infinity()});
  const Matrix blocks = arena.scratch(parts * scan_rows, scan_cols);
  const Matrix normalisers = arena.scratch(hidden.rows, (output.out() + scan_cols - 1) / scan_cols);

  share_parts(parts, [&](int part) {
    const auto [first, cols] = Share(output.out(), scan_cols, part, parts);
    for (int col = first; col < first + cols; col += scan_cols) {
      for (int row = 0; row < hidden.rows; row += scan_rows) {
        const Matrix logits = blocks.slice_rows(part * scan_rows, std::min(scan_rows, hidden.rows - row))
                                  .slice_cols(0, std::min(scan_cols, output.out() - col));
        form.multiply_block(logits, input, row, col, add_bias);
        for (int i = 0; i < logits.rows; ++i) {
          normalisers[row + i][col / scan_cols] =
              kernel::scan_logits(logits.row(i), col, top[part * hidden.rows + row + i]);
        }
      }
    }
  });

  for (int row = 0; row < hidden.rows; ++row) {
    top.normalisers[row] = kernel::log_sum_exp(normalisers.row(row));
    for (int part = 1; part < parts; ++part) {
      for (const kernel::Scored token : top[part * hidden.rows + row]) kernel::keep_if_among(top[row], token);
    }
  }
  return top;
}

}  // namespace tolk
