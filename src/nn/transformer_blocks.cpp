#include "nn/transformer_blocks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/jobs.h"
#include "kernels/attention.h"
#include "kernels/products/weight_form.h"
#include "ops/attention.h"
#include "ops/trace.h"
#include "tolk/architecture.h"
#include "tolk/operators.h"

namespace tolk {
namespace {

constexpr float inner_gain = 0.7F;

Affine projection(const Builder& builder, const BlockShape& shape, std::string_view name, int in, int out,
                  float gain) {
  return shape.biases ? builder.affine(name, in, out, gain) : builder.without_bias(name, in, out, gain);
}

Activation read_activation(Section& keys, Activation fallback) {
  constexpr std::array kinds = {Activation::relu, Activation::gelu, Activation::gelu_tanh, Activation::swish};
  const auto usual = static_cast<int>(std::ranges::find(kinds, fallback) - kinds.begin());
  return kinds.at(keys.choice("activation", {"relu", "gelu", "gelu_tanh", "swish"}, usual));
}

int read_head_dim(Section& keys, const BlockShape& shape) {
  if (!keys.is_word("head_dim", "auto", true)) return keys.integer("head_dim", 0, {1, 1024});
  if (shape.dim % shape.heads != 0) {
    keys.refuse(
        keys.has("heads") ? "heads" : "dim",
        fmt::format("{} is {}, which cannot be split evenly among {} = {}. Make dim a multiple of heads",
                    keys.name("dim"), shape.dim, keys.name("heads"), shape.heads));
  }
  return shape.dim / shape.heads;
}

// f(x), outside training, for an f that treats each row alone and makes rows as wide as `inner` on the way.
// Those of one block stay in the cache.
Tensor by_blocks_of_rows(Context& ctx, Tensor x, int inner, int cols,
                         const std::function<Tensor(Tensor)>& f) {
  constexpr int cached_floats = 1 << 17;
  constexpr int least_rows = 144;  // that pay for reading the weights again
  const int most_rows = std::max(least_rows, cached_floats / inner);
  const int blocks = (x.rows + most_rows - 1) / most_rows;
  if (blocks < 2) return f(x);
  const Tensor y = ctx.alloc(x.rows, cols);
  for (int block = 0; block < blocks; ++block) {
    const Arena::Scope scope(ctx);
    const auto [first, count] = Share(x.rows, WeightForm::Grid().rows, block, blocks);
    kernel::copy(y.slice_rows(first, count), f(x.slice_rows(first, count)));
  }
  return y;
}

class SelfAttention : public Mixer {
 public:
  SelfAttention(const Builder& builder, const BlockShape& shape)
      : attention_(builder, shape, shape.dim), rotary_(shape.rotary), head_dim_(shape.head_dim) {}

  Mixed mix(Context& ctx, Tensor x, const Sequence& sequence) const override {
    Tensor memory = attention_.side_by_side(ctx, x);
    Tensor q = attention_.queries(ctx, x);
    if (rotary_) {
      const auto [k, v] = split<2>(memory);
      memory = concat(ctx, {rotate(ctx, k, head_dim_, sequence.positions), v});
      q = rotate(ctx, q, head_dim_, sequence.positions);
    }
    if (sequence.cache)
      memory = sequence.cache->append(ctx, sequence.place.layer, attention_.for_keeping(ctx, memory));
    return {attention_(ctx, q, memory, sequence.visible, sequence.place, sequence.bias)};
  }

  bool attends() const override { return true; }

