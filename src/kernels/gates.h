#pragma once

#include "tolk/tensor.h"

// Sigmoid gates: the gated linear unit, and the scan of a linear recurrence. Both backward passes compute the
// sigmoid again, which is cheaper than keeping it.
namespace tolk::kernel {

// y = a ⊙ σ(b)
void glu(Matrix y, Matrix a, Matrix b);
void glu_backward(Matrix da, Matrix db, Matrix dy, Matrix a, Matrix b);

// One sentence of a scan, with its rows in the order of reading: a negative stride runs backwards. The
// backward pass takes their gradients in the same form.
struct ScanArrays {
  Matrix gates;
  Matrix values;
  Matrix states;
  float* initial = nullptr;  // null for zeros
};

// c = f ⊙ c′ + (1 − f) ⊙ value, with f = σ(sign · gate)
void gated_scan(ScanArrays arrays, float sign);
void gated_scan_backward(ScanArrays arrays, float sign, ScanArrays gradients);

}  // namespace tolk::kernel
