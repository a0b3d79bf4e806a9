#pragma once

#include "ops/context.h"

namespace tolk {

struct Norm {
  const Weight* gain = nullptr;
  const Weight* bias = nullptr;
  float epsilon = 1e-5F;
};

// y = gain ⊙ (x − mean) / √(variance + ε) + bias, for each row. With no bias it is the RMS norm of Zhang
// and Sennrich (2019): y = gain ⊙ x / √(mean(x²) + ε)
Tensor layer_norm(Context& ctx, Tensor x, Norm norm);

// Outside training only.
void layer_norm_in_place(Worker& worker, Matrix x, Norm norm);

}  // namespace tolk
