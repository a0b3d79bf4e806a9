#include "kernels/gates.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gates.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

void glu(Matrix y, Matrix a, Matrix b) {
  for_matrix(y, [=](int i, auto at) HWY_ATTR { at.store(y[i], at.load(a[i]) * sigmoid(at.load(b[i]))); });
}

void glu_backward(Matrix da, Matrix db, Matrix dy, Matrix a, Matrix b) {
  for_matrix(dy, [=](int i, auto at) HWY_ATTR {
    const Vector gate = sigmoid(at.load(b[i]));
    at.add(da[i], at.load(dy[i]) * gate);
    at.add(db[i], at.load(dy[i]) * at.load(a[i]) * sigmoid_slope(gate));
  });
}

// The state stays in a register while a few columns run through the whole sentence.
void gated_scan(ScanArrays a, float sign) {
  for_vectors(a.states.cols, [=](auto at) HWY_ATTR {
    Vector c = a.initial ? at.load(a.initial) : all(0);
    for (int t = 0; t < a.states.rows; ++t) {
      const Vector value = at.load(a.values[t]);
      c = hn::MulAdd(sigmoid(all(sign) * at.load(a.gates[t])), c - value, value);
      at.store(a.states[t], c);
    }
  });
}

void gated_scan_backward(ScanArrays a, float sign, ScanArrays d) {
  for_vectors(a.states.cols, [=](auto at) HWY_ATTR {
    const Vector initial = a.initial ? at.load(a.initial) : all(0);
    Vector dc = all(0);
    for (int t = a.states.rows - 1; t >= 0; --t) {
      const Vector f = sigmoid(all(sign) * at.load(a.gates[t]));
      const Vector before = t > 0 ? at.load(a.states[t - 1]) : initial;
      dc = dc + at.load(d.states[t]);
      at.add(d.gates[t], all(sign) * dc * (before - at.load(a.values[t])) * sigmoid_slope(f));
      at.add(d.values[t], hn::NegMulAdd(dc, f, dc));
      dc = dc * f;
    }
    if (d.initial) at.add(d.initial, dc);
  });
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

TOLK_DISPATCH(void, glu, (Matrix y, Matrix a, Matrix b), (y, a, b));
TOLK_DISPATCH(void, glu_backward, (Matrix da, Matrix db, Matrix dy, Matrix a, Matrix b), (da, db, dy, a, b));
TOLK_DISPATCH(void, gated_scan, (ScanArrays arrays, float sign), (arrays, sign));
TOLK_DISPATCH(void, gated_scan_backward, (ScanArrays arrays, float sign, ScanArrays gradients),
              (arrays, sign, gradients));

}  // namespace tolk::kernel
#endif
