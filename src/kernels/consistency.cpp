#include "kernels/consistency.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/consistency.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

struct Prediction {
  CrossEntropy loss;
  float total;     // of the exponentials
  float mean_gap;  // under the softmax
};

// Replaces the logits with their exponentials.
Prediction predict(std::span<float> row, const float* gaps, int label, float smoothing) {
  float* x = row.data();
  const float label_logit = x[label];
  Vector maxima = all(lowest);
  Vector sums = all(0);
  for_vectors(row.size(), [&](auto at) HWY_ATTR {
    maxima = hn::Max(maxima, at.pad(at.load(x), lowest));
    sums = sums + at.load(x);
  });
  const float max = max_of(maxima);
  Vector totals = all(0);
  Vector weighted = all(0);
  for_vectors(row.size(), [&](auto at) HWY_ATTR {
    const Vector weight = at.pad(exp(at.load(x) - all(max)), 0);
    at.store(x, weight);
    totals = totals + weight;
    weighted = hn::MulAdd(weight, at.load(gaps), weighted);
  });
  const float total = sum_of(totals);

  const float normaliser = max + std::log(total);
  const float nats = normaliser - label_logit;
  const float smoothed = (1 - smoothing) * nats + smoothing * (normaliser - sum_of(sums) / row.size());
  return {{smoothed, nats}, total, sum_of(weighted) / total};
}

// With d = first − second, the two divergences add up to Σ (p − q) d. The gradient of that is
// p (d − Σ p d) + p − q for the first row, and q (Σ q d − d) + q − p for the second.
CrossEntropy consistent_cross_entropy(std::span<float> first, std::span<float> second, float* scratch,
                                      int label, ConsistencyWeights weights) {
  float* a = first.data();
  float* b = second.data();
  for_vectors(first.size(), [=](auto at) HWY_ATTR { at.store(scratch, at.load(a) - at.load(b)); });
  const Prediction one = predict(first, scratch, label, weights.smoothing);
  const Prediction other = predict(second, scratch, label, weights.smoothing);

  const float half = weights.scale / 2;
  const Vector spread = all(half * weights.smoothing / first.size());
  const Vector pull = all(weights.scale * weights.divergence);
  const Vector to_p = all(1 / one.total);
  const Vector to_q = all(1 / other.total);
  for_vectors(first.size(), [=](auto at) HWY_ATTR {
    const Vector p = at.load(a) * to_p;
    const Vector q = at.load(b) * to_q;
    const Vector d = at.load(scratch);
    at.store(a, all(half) * p - spread + pull * (p * (d - all(one.mean_gap)) + p - q));
    at.store(b, all(half) * q - spread + pull * (q * (all(other.mean_gap) - d) + q - p));
  });
  a[label] -= half * (1 - weights.smoothing);
  b[label] -= half * (1 - weights.smoothing);

  const float divergences = one.mean_gap - other.mean_gap;
  return {(one.loss.smoothed + other.loss.smoothed) / 2 + weights.divergence * divergences,
          (one.loss.nats + other.loss.nats) / 2};
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(consistent_cross_entropy);

CrossEntropy consistent_cross_entropy(std::span<float> first, std::span<float> second, float* scratch,
                                      int label, ConsistencyWeights weights) {
  return HWY_DYNAMIC_DISPATCH(consistent_cross_entropy)(first, second, scratch, label, weights);
}

}  // namespace tolk::kernel
#endif
