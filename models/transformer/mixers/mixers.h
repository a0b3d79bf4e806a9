// The mixers besides attention, which is in nn/transformer_blocks.h. Each is one file that starts with its
// equations, where a prime means the token before. To add one, write such a file and list it in mixers.cpp.
#pragma once

#include <vector>

#include "tolk/mixer.h"

namespace tolk {

// Those below, and then the registered ones.
std::vector<MixerKind> mixer_kinds();

MixerKind cell_mixer(const std::string& cell);
MixerKind ssru_mixer();
MixerKind mingru_mixer();
MixerKind conv_mixer();

// An encoder's recurrence runs both ways, each in half of the width. This refuses a width that is odd.
void check_directions(Section& keys, const MixerShape& shape);

// A gated_scan() from the state so far, or in an encoder both ways.
Tensor scan(Context& ctx, Tensor gates, Tensor values, ScanOptions::Gate gate, const Sequence& sequence,
            bool causal);

}  // namespace tolk
