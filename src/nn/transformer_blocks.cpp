#include "nn/transformer_blocks.h"

#include <cmath>

namespace tolk {
namespace {

constexpr float inner_gain = 0.7F;

// Whatever the depth, all sublayers together start by adding less to the residual stream than it holds.
float outer_gain(const BlockShape& shape) { return 1 / std::sqrt(2.0F * shape.layers); }

}  // namespace

MultiHeadAttention::MultiHeadAttention(const Builder& builder, const BlockShape& shape, int memory_dim)
    : query_(builder.affine("query", shape.dim, shape.dim, inner_gain)),
      key_value_(builder.affine("key_value", memory_dim, 2 * shape.dim, inner_gain)),
      out_(builder.affine("out", shape.dim, shape.dim, outer_gain(shape))),
      heads_(shape.heads) {}

Tensor MultiHeadAttention::operator()(Context& ctx, Tensor x, Tensor keys_and_values, Visible visible) const {
  const Tensor q = linear(ctx, x, query_);
  const auto [k, v] = split<2>(keys_and_values);
  const float scale = std::sqrt(static_cast<float>(heads_) / q.cols);
  return linear(ctx, attention(ctx, q, k, v, visible, {.heads = heads_, .scale = scale}), out_);
}

FeedForward::FeedForward(const Builder& builder, const BlockShape& shape)
    : up_(builder.affine("up", shape.dim, shape.ffn, inner_gain)),
      down_(builder.affine("down", shape.ffn, shape.dim, outer_gain(shape))) {}

}  // namespace tolk
