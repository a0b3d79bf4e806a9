#pragma once

#include <span>

#include "kernels/softmax.h"

namespace tolk::kernel {

struct ConsistencyWeights {
  float smoothing = 0;
  float divergence = 0;
  float scale = 1;
};

// For two rows of logits that predict the same label, with softmaxes p and q: the mean of their
// cross_entropy(), with divergence · (KL(p ‖ q) + KL(q ‖ p)) added to `smoothed`. Replaces the logits with
// the gradient of scale · smoothed. `scratch` is as long as a row.
CrossEntropy consistent_cross_entropy(std::span<float> first, std::span<float> second, float* scratch,
                                      int label, ConsistencyWeights weights);

}  // namespace tolk::kernel