 private:
  MultiHeadAttention attention_;
  bool rotary_;
  int head_dim_;
};

}  // namespace

BlockShape read_block_shape(Section& keys, float dropout, const BlockDefaults& defaults) {
  BlockShape shape{.dropout = dropout};
  shape.layers = keys.integer("layers", defaults.layers, layer_range);
  shape.dim = keys.integer("dim", shape.dim, width_range);
  shape.ffn = keys.integer("ffn", defaults.widening * shape.dim, {1, 4 * width_range.max});
  shape.heads = keys.integer("heads", shape.heads, {1, width_range.max});
  shape.kv_heads = shape.heads;
  shape.head_dim = read_head_dim(keys, shape);
  shape.activation = read_activation(keys, defaults.activation);
  shape.norm_epsilon = static_cast<float>(keys.number("norm_epsilon", defaults.norm_epsilon, {1e-20, 1}));
  return shape;
}

Norm block_norm(const Builder& builder, const BlockShape& shape) {
  return builder.norm("norm", shape.dim, shape.norm_epsilon, shape.norm_type == NormType::layer);
}

MultiHeadAttention::MultiHeadAttention(const Builder& builder, const BlockShape& shape, int memory_dim)
    : heads_(shape.heads), dropout_(shape.attention_dropout) {
  const int inner = shape.heads * shape.head_dim;
  const float usual_scale = std::sqrt(1.0F / shape.head_dim);
  scale_ = shape.scale_attention ? usual_scale : 1;
  // Where the scores are not scaled, the queries start smaller instead.
  query_ = projection(builder, shape, "query", shape.dim, inner, inner_gain * (usual_scale / scale_));
  key_value_ =
      projection(builder, shape, "key_value", memory_dim, 2 * shape.kv_heads * shape.head_dim, inner_gain);
  out_ = projection(builder, shape, "out", inner, shape.dim, shape.output_gain());
}

Tensor MultiHeadAttention::operator()(Context& ctx, Tensor queries, Tensor keys_and_values, Visible visible,
                                      AttentionPlace place, Tensor bias) const {
  const AttentionOptions options{.heads = heads_, .scale = scale_, .bias = bias, .place = place};
  if (keys_and_values.cols < key_value_.out())
    return linear(ctx, attention_to_pairs(ctx, queries, keys_and_values, visible, options), out_);
  const auto [k, v] = split<2>(keys_and_values);
  return linear(ctx, attention(ctx, queries, k, v, visible, options, dropout_), out_);
}

bool MultiHeadAttention::keeps_pairs(const Context& ctx) const {
  return key_value_.weight->forward->precision() == Precision::int8 && ctx.trace == nullptr;
}

Tensor MultiHeadAttention::for_keeping(Context& ctx, Tensor side_by_side) const {
  if (!keeps_pairs(ctx)) return side_by_side;
  const auto [k, v] = split<2>(side_by_side);
  const Tensor pairs = ctx.alloc(k.rows, k.cols);
  kernel::pair_keys_and_values(pairs, k, v);
  return pairs;
}

Tensor MultiHeadAttention::keys_and_values(Context& ctx, Tensor memory) const {
  if (!keeps_pairs(ctx)) return side_by_side(ctx, memory);
  return by_blocks_of_rows(ctx, memory, key_value_.out(), key_value_.out() / 2,
                           [&](Tensor rows) { return for_keeping(ctx, side_by_side(ctx, rows)); });
}

MixerPlan self_attention(const BlockShape& shape) {
  return [shape](const Builder& builder) { return std::make_unique<SelfAttention>(builder, shape); };
}

FeedForward::FeedForward(const Builder& builder, const BlockShape& shape)
    : up_(projection(builder, shape, "up", shape.dim, shape.ffn, inner_gain)),
      gate_(shape.gated ? projection(builder, shape, "gate", shape.dim, shape.ffn, 1) : Affine{}),
      down_(projection(builder, shape, "down", shape.ffn, shape.dim, shape.output_gain())),
      activation_(shape.activation) {}

Tensor FeedForward::operator()(Context& ctx, Tensor x) const {
  if (ctx.training()) return all_rows(ctx, x);
  return by_blocks_of_rows(ctx, x, up_.out(), down_.out(), [&](Tensor rows) { return all_rows(ctx, rows); });
}

Tensor FeedForward::all_rows(Context& ctx, Tensor x) const {
  Tensor hidden = linear(ctx, x, up_, activation_);
  if (gate_.weight) hidden = multiply(ctx, hidden, linear(ctx, x, gate_));
  return linear(ctx, hidden, down_);
}

EncoderLayers::EncoderLayers(const Builder& builder, const BlockShape& shape,
                             const std::vector<MixerPlan>& mixers) {
  for (int i = 0; i < shape.layers; ++i) {
    const Builder layer = builder / "layer" / i;
    layers_.push_back({.self = mixers[i](layer / "self"),
                       .ffn = {layer / "ffn", shape},
                       .around_self = {layer / "self", shape},
                       .around_ffn = {layer / "ffn", shape}});
  }
}

Tensor EncoderLayers::operator()(Context& ctx, Tensor x, Sequence sequence) const {
  for (int i = 0; i < std::ssize(layers_); ++i) {
    const Layer& layer = layers_[i];
    sequence.place = {AttentionRole::encoder_self, i};
    trace_layer(ctx, i);
    x = layer.around_self(ctx, x, [&](Tensor z) { return layer.self->mix(ctx, z, sequence).output; });
    x = layer.around_ffn(ctx, x, [&](Tensor z) { return layer.ffn(ctx, z); });
    trace_layer_output(ctx, x);
  }
  return x;
}

}  // namespace tolk
