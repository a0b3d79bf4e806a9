#pragma once

#include <span>

// Kernels on one row of logits.
namespace tolk::kernel {

// NaN if the row holds a NaN.
float log_sum_exp(std::span<const float> row);

struct Scored {
  float value = 0;
  int index = 0;
};

// The best.size() greatest values, which may not be more than the row holds: best first, and the lower
// index first among equals.
void top_k(std::span<const float> row, std::span<Scored> best);

struct CrossEntropy {
  float smoothed = 0;  // against a target that spreads `smoothing` evenly over the whole row
  float nats = 0;      // −log p(label)
};

// Replaces the logits with the gradient of scale · smoothed.
CrossEntropy cross_entropy(std::span<float> row, int label, float smoothing, float scale);

}  // namespace tolk::kernel
