#include "models/pairings.h"

#include <fmt/core.h>

#include "models/architectures.h"

namespace tolk {
namespace {

const std::vector<std::string> all_cells = {"rnn", "lstm", "gru", "sru"};

std::string pairing(const std::string& encoder, const std::string& decoder, const char* more = "") {
  return fmt::format("{{dropout: 0.1, encoder: {{{}}}, decoder: {{{}}}, {}}}", encoder, decoder, more);
}

std::vector<std::string> listed_pairings() {
  auto tiny = [](const Architecture& side) { return fmt::format("type: {}, layers: 1, dim: 8", side.name); };
  std::vector<std::string> pairings;
  for (const Architecture& encoder : architectures()) {
    for (const Architecture& decoder : architectures()) {
      if (encoder.read_encoder && decoder.read_decoder)
        pairings.push_back(pairing(tiny(encoder), tiny(decoder)));
    }
  }
  return pairings;
}

std::string transformer_side(const char* norm, int layers, int dim) {
  return fmt::format("type: transformer, layers: {}, dim: {}, heads: 2, ffn: 7, norm: {}", layers, dim, norm);
}

// With the settings that make Marian and T5.
std::vector<std::string> pretrained_pairings() {
  const std::string marian = transformer_side("post", 1, 6) + ", activation: swish";
  const std::string t5 = transformer_side("pre", 2, 6) +
                         ", head_dim: 5, activation: gelu_tanh, gated: true, norm_type: rms, biases: false, "
                         "scale_attention: false, scale_embedding: false, positions: relative, "
                         "position_buckets: 4, position_distance: 4";
  return {pairing(marian, marian, "output_bias: true"),
          pairing(t5, t5 + ", scale_output: true", "tie_embeddings: inputs")};
}

// Those of width 6 have the decoders' shape, and the others differ from it in width and depth.
std::vector<std::string> encoder_variants() {
  std::vector<std::string> encoders = {transformer_side("pre", 2, 6), transformer_side("post", 1, 10)};
  for (const std::string& cell : all_cells) {
    encoders.push_back(fmt::format("type: rnn, cell: {}, layers: 1, dim: 5", cell));
    encoders.push_back(fmt::format("type: rnn, cell: {}, layers: 2, dim: 6, bidirectional: true", cell));
  }
  return encoders;
}

std::string recurrent_decoder(const std::string& cell, const char* context, bool feed,
                              const char* attention) {
  return fmt::format("type: rnn, cell: {}, layers: 2, dim: 6, context: {}, feed_context: {}, attention: {}",
                     cell, context, feed, attention);
}

// Calls add(cell, feed_context, attention) for every combination.
template <class Add>
void for_recurrent_decoders(const Add& add) {
  for (const std::string& cell : all_cells) {
    for (const char* attention : {"none", "additive", "multiplicative"}) {
      add(cell, false, attention);
      add(cell, true, attention);
    }
  }
}

// All but those with `context: last`, which need an encoder of their own shape.
std::vector<std::string> decoder_variants() {
  std::vector<std::string> decoders = {transformer_side("pre", 2, 6), transformer_side("post", 2, 6)};
  for_recurrent_decoders([&](const std::string& cell, bool feed, const char* attention) {
    for (const char* context : {"transform", "mean", "max"}) {
      decoders.push_back(recurrent_decoder(cell, context, feed, attention));
    }
  });
  return decoders;
}

}  // namespace

std::vector<std::string> all_pairings() {
  std::vector<std::string> pairings = listed_pairings();
  for (const std::string& pretrained : pretrained_pairings()) pairings.push_back(pretrained);
  for (const std::string& encoder : encoder_variants()) {
    for (const std::string& decoder : decoder_variants()) pairings.push_back(pairing(encoder, decoder));
  }
  for_recurrent_decoders([&](const std::string& cell, bool feed, const char* attention) {
    for (const char* direction : {"reverse: false", "reverse: true", "bidirectional: true"}) {
      pairings.push_back(pairing(fmt::format("type: rnn, cell: {}, layers: 2, dim: 6, {}", cell, direction),
                                 recurrent_decoder(cell, "last", feed, attention)));
    }
  });
  return pairings;
}

ModelPlan plan_of(const std::string& pairing) {
  return read_model_plan(Section::parse(pairing, "pairing"), architectures(), true);
}

}  // namespace tolk
