#include "models/pairings.h"

#include <fmt/format.h>

#include <set>

#include "base/environment.h"
#include "kernels/cells/cells.h"
#include "models/architectures.h"
#include "models/transformer/mixers/mixers.h"

namespace tolk {
namespace {

std::vector<std::string> all_cells() {
  std::vector<std::string> names;
  for (const Cell& cell : cells()) names.emplace_back(cell.name);
  return names;
}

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

// Each mixer on both sides and without an encoder, and then attention's own settings and hybrids.
std::vector<std::string> mixer_pairings() {
  const auto side = [](const std::string& keys, const char* norm = "pre") {
    return transformer_side(norm, 2, 8) + ", " + keys;
  };
  const auto decoder_only = [](const std::string& decoder) {
    return fmt::format("{{dropout: 0.1, encoder: none, decoder: {{{}}}}}", decoder);
  };
  std::vector<std::string> settings = {"positions: rope, kv_heads: 1, attention_dropout: 0.2",
                                       "positions: learned, max_positions: 16", "positions: none",
                                       "mixer: [conv, attention], kernel: 4, positions: relative"};
  for (const MixerKind& kind : mixer_kinds()) settings.push_back("mixer: " + kind.name);
  std::vector<std::string> pairings;
  for (const std::string& keys : settings) {
    pairings.push_back(pairing(side(keys), side(keys, "post")));
    pairings.push_back(decoder_only(side(keys)));
  }
  for (const char* keys : {"positions: rope", "mixer: [attention, gru], positions: relative"})
    pairings.push_back(decoder_only(side(keys, "post") + ", source: bidirectional"));
  return pairings;
}

// Those of width 6 have the decoders' shape, and the others differ from it in width and depth.
std::vector<std::string> encoder_variants() {
  std::vector<std::string> encoders = {transformer_side("pre", 2, 6), transformer_side("post", 1, 10)};
  for (const std::string& cell : all_cells()) {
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
  for (const std::string& cell : all_cells()) {
    for (const char* attention : {"none", "additive", "multiplicative"}) {
      add(cell, false, attention);
      add(cell, true, attention);
    }
  }
}

// A pairing, with the choices that made it.
struct Variant {
  std::string yaml;
  std::vector<std::string> choices;
};

std::vector<Variant> all_variants() {
  std::vector<Variant> variants;
  const auto add_recurrent = [&](const std::string& encoder, const std::string& cell, const char* context,
                                 bool feed, const char* attention) {
    const std::string decoder = recurrent_decoder(cell, context, feed, attention);
    variants.push_back(
        {pairing(encoder, decoder), {encoder, cell, context, fmt::to_string(feed), attention}});
  };
  for (const std::string& encoder : encoder_variants()) {
    for (const char* norm : {"pre", "post"})
      variants.push_back({pairing(encoder, transformer_side(norm, 2, 6)), {encoder, norm}});
    for_recurrent_decoders([&](const std::string& cell, bool feed, const char* attention) {
      for (const char* context : {"transform", "mean", "max"})
        add_recurrent(encoder, cell, context, feed, attention);
    });
  }
  // `context: last` needs an encoder of the decoder's own shape.
  for_recurrent_decoders([&](const std::string& cell, bool feed, const char* attention) {
    for (const char* direction : {"reverse: false", "reverse: true", "bidirectional: true"}) {
      add_recurrent(fmt::format("type: rnn, cell: {}, layers: 2, dim: 6, {}", cell, direction), cell, "last",
                    feed, attention);
    }
  });
  return variants;
}

// Pairwise testing: every two choices that meet in some variant meet in one of those that are returned.
std::vector<Variant> covering_set(const std::vector<Variant>& variants) {
  std::set<std::string> covered;
  const auto uncovered_in = [&](const Variant& variant) {
    std::vector<std::string> pairs;
    for (std::size_t second = 0; second < variant.choices.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        const std::string pair = variant.choices[first] + " with " + variant.choices[second];
        if (!covered.contains(pair)) pairs.push_back(pair);
      }
    }
    return pairs;
  };
  std::vector<Variant> chosen;
  // Those that cover the most come first, so that few are needed.
  for (std::size_t least = 10; least > 0; --least) {
    for (const Variant& variant : variants) {
      const std::vector<std::string> pairs = uncovered_in(variant);
      if (pairs.size() < least) continue;
      covered.insert(pairs.begin(), pairs.end());
      chosen.push_back(variant);
    }
  }
  return chosen;
}

}  // namespace

std::vector<std::string> tested_pairings() {
  std::vector<std::string> pairings = listed_pairings();
  for (const std::string& pretrained : pretrained_pairings()) pairings.push_back(pretrained);
  for (const std::string& mixed : mixer_pairings()) pairings.push_back(mixed);
  for (const Variant& variant :
       environment("TOLK_ALL_PAIRINGS").empty() ? covering_set(all_variants()) : all_variants())
    pairings.push_back(variant.yaml);
  return pairings;
}

ModelPlan plan_of(const std::string& pairing) {
  return read_model_plan(Section::parse(pairing, "pairing"), architectures(), true);
}

}  // namespace tolk
