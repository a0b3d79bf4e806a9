#include "kernels/elementwise.h"

#include <algorithm>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/elementwise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

void fill(Matrix y, float value) {
  for_matrix(y, [=](int i, auto at) HWY_ATTR { at.store(y[i], all(value)); });
}

bool all_finite(Matrix x) {
  auto finite = hn::IsFinite(all(0));
  for_matrix(x, [&](int i, auto at) HWY_ATTR { finite = hn::And(finite, hn::IsFinite(at.load(x[i]))); });
  return hn::AllTrue(floats, finite);
}

void add(Matrix y, Matrix x, float scale) {
  for_matrix(y, [=](int i, auto at) HWY_ATTR { at.add(y[i], all(scale) * at.load(x[i])); });
}

void add_product(Matrix y, Matrix a, Matrix b) {
  for_matrix(y, [=](int i, auto at) HWY_ATTR { at.add(y[i], at.load(a[i]) * at.load(b[i])); });
}

void add_rotated(Matrix y, Matrix x, const float* cosines, const float* sines) {
  const int half = x.cols / 2;
  for_matrix(x.slice_cols(0, half), [=](int i, auto at) HWY_ATTR {
    const Vector a = at.load(x[i]);
    const Vector b = at.load(x[i] + half);
    at.add(y[i], a * at.load(cosines) - b * at.load(sines));
    at.add(y[i] + half, a * at.load(sines) + b * at.load(cosines));
  });
}

void add_column_sums(float* sums, Matrix x) {
  int i = 0;
  for (; i + 4 <= x.rows; i += 4) {
    for_vectors(x.cols, [=](auto at) HWY_ATTR {
      at.add(sums, (at.load(x[i]) + at.load(x[i + 1])) + (at.load(x[i + 2]) + at.load(x[i + 3])));
    });
  }
  for (; i < x.rows; ++i) for_vectors(x.cols, [=](auto at) HWY_ATTR { at.add(sums, at.load(x[i])); });
}

// 24 random bits for each place from `first` on: MurmurHash3's finaliser, with half the key between rounds.
HWY_INLINE auto random_bits(std::uint64_t key, std::uint32_t first) {
  const hn::RebindToUnsigned<Floats> words;
  auto x = hn::Iota(words, 0) + hn::Set(words, first + static_cast<std::uint32_t>(key));
  x = hn::Xor(x, hn::ShiftRight<16>(x)) * hn::Set(words, 0x85ebca6b);
  x = hn::Xor(x, hn::Set(words, static_cast<std::uint32_t>(key >> 32)));
  x = hn::Xor(x, hn::ShiftRight<13>(x)) * hn::Set(words, 0xc2b2ae35);
  return hn::BitCast(hn::RebindToSigned<Floats>(), hn::ShiftRight<8>(x));
}

void add_dropout(Matrix y, Matrix base, Matrix x, Dropout dropout) {
  const Vector threshold = all(dropout.rate * 0x1p24F);
  const Vector scale = all(1 / (1 - dropout.rate));
  for (int i = 0; i < y.rows; ++i) {
    const std::uint32_t row_start = static_cast<std::uint32_t>(i) * y.cols;
    for_vectors(y.cols, [=](auto at) HWY_ATTR {
      Vector kept = at.load(x[i]);
      if (dropout.rate > 0) {
        const Vector draw = hn::ConvertTo(floats, random_bits(dropout.key, row_start + at.first));
        kept = hn::IfThenZeroElse(draw < threshold, kept * scale);
      }
      at.store(y[i], base.empty() ? kept : kept + at.load(base[i]));
    });
  }
}

// Of a self-gated activation.
struct Gate {
  Vector value;
  Vector slope;
};

constexpr float normal_peak = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;

// Φ(x). Highway has no erf, so this is formula 26.2.17 of Abramowitz and Stegun, good to 7.5e-8.
HWY_INLINE Gate normal_gate(Vector x) {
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
HWY_INLINE Gate normal_tanh_gate(Vector x) {
  const Vector bend = all(0.044715F) * x * x;
  const Vector value = sigmoid(all(4 * normal_peak) * hn::MulAdd(bend, x, x));
  return {value, sigmoid_slope(value) * all(4 * normal_peak) * hn::MulAdd(all(3), bend, all(1))};
}

HWY_INLINE Gate gate_of(Activation f, Vector x) {
  if (f == Activation::gelu) return normal_gate(x);
  if (f == Activation::gelu_tanh) return normal_tanh_gate(x);
  const Vector value = sigmoid(x);
  return {value, sigmoid_slope(value)};
}

void activate(Activation f, Matrix y, Matrix x) {
  if (f == Activation::relu)
    return for_matrix(x, [=](int i, auto at) HWY_ATTR { at.store(y[i], hn::Max(all(0), at.load(x[i]))); });
  for (int i = 0; i < x.rows; ++i) {
    for_vectors(x.cols, [f, from = x[i], to = y[i]](auto at) HWY_ATTR {
      const Vector input = at.load(from);
      at.store(to, f == Activation::tanh ? tanh(input) : input * gate_of(f, input).value);
    });
  }
}

void activation_backward_in_place(Activation f, Matrix dy, Matrix y) {
  if (f == Activation::tanh) {
    return for_matrix(
        y, [=](int i, auto at) HWY_ATTR { at.store(dy[i], at.load(dy[i]) * tanh_slope(at.load(y[i]))); });
  }
  for_matrix(y, [=](int i, auto at) HWY_ATTR {
    at.store(dy[i], hn::IfThenElseZero(at.load(y[i]) > all(0), at.load(dy[i])));
  });
}

void self_gated_backward(Activation f, Matrix dx, Matrix dy, Matrix x) {
  for_matrix(x, [=](int i, auto at) HWY_ATTR {
    const Vector input = at.load(x[i]);
    const Gate gate = gate_of(f, input);
    at.add(dx[i], at.load(dy[i]) * hn::MulAdd(input, gate.slope, gate.value));
  });
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

TOLK_DISPATCH(void, fill, (Matrix y, float value), (y, value));
TOLK_DISPATCH(bool, all_finite, (Matrix x), (x));
TOLK_DISPATCH(void, add, (Matrix y, Matrix x, float scale), (y, x, scale));
TOLK_DISPATCH(void, add_product, (Matrix y, Matrix a, Matrix b), (y, a, b));
TOLK_DISPATCH(void, add_rotated, (Matrix y, Matrix x, const float* cosines, const float* sines),
              (y, x, cosines, sines));
TOLK_DISPATCH(void, add_column_sums, (float* sums, Matrix x), (sums, x));
TOLK_DISPATCH(void, add_dropout, (Matrix y, Matrix base, Matrix x, Dropout dropout), (y, base, x, dropout));
TOLK_DISPATCH(void, activate, (Activation f, Matrix y, Matrix x), (f, y, x));
TOLK_DISPATCH(void, activation_backward_in_place, (Activation f, Matrix dy, Matrix y), (f, dy, y));
TOLK_DISPATCH(void, self_gated_backward, (Activation f, Matrix dx, Matrix dy, Matrix x), (f, dx, dy, x));

void copy(Matrix y, Matrix x) {
  for (int i = 0; i < y.rows; ++i) std::copy_n(x[i], y.cols, y[i]);
}

}  // namespace tolk::kernel
#endif
