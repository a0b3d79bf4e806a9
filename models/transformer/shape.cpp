#include "models/transformer/shape.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "models/transformer/mixers/mixers.h"

namespace tolk {
namespace {

// One name for all layers, or a list with one for each.
std::vector<std::string> read_mixer_names(Section& keys, const std::vector<MixerKind>& kinds) {
  std::vector<std::string_view> known = {"attention"};
  for (const MixerKind& kind : kinds) known.emplace_back(kind.name);
  if (!keys.has_list("mixer")) return {std::string(known[keys.choice("mixer", known, 0)])};

  std::vector<std::string> names = keys.texts("mixer", {});
  const auto is_known = [&](const std::string& name) { return std::ranges::count(known, name) > 0; };
  if (names.empty() || names.size() > layer_range.max || !std::ranges::all_of(names, is_known)) {
    keys.refuse("mixer", fmt::format("{} is [{}], but must name one of these for each layer: {}",
                                     keys.name("mixer"), fmt::join(names, ", "), fmt::join(known, ", ")));
  }
  return names;
}

int read_kv_heads(Section& keys, int heads) {
  if (keys.is_word("kv_heads", "auto", true)) return heads;
  const int kv_heads = keys.integer("kv_heads", heads, {.min = 1});
  if (heads % kv_heads == 0) return kv_heads;
  keys.refuse("kv_heads", fmt::format("{} is {}, which does not divide {} = {}. Choose a divisor, or auto",
                                      keys.name("kv_heads"), kv_heads, keys.name("heads"), heads));
}

void read_positions(Section& keys, TransformerShape& shape, bool causal) {
  shape.positions =
      keys.choice("positions", {"sinusoidal", "relative", "rope", "learned", "none"}, shape.positions);
  if (keys.has("sinusoids"))
    shape.sinusoids = keys.choice("sinusoids", {"paper", "marian", "fairseq"}, shape.sinusoids);
  shape.rotary = shape.positions == Positions::rope;
  if ((shape.rotary || shape.positions == Positions::relative) && !shape.has_attention) {
    keys.refuse("positions",
                fmt::format("these {} act in self-attention, which no layer has. Choose sinusoidal, "
                            "learned or none",
                            keys.name("positions")));
  }
  if (shape.rotary && shape.head_dim % 2 != 0) {
    keys.refuse("positions",
                fmt::format("{} is rope, which turns pairs of values, but a head has {}. Make {} even",
                            keys.name("positions"), shape.head_dim, keys.name("head_dim")));
  }
  if (shape.positions == Positions::learned || keys.has("max_positions"))
    shape.max_positions = keys.integer("max_positions", shape.max_positions, {8, 100'000});
  if (shape.positions != Positions::relative) return;
  DistanceBuckets& buckets = shape.buckets;
  buckets.both_sides = !causal;
  buckets.count = keys.integer("position_buckets", buckets.count, {4, 128});
  buckets.max_distance =
      keys.integer("position_distance", buckets.max_distance, {.min = buckets.count / 2.0 + 1});
}

}  // namespace

TransformerShape read_transformer_shape(Section& keys, float dropout, bool causal) {
  const std::vector<MixerKind> kinds = mixer_kinds();
  std::vector<std::string> names = read_mixer_names(keys, kinds);
  const bool listed = keys.has_list("mixer");
  TransformerShape shape{read_block_shape(
      keys, dropout, {.layers = listed ? static_cast<int>(names.size()) : BlockDefaults().layers})};
  if (listed && std::ssize(names) != shape.layers) {
    keys.refuse("mixer", fmt::format("{} lists {} layers, but {} is {}. Set that to {}", keys.name("mixer"),
                                     names.size(), keys.name("layers"), shape.layers, names.size()));
  }
  names.resize(shape.layers, std::string(names.front()));
  shape.has_attention = std::ranges::count(names, "attention") > 0;

  shape.kv_heads = read_kv_heads(keys, shape.heads);
  shape.attention_dropout = static_cast<float>(keys.number("attention_dropout", 0, {0, 0.9}));
  shape.norm = keys.choice("norm", {"pre", "post"}, shape.norm);
  shape.norm_type = keys.choice("norm_type", {"layer", "rms"}, shape.norm_type);
  shape.gated = keys.flag("gated", shape.gated);
  shape.biases = keys.flag("biases", shape.biases);
  shape.scale_attention = keys.flag("scale_attention", shape.scale_attention);
  shape.scale_embedding = keys.flag("scale_embedding", shape.scale_embedding);
  read_positions(keys, shape, causal);

  // Like `heads` and `max_positions`, it may stay while --set or --vary tries another choice.
  if (keys.has("kernel")) keys.integer("kernel", 0);
  std::map<std::string, MixerPlan> plans = {{"attention", self_attention(shape)}};
  for (const std::string& name : names) {
    if (!plans.contains(name))
      plans[name] = std::ranges::find(kinds, name, &MixerKind::name)
                        ->read(keys, {shape.dim, causal, shape.output_gain()});
    shape.mixers.push_back(plans[name]);
  }
  return shape;
}

Architecture transformer_architecture() {
  return {"transformer", read_transformer_encoder, read_transformer_decoder};
}

}  // namespace tolk
