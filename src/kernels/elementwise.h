#pragma once

#include <cstdint>

#include "tolk/tensor.h"

namespace tolk::kernel {

void fill(Matrix y, float value);
void copy(Matrix y, Matrix x);

bool all_finite(Matrix x);

// y += scale · x
void add(Matrix y, Matrix x, float scale = 1);

// y += a ⊙ b
void add_product(Matrix y, Matrix a, Matrix b);

// sums += the sum of the rows of x
void add_column_sums(float* sums, Matrix x);

void tanh_in_place(Matrix y);

// These turn the gradient of an activation's output y into that of its input.
void relu_backward(Matrix dy, Matrix y);
void tanh_backward(Matrix dy, Matrix y);

// Which elements dropout keeps follows from the key and their place, so no mask is stored.
struct Dropout {
  float rate = 0;
  std::uint64_t key = 0;
};

// y = base + x / (1 − rate) where x is kept, else base. An empty base is zero, and y may be base.
void add_dropout(Matrix y, Matrix base, Matrix x, Dropout dropout);

}  // namespace tolk::kernel
