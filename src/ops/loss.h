#pragma once

#include <span>

#include "ops/linear.h"

// The projection onto the vocabulary, fused with what follows it. It goes a block of rows at a time, so a
// [tokens, vocabulary] matrix is never held whole.
namespace tolk {

struct Loss {
  double smoothed = 0;  // what training minimises, summed over tokens
  double nats = 0;      // the negative log-likelihood, summed over tokens

  void add(const Loss& part, double weight = 1) {
    smoothed += weight * part.smoothed;
    nats += weight * part.nats;
  }
};

// Cross-entropy with label smoothing. In training it takes each block's gradients of scale · smoothed at
// once, so the logits are not computed twice, and the backward pass starts from here.
Loss projected_loss(Context& ctx, Tensor hidden, Affine output, std::span<const int> labels, float smoothing,
                    float scale);

// log p(label) for each row.
std::span<float> projected_log_probabilities(Context& ctx, Tensor hidden, Affine output,
                                             std::span<const int> labels);

}  // namespace tolk
