#include "kernels/activation.h"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/activation.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

struct Opening {
  Vector value;
  Vector slope;
};

constexpr float normal_peak = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;

// Highway has no erf. This is formula 26.2.17 of Abramowitz and Stegun, good to 7.5e-8.
HWY_INLINE Opening normal_gate(Vector x) {
  const Vector density = all(normal_peak) * exp(all(-0.5F) * x * x);
  const Vector t = all(1) / hn::MulAdd(all(0.2316419F), hn::Abs(x), all(1));
  Vector series = hn::MulAdd(all(1.330274429F), t, all(-1.821255978F));
  series = hn::MulAdd(series, t, all(1.781477937F));
  series = hn::MulAdd(series, t, all(-0.356563782F));
  series = hn::MulAdd(series, t, all(0.319381530F));
  const Vector tail = density * series * t;
  return {hn::IfThenElse(x < all(0), tail, all(1) - tail), density};
}

// (1 + tanh(u)) / 2 = sigmoid(2u), with u = √(2/π) (x + 0.044715 x³)
HWY_INLINE Opening normal_tanh_gate(Vector x) {
  const Vector bend = all(0.044715F) * x * x;
  const Vector value = sigmoid(all(4 * normal_peak) * hn::MulAdd(bend, x, x));
  return {value, sigmoid_slope(value) * all(4 * normal_peak) * hn::MulAdd(all(3), bend, all(1))};
}

HWY_INLINE Opening open(Gate gate, Vector x) {
  if (gate == Gate::normal) return normal_gate(x);
  if (gate == Gate::normal_tanh) return normal_tanh_gate(x);
  const Vector value = sigmoid(x);
  return {value, sigmoid_slope(value)};
}

void self_gate(Gate gate, Matrix y, Matrix x) {
  for (int i = 0; i < x.rows; ++i) {
    for_vectors(x.cols, [=](auto at) HWY_ATTR {
      const Vector input = at.load(x[i]);
      at.store(y[i], input * open(gate, input).value);
    });
  }
}

void self_gate_backward(Gate gate, Matrix dx, Matrix dy, Matrix x) {
  for (int i = 0; i < x.rows; ++i) {
    for_vectors(x.cols, [=](auto at) HWY_ATTR {
      const Vector input = at.load(x[i]);
      const Opening opening = open(gate, input);
      at.add(dx[i], at.load(dy[i]) * hn::MulAdd(input, opening.slope, opening.value));
    });
  }
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(self_gate);
HWY_EXPORT(self_gate_backward);

void self_gate(Gate gate, Matrix y, Matrix x) { HWY_DYNAMIC_DISPATCH(self_gate)(gate, y, x); }

void self_gate_backward(Gate gate, Matrix dx, Matrix dy, Matrix x) {
  HWY_DYNAMIC_DISPATCH(self_gate_backward)(gate, dx, dy, x);
}

}  // namespace tolk::kernel
#endif
