#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "kernels/elementwise.h"
#include "ops/attention.h"
#include "ops/checks.h"
#include "ops/norm.h"
#include "tolk/mixer.h"

// The sublayers of Vaswani et al. (2017), for every architecture that is made of them. BERT, Marian and T5
// are settings of BlockShape.
namespace tolk {

enum class NormPlace { pre, post };
enum class NormType { layer, rms };

struct BlockShape {
  int layers = 4;
  int dim = 128;
  int ffn = 256;
  int heads = 4;
  int kv_heads = 4;
  int head_dim = 32;
  bool rotary = false;  // whether self-attention turns its queries and keys by their positions
  NormPlace norm = NormPlace::pre;
  NormType norm_type = NormType::layer;
  float norm_epsilon = 1e-5F;
  Activation activation = Activation::relu;
  bool gated = false;
  bool biases = true;
  bool scale_attention = true;
  float dropout = 0;
  float attention_dropout = 0;

  // Whatever the depth, all sublayers together start by adding less to the residual stream than it holds.
  float output_gain() const { return 1 / std::sqrt(2.0F * layers); }
};

// An architecture's defaults for keys that a recipe leaves out.
struct BlockDefaults {
  int layers = 4;
  int widening = 2;  // ffn / dim
  Activation activation = Activation::relu;
  double norm_epsilon = 1e-5;
};

// Reads the keys that all such architectures have.
BlockShape read_block_shape(Section& keys, float dropout, const BlockDefaults& defaults);

// Declares the weights of a norm of the shape's kind, under the name "norm".
Norm block_norm(const Builder& builder, const BlockShape& shape);

// The residual connection and norm around a sublayer f. Outside training, the result overwrites x.
class Residual {
 public:
  Residual(const Builder& builder, const BlockShape& shape)
      : norm_(block_norm(builder, shape)), place_(shape.norm), dropout_(shape.dropout) {}

  // pre-norm:   x + Dropout(f(LN(x)))
  // post-norm:  LN(x + Dropout(f(x)))
  template <class Sublayer>
  Tensor operator()(Context& ctx, Tensor x, const Sublayer& f) const {
    if (!ctx.training()) return in_place(ctx, x, f);
    if (place_ == NormPlace::pre) return add_dropout(ctx, x, f(layer_norm(ctx, x, norm_)), dropout_);
    return layer_norm(ctx, add_dropout(ctx, x, f(x), dropout_), norm_);
  }

 private:
  // With nothing to keep for a backward pass, all sublayers reuse the same memory, which keeps it in
  // the cache.
  template <class Sublayer>
  Tensor in_place(Context& ctx, Tensor x, const Sublayer& f) const {
    const Arena::Scope scope(ctx);
    const Tensor change = f(place_ == NormPlace::pre ? layer_norm(ctx, x, norm_) : x);
    check_same_shape("a sublayer's result", x, change);
    kernel::add(x, change);
    if (place_ == NormPlace::post) layer_norm_in_place(ctx, x, norm_);
    return x;
  }

  Norm norm_;
  NormPlace place_;
  float dropout_;
};

// MultiHead(Q, K, V) = Concat(softmax(Q_h K_hᵀ / √d_k + bias) V_h) W_O
class MultiHeadAttention {
 public:
  MultiHeadAttention(const Builder& builder, const BlockShape& shape, int memory_dim);

  // These are separate steps so that a decoder can cache the keys and values, which come side by side.
  Tensor queries(Context& ctx, Tensor x) const { return linear(ctx, x, query_); }
  Tensor side_by_side(Context& ctx, Tensor memory) const { return linear(ctx, memory, key_value_); }

  // A search spends much of its time reading keys and values from memory. So an int8 model, which has rounded
  // more than that already, keeps them in 16 bits. operator() takes either form.
  Tensor for_keeping(Context& ctx, Tensor side_by_side) const;
  Tensor keys_and_values(Context& ctx, Tensor memory) const;  // both steps

  Tensor operator()(Context& ctx, Tensor queries, Tensor keys_and_values, Visible visible,
                    AttentionPlace place, Tensor bias = {}) const;

 private:
  bool keeps_pairs(const Context& ctx) const;

  Affine query_, key_value_, out_;
  int heads_;
  float scale_;
  float dropout_;
};

// The mixer of Vaswani et al.
MixerPlan self_attention(const BlockShape& shape);

// FFN(x) = f(x W₁ + b₁) W₂ + b₂, or gated (Shazeer 2020): (f(x W₁ + b₁) ⊙ (x V + c)) W₂ + b₂
class FeedForward {
 public:
  FeedForward(const Builder& builder, const BlockShape& shape);

  Tensor operator()(Context& ctx, Tensor x) const;

 private:
  Tensor all_rows(Context& ctx, Tensor x) const;

  Affine up_, gate_, down_;
  Activation activation_;
};

// An encoder's layers: a mixer, then a feed-forward network.
class EncoderLayers {
 public:
  EncoderLayers(const Builder& builder, const BlockShape& shape, const std::vector<MixerPlan>& mixers);

  // Outside training, the result overwrites x.
  Tensor operator()(Context& ctx, Tensor x, Sequence sequence) const;

 private:
  struct Layer {
    std::unique_ptr<Mixer> self;
    FeedForward ffn;
    Residual around_self, around_ffn;
  };

  std::vector<Layer> layers_;
};

}  // namespace tolk
