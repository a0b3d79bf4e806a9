#pragma once

#include <span>

#include "ops/loss.h"

namespace tolk {

// R-Drop (Liang et al. 2021). `hidden` holds two passes over the same tokens, one after the other, which
// differ by their dropout. The result is the mean of their projected_loss(), and for each token `smoothed`
// also has consistency / 4 · (KL(p ‖ q) + KL(q ‖ p)). That is half of the paper's loss, whose α is
// `consistency`.
Loss projected_consistent_loss(Context& ctx, Tensor hidden, Affine output, std::span<const int> labels,
                               float smoothing, float consistency, float scale);

}  // namespace tolk
