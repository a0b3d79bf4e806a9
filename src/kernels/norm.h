#pragma once

#include "tolk/tensor.h"

namespace tolk::kernel {

// The arrays of a layer norm. The backward pass takes their gradients in the same form.
struct NormArrays {
  Matrix x;
  Matrix y;
  float* gain = nullptr;
  float* bias = nullptr;  // with none it is an RMS norm, which takes the mean to be 0
};

// `moments` is [rows, 2]: it receives each row's mean and 1 / deviation.
void layer_norm(NormArrays values, Matrix moments, float epsilon);
void layer_norm_backward(NormArrays values, Matrix moments, NormArrays gradients);

}  // namespace tolk::kernel
