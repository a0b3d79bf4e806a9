#pragma once

#include "ops/context.h"

namespace tolk {

// In training, zeroes each element with probability `rate` and scales the others to keep the mean.
Tensor dropout(Context& ctx, Tensor x, float rate);

// y = residual + dropout(x)
Tensor add_dropout(Context& ctx, Tensor residual, Tensor x, float rate);

}  // namespace tolk
