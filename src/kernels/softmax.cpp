#include "kernels/softmax.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/softmax.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

struct RowSummary {
  float max;
  float sum;  // it also reveals a NaN, which Max may drop
  Vector lane_maxima;
};

HWY_INLINE RowSummary summarise(std::span<const float> row) {
  // Two independent chains hide the latency of each.
  Vector max = all(lowest);
  Vector sum = all(0);
  Vector other_max = max;
  Vector other_sum = sum;
  const float* x = row.data();
  for (; x + 2 * lanes <= row.data() + row.size(); x += 2 * lanes) {
    max = hn::Max(max, hn::LoadU(floats, x));
    sum = sum + hn::LoadU(floats, x);
    other_max = hn::Max(other_max, hn::LoadU(floats, x + lanes));
    other_sum = other_sum + hn::LoadU(floats, x + lanes);
  }
  for_vectors(row.data() + row.size() - x, [&](auto at) HWY_ATTR {
    max = hn::Max(max, at.pad(at.load(x), lowest));
    sum = sum + at.load(x);
  });
  max = hn::Max(max, other_max);
  return {max_of(max), sum_of(sum + other_sum), max};
}

HWY_INLINE float normaliser_of(std::span<const float> row, const RowSummary& logits) {
  if (std::isnan(logits.sum)) return logits.sum;
  Vector total = all(0);
  for_vectors(row.size(), [&](auto at) HWY_ATTR {
    total = total + at.pad(exp(at.load(row.data()) - all(logits.max)), 0);
  });
  return logits.max + std::log(sum_of(total));
}

float log_sum_exp(std::span<const float> row) { return normaliser_of(row, summarise(row)); }

// A value that at least `count` of the row reach, since so many of its lanes' maxima do. Without it, a list
// that is still empty would take in one value after another, only to drop them again.
HWY_INLINE float lower_bound_of_best(Vector lane_maxima, std::size_t count) {
  constexpr float none = -std::numeric_limits<float>::infinity();
  if (count > lanes) return none;
  for (; count > 1; --count)
    lane_maxima =
        hn::IfThenElse(lane_maxima == hn::MaxOfLanes(floats, lane_maxima), all(lowest), lane_maxima);
  const float bound = max_of(lane_maxima);
  return bound > lowest ? bound : none;
}

// The candidates among 64 values are marked without a branch, since few are, and at places that no predictor
// can guess.
void keep_best(std::span<const float> row, int first_index, std::span<Scored> best, float lower_bound) {
  constexpr std::size_t group = 64;
  for (std::size_t first = 0; first < row.size(); first += group) {
    const Vector least = all(std::max(lower_bound, best.back().value));
    std::uint64_t marks = 0;
    for_vectors(std::min(group, row.size() - first), [&](auto at) HWY_ATTR {
      std::uint64_t bits = 0;
      hn::StoreMaskBits(floats,
                        at.pad(at.load(&row[first]), std::numeric_limits<float>::quiet_NaN()) >= least,
                        reinterpret_cast<std::uint8_t*>(&bits));
      marks |= bits << at.first;
    });
    for (; marks != 0; marks &= marks - 1) {
      const std::size_t index = first + std::countr_zero(marks);
      keep_if_among(best, {row[index], first_index + static_cast<int>(index)});
    }
  }
}

float scan_logits(std::span<const float> chunk, int first_index, std::span<Scored> best) {
  const RowSummary logits = summarise(chunk);
  if (const float worst = best.back().value; logits.max > worst)
    keep_best(chunk, first_index, best,
              std::isinf(worst) ? lower_bound_of_best(logits.lane_maxima, best.size()) : worst);
  return normaliser_of(chunk, logits);
}

CrossEntropy cross_entropy(std::span<float> row, int label, float smoothing, float scale) {
  float* x = row.data();
  const float label_logit = x[label];
  const RowSummary logits = summarise(row);
  Vector sum = all(0);
  for_vectors(row.size(), [&](auto at) HWY_ATTR {
    const Vector weight = at.pad(exp(at.load(x) - all(logits.max)), 0);
    at.store(x, weight);
    sum = sum + weight;
  });
  const float total = sum_of(sum);

  // The gradient is softmax − target.
  const Vector factor = all(scale / total);
  const Vector spread = all(scale * smoothing / row.size());
  for_vectors(row.size(), [=](auto at) HWY_ATTR { at.store(x, hn::MulSub(at.load(x), factor, spread)); });
  x[label] -= scale * (1 - smoothing);

  const float normaliser = std::isnan(logits.sum) ? logits.sum : logits.max + std::log(total);
  const float nats = normaliser - label_logit;
  return {(1 - smoothing) * nats + smoothing * (normaliser - logits.sum / row.size()), nats};
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

TOLK_DISPATCH(float, log_sum_exp, (std::span<const float> row), (row));
TOLK_DISPATCH(float, scan_logits, (std::span<const float> chunk, int first_index, std::span<Scored> best),
              (chunk, first_index, best));
TOLK_DISPATCH(CrossEntropy, cross_entropy, (std::span<float> row, int label, float smoothing, float scale),
              (row, label, smoothing, scale));

HWY_EXPORT(keep_best);

void top_k(std::span<const float> row, std::span<Scored> best) {
  std::ranges::fill(best, Scored{-std::numeric_limits<float>::infinity()});
  HWY_DYNAMIC_DISPATCH(keep_best)(row, 0, best, best.back().value);
}

}  // namespace tolk::kernel
#endif
