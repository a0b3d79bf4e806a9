#pragma once

#include "ops/context.h"

// Element by element.
namespace tolk {

Tensor add(Context& ctx, Tensor a, Tensor b);
Tensor multiply(Context& ctx, Tensor a, Tensor b);
Tensor multiply(Context& ctx, Tensor x, float factor);

}  // namespace tolk
