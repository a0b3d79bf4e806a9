#pragma once

#include "tolk/tensor.h"

// The smooth relatives of the ReLU. Each is x · gate(x), with a gate that rises from 0 to 1.
namespace tolk::kernel {

enum class Gate {
  normal,       // Φ(x), which makes the GELU (Hendrycks and Gimpel 2016)
  normal_tanh,  // their approximation of it by a tanh
  sigmoid,      // which makes Swish
};

// y = x · gate(x). y may be x.
void self_gate(Gate gate, Matrix y, Matrix x);

// dx += dy ⊙ the slope at x
void self_gate_backward(Gate gate, Matrix dx, Matrix dy, Matrix x);

}  // namespace tolk::kernel
