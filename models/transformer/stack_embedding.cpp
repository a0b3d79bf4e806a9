#include "models/transformer/stack_embedding.h"

#include <cmath>

#include "ops/trace.h"
#include "tolk/operators.h"

namespace tolk {

StackEmbedding::StackEmbedding(const Builder& builder, const TransformerShape& shape, const Weight& embedding)
    : shape_(shape), embedding_(embedding) {
  if (shape.norm == NormPlace::pre) final_norm_ = block_norm(builder, shape);
  if (shape.positions == Positions::relative)
    position_table_ = &builder.weight("relative_bias", shape.buckets.count, shape.heads, {.deviation = 1});
  if (shape.positions == Positions::learned)
    position_table_ = &builder.weight("positions", shape.max_positions, shape.dim, {.deviation = 0.5F});
}

Tensor StackEmbedding::input(Context& ctx, std::span<const int> ids, std::span<const int> positions) const {
  const std::span<int> rows = ctx.array<int>(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i)
    rows[i] = shape_.zero_start && positions[i] == 0 ? no_row : ids[i];
  return with_positions(ctx, look_up(ctx, embedding_, rows, word_scale()), positions);
}

Tensor StackEmbedding::input(Context& ctx, Tensor words, std::span<const int> positions) const {
  return with_positions(ctx, multiply(ctx, words, word_scale()), positions);
}

float StackEmbedding::word_scale() const {
  return shape_.scale_embedding ? std::sqrt(static_cast<float>(shape_.dim)) : 1;
}

Tensor StackEmbedding::with_positions(Context& ctx, Tensor x, std::span<const int> positions) const {
  trace_stage(ctx, "word", x);
  if (shape_.positions == Positions::sinusoidal) add_sinusoids_of_kind(ctx, x, positions, shape_.sinusoids);
  if (shape_.positions == Positions::learned) {
    // A translation may outgrow the table, and then shares its last row.
    std::vector<int> rows(positions.begin(), positions.end());
    for (int& row : rows) row = std::min(row, shape_.max_positions - 1);
    const Tensor position = look_up(ctx, *position_table_, rows);
    trace_stage(ctx, "position", position);
    x = add(ctx, x, position);
  }
  trace_stage(ctx, "input", x);
  return dropout(ctx, x, shape_.dropout);
}

Tensor StackEmbedding::position_bias(Context& ctx, std::span<const int> positions, Visible visible) const {
  if (shape_.positions != Positions::relative) return {};
  return relative_bias(ctx, *position_table_, shape_.buckets, positions, visible);
}

Tensor StackEmbedding::output(Context& ctx, Tensor x) const {
  if (final_norm_) x = layer_norm(ctx, x, *final_norm_);
  if (shape_.scale_output) x = multiply(ctx, x, 1 / std::sqrt(static_cast<float>(shape_.dim)));
  trace_stage(ctx, "output", x);
  return x;
}

}  // namespace tolk
