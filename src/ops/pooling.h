#pragma once

#include "ops/context.h"
#include "tensor/tokens.h"

namespace tolk {

// These turn [tokens, dim] into [sentences, dim], column by column.
Tensor mean_pool(Context& ctx, Tensor x, const Sentences& sentences);
Tensor max_pool(Context& ctx, Tensor x, const Sentences& sentences);

}  // namespace tolk
