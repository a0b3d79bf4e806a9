#pragma once

#include <optional>
#include <span>

#include "models/transformer/shape.h"

namespace tolk {

// What encoder and decoder both have around their layers: embeddings and positions before, a norm after.
class StackEmbedding {
 public:
  StackEmbedding(const Builder& builder, const TransformerShape& shape, const Weight& embedding);

  Tensor input(Context& ctx, std::span<const int> ids, std::span<const int> positions) const;
  // The same for word vectors that are looked up already.
  Tensor input(Context& ctx, Tensor words, std::span<const int> positions) const;

  // For the self-attention of every layer. It is empty unless positions are relative.
  Tensor position_bias(Context& ctx, std::span<const int> positions, Visible visible) const;

  Tensor output(Context& ctx, Tensor x) const;

 private:
  float word_scale() const;
  Tensor with_positions(Context& ctx, Tensor x, std::span<const int> positions) const;

  TransformerShape shape_;
  const Weight& embedding_;
  std::optional<Norm> final_norm_;
  const Weight* position_table_ = nullptr;  // of relative or learned positions
};

}  // namespace tolk
