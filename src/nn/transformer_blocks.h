#pragma once

#include "nn/builder.h"
#include "ops/attention.h"
#include "ops/dropout.h"

// The sublayers of Vaswani et al. (2017), for every architecture that is made of them.
namespace tolk {

enum class NormPlace { pre, post };

struct BlockShape {
  int layers = 4;
  int dim = 128;
  int ffn = 256;
  int heads = 4;
  NormPlace norm = NormPlace::pre;
  float dropout = 0;
};

// The connection around a sublayer f.
class Residual {
 public:
  Residual(const Builder& builder, const BlockShape& shape)
      : norm_(builder.norm("norm", shape.dim)), place_(shape.norm), dropout_(shape.dropout) {}

  // pre-norm:   x + Dropout(f(LN(x)))
  // post-norm:  LN(x + Dropout(f(x)))
  template <class Sublayer>
  Tensor operator()(Context& ctx, Tensor x, const Sublayer& f) const {
    if (place_ == NormPlace::pre) return add_dropout(ctx, x, f(layer_norm(ctx, x, norm_)), dropout_);
    return layer_norm(ctx, add_dropout(ctx, x, f(x), dropout_), norm_);
  }

 private:
  Norm norm_;
  NormPlace place_;
  float dropout_;
};

// MultiHead(Q, K, V) = Concat(softmax(Q_h K_hᵀ / √d_k) V_h) W_O
class MultiHeadAttention {
 public:
  MultiHeadAttention(const Builder& builder, const BlockShape& shape, int memory_dim);

  // The keys and values of `memory`, side by side. They are apart from the rest so that they can be kept.
  Tensor keys_and_values(Context& ctx, Tensor memory) const { return linear(ctx, memory, key_value_); }

  Tensor operator()(Context& ctx, Tensor x, Tensor keys_and_values, Visible visible) const;

 private:
  Affine query_, key_value_, out_;
  int heads_;
};

// FFN(x) = max(0, x W₁ + b₁) W₂ + b₂
class FeedForward {
 public:
  FeedForward(const Builder& builder, const BlockShape& shape);

  Tensor operator()(Context& ctx, Tensor x) const {
    return linear(ctx, linear(ctx, x, up_, Activation::relu), down_);
  }

 private:
  Affine up_, down_;
};

}  // namespace tolk
