// The Transformer of "Attention Is All You Need" (Vaswani et al. 2017), as a frame in which any mixer can
// take the place of self-attention. Marian and T5 are settings of it. Start here, then read encoder.cpp.
#pragma once

#include <optional>
#include <vector>

#include "nn/transformer_blocks.h"
#include "ops/sinusoids.h"
#include "tolk/architecture.h"

namespace tolk {

enum class Positions { sinusoidal, relative, rope, learned, none };

// One side of a Transformer.
struct TransformerShape : BlockShape {
  std::vector<MixerPlan> mixers;  // one for each layer
  bool has_attention = true;      // whether one of them is self-attention
  bool scale_embedding = true;
  Positions positions = Positions::sinusoidal;
  SinusoidKind sinusoids = SinusoidKind::paper;
  DistanceBuckets buckets;         // of relative positions
  int max_positions = 512;         // of learned ones
  bool zero_start = false;         // whether BOS is read as a zero vector
  std::optional<int> first_token;  // an id that the decoder reads before BOS
  bool scale_output = false;
};

TransformerShape read_transformer_shape(Section& keys, float dropout, bool causal);

EncoderPlan read_transformer_encoder(Section& keys, float dropout);
DecoderPlan read_transformer_decoder(Section& keys, float dropout, const EncoderPlan& encoder);

}  // namespace tolk
