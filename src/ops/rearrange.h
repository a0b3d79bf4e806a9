#pragma once

#include <initializer_list>
#include <span>

#include "ops/context.h"

namespace tolk {

// y[i] = x[rows[i]]
Tensor gather(Context& ctx, Tensor x, std::span<const int> rows);

// The parts side by side.
Tensor concat(Context& ctx, std::span<const Tensor> parts);
inline Tensor concat(Context& ctx, std::initializer_list<Tensor> parts) {
  return concat(ctx, std::span(parts));
}

}  // namespace tolk
