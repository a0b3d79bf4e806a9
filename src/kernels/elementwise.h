#pragma once

#include <cstdint>

#include "tolk/operators.h"

namespace tolk::kernel {

void fill(Matrix y, float value);
void copy(Matrix y, Matrix x);

bool all_finite(Matrix x);

// y += scale · x
void add(Matrix y, Matrix x, float scale = 1);

// y += a ⊙ b
void add_product(Matrix y, Matrix a, Matrix b);

// y += x, with the values i and i + cols / 2 of each row turned by the angle i.
void add_rotated(Matrix y, Matrix x, const float* cosines, const float* sines);

// sums += the sum of the rows of x
void add_column_sums(float* sums, Matrix x);

// Which elements dropout keeps follows from the key and their place, so no mask is stored.
struct Dropout {
  float rate = 0;
  std::uint64_t key = 0;
};

// y = base + x / (1 − rate) where x is kept, else base. An empty base is zero, and y may be base.
void add_dropout(Matrix y, Matrix base, Matrix x, Dropout dropout);

// Whether an activation is x · gate(x), with a gate that rises from 0 to 1: the GELU (Hendrycks and Gimpel
// 2016), its approximation by a tanh, or Swish.
constexpr bool is_self_gated(Activation f) {
  return f == Activation::gelu || f == Activation::gelu_tanh || f == Activation::swish;
}

// y = f(x), for any f but none. y may be x.
void activate(Activation f, Matrix y, Matrix x);

// For the ReLU or tanh: turns the gradient of the output y into that of the input, in place.
void activation_backward_in_place(Activation f, Matrix dy, Matrix y);

// dx += dy ⊙ f′(x)
void self_gated_backward(Activation f, Matrix dx, Matrix dy, Matrix x);

}  // namespace tolk::kernel
