#include "kernels/softmax.h"

#include <algorithm>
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
  float sum;  // it also reveals a NaN, which Highway's Exp would turn into 0
};

RowSummary summarise(std::span<const float> row) {
  Vector max = all(lowest);
  Vector sum = all(0);
  for_vectors(row.size(), [&](auto at) HWY_ATTR {
    const Vector x = at.load(row.data());
    max = hn::Max(max, at.pad(x, lowest));
    sum = sum + x;
  });
  return {max_of(max), sum_of(sum)};
}

float log_sum_exp(std::span<const float> row) {
  const RowSummary logits = summarise(row);
  if (std::isnan(logits.sum)) return logits.sum;
  Vector total = all(0);
  for_vectors(row.size(), [&](auto at) HWY_ATTR {
    total = total + at.pad(hn::Exp(floats, at.load(row.data()) - all(logits.max)), 0);
  });
  return logits.max + std::log(sum_of(total));
}

void top_k(std::span<const float> row, std::span<Scored> best) {
  if (best.empty()) return;
  auto insert = [&](std::size_t place, std::size_t index) {
    for (; place > 0 && best[place - 1].value < row[index]; --place) best[place] = best[place - 1];
    best[place] = {row[index], static_cast<int>(index)};
  };
  auto consider = [&](std::size_t first, std::size_t end) {
    for (std::size_t index = first; index < end; ++index) {
      if (row[index] > best.back().value) insert(best.size() - 1, index);
    }
  };
  std::size_t next = 0;
  for (; next < best.size(); ++next) insert(next, next);
  // Few vectors hold anything better than the worst that is kept.
  for (; next + lanes <= row.size(); next += lanes) {
    const auto better = hn::LoadU(floats, &row[next]) > all(best.back().value);
    if (!hn::AllFalse(floats, better)) consider(next, next + lanes);
  }
  consider(next, row.size());
}

CrossEntropy cross_entropy(std::span<float> row, int label, float smoothing, float scale) {
  float* x = row.data();
  const float label_logit = x[label];
  const RowSummary logits = summarise(row);
  const float total = exponentiate(x, row.size(), logits.max);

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

HWY_EXPORT(log_sum_exp);
HWY_EXPORT(top_k);
HWY_EXPORT(cross_entropy);

float log_sum_exp(std::span<const float> row) { return HWY_DYNAMIC_DISPATCH(log_sum_exp)(row); }

void top_k(std::span<const float> row, std::span<Scored> best) { HWY_DYNAMIC_DISPATCH(top_k)(row, best); }

CrossEntropy cross_entropy(std::span<float> row, int label, float smoothing, float scale) {
  return HWY_DYNAMIC_DISPATCH(cross_entropy)(row, label, smoothing, scale);
}

}  // namespace tolk::kernel
#endif
