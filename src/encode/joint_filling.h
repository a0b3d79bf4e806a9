#pragma once

#include <vector>

#include "encode/encoder_runner.h"

namespace tolk {

// One piece for each mask of a text.
struct MaskFilling {
  std::vector<int> ids;
  double probability = 1;  // the product of each piece's probability, given those before it
};

// The `top` likeliest ways to fill all masks together, best first. It is a beam search from the first mask to
// the last, in which each mask is guessed with the earlier ones filled in and the later ones still masked. A
// text without masks has no filling.
std::vector<MaskFilling> fill_masks_together(EncoderRunner& runner, const EncoderInput& input, int mask_id,
                                             int top);

}  // namespace tolk
