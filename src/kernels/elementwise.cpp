#include "kernels/elementwise.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/elementwise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

void fill(Matrix y, float value) {
  for (int i = 0; i < y.rows; ++i) {
    for_vectors(y.cols, [=](auto at) HWY_ATTR { at.store(y[i], all(value)); });
  }
}

void copy(Matrix y, Matrix x) {
  for (int i = 0; i < y.rows; ++i) std::copy_n(x[i], y.cols, y[i]);
}

bool all_finite(Matrix x) {
  auto finite = hn::IsFinite(all(0));
  for (int i = 0; i < x.rows; ++i) {
    for_vectors(x.cols, [&](auto at) HWY_ATTR { finite = hn::And(finite, hn::IsFinite(at.load(x[i]))); });
  }
  return hn::AllTrue(floats, finite);
}

void add(Matrix y, Matrix x, float scale) {
  for (int i = 0; i < y.rows; ++i) {
    for_vectors(y.cols, [=](auto at) HWY_ATTR { at.add(y[i], all(scale) * at.load(x[i])); });
  }
}

void add_product(Matrix y, Matrix a, Matrix b) {
  for (int i = 0; i < y.rows; ++i) {
    for_vectors(y.cols, [=](auto at) HWY_ATTR { at.add(y[i], at.load(a[i]) * at.load(b[i])); });
  }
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

void tanh_in_place(Matrix y) {
  for (int i = 0; i < y.rows; ++i) {
    for_vectors(y.cols, [=](auto at) HWY_ATTR { at.store(y[i], tanh(at.load(y[i]))); });
  }
}

void relu_backward(Matrix dy, Matrix y) {
  for (int i = 0; i < y.rows; ++i) {
    for_vectors(y.cols, [=](auto at) HWY_ATTR {
      at.store(dy[i], hn::IfThenElseZero(at.load(y[i]) > all(0), at.load(dy[i])));
    });
  }
}

void tanh_backward(Matrix dy, Matrix y) {
  for (int i = 0; i < y.rows; ++i) {
    for_vectors(y.cols,
                [=](auto at) HWY_ATTR { at.store(dy[i], at.load(dy[i]) * tanh_slope(at.load(y[i]))); });
  }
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

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(fill);
HWY_EXPORT(copy);
HWY_EXPORT(all_finite);
HWY_EXPORT(add);
HWY_EXPORT(add_product);
HWY_EXPORT(add_column_sums);
HWY_EXPORT(tanh_in_place);
HWY_EXPORT(relu_backward);
HWY_EXPORT(tanh_backward);
HWY_EXPORT(add_dropout);

void fill(Matrix y, float value) { HWY_DYNAMIC_DISPATCH(fill)(y, value); }

void copy(Matrix y, Matrix x) { HWY_DYNAMIC_DISPATCH(copy)(y, x); }

bool all_finite(Matrix x) { return HWY_DYNAMIC_DISPATCH(all_finite)(x); }

void add(Matrix y, Matrix x, float scale) { HWY_DYNAMIC_DISPATCH(add)(y, x, scale); }

void add_product(Matrix y, Matrix a, Matrix b) { HWY_DYNAMIC_DISPATCH(add_product)(y, a, b); }

void add_column_sums(float* sums, Matrix x) { HWY_DYNAMIC_DISPATCH(add_column_sums)(sums, x); }

void tanh_in_place(Matrix y) { HWY_DYNAMIC_DISPATCH(tanh_in_place)(y); }

void relu_backward(Matrix dy, Matrix y) { HWY_DYNAMIC_DISPATCH(relu_backward)(dy, y); }

void tanh_backward(Matrix dy, Matrix y) { HWY_DYNAMIC_DISPATCH(tanh_backward)(dy, y); }

void add_dropout(Matrix y, Matrix base, Matrix x, Dropout dropout) {
  HWY_DYNAMIC_DISPATCH(add_dropout)(y, base, x, dropout);
}

}  // namespace tolk::kernel
#endif
