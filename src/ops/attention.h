#pragma once

#include "ops/context.h"
#include "tolk/operators.h"

namespace tolk {

// The most keys that any query sees, which is how wide a bias must be.
int most_visible(Visible visible);

// score(i, j) = v · tanh(q[i] + k[j]), laid out as the bias of one head (Bahdanau et al. 2015).
Tensor additive_scores(Context& ctx, Tensor q, Tensor k, const Weight& v, Visible visible);

}  // namespace tolk
