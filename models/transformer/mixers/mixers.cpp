#include "models/transformer/mixers/mixers.h"

#include <algorithm>
#include <mutex>

#include "base/error.h"

namespace tolk {
namespace {

std::mutex mixers_mutex;

std::vector<MixerKind>& known_mixers() {
  static std::vector<MixerKind> kinds = {cell_mixer("lstm"), cell_mixer("gru"), cell_mixer("sru"),
                                         ssru_mixer(),       mingru_mixer(),    conv_mixer()};
  return kinds;
}

}  // namespace

std::vector<MixerKind> mixer_kinds() {
  const std::scoped_lock lock(mixers_mutex);
  return known_mixers();
}

void register_mixer(MixerKind kind) {
  const std::scoped_lock lock(mixers_mutex);
  if (kind.name == "attention" || std::ranges::count(known_mixers(), kind.name, &MixerKind::name) > 0)
    throw Error("there is a mixer named \"{}\" already. Choose another name", kind.name);
  known_mixers().push_back(std::move(kind));
}

void check_directions(Section& keys, const MixerShape& shape) {
  if (shape.causal || shape.dim % 2 == 0) return;
  keys.refuse("dim", fmt::format("{} is {}, but this mixer gives each direction half of it. Make it even",
                                 keys.name("dim"), shape.dim));
}

Tensor scan(Context& ctx, Tensor gates, Tensor values, ScanOptions::Gate gate, const Sequence& sequence,
            bool causal) {
  const Sentences& sentences = sequence.sentences;
  if (causal) return gated_scan(ctx, gates, values, sentences, {.gate = gate, .initial = sequence.state});
  const auto [forward_gates, backward_gates] = split<2>(gates);
  const auto [forward_values, backward_values] = split<2>(values);
  return concat(
      ctx, {gated_scan(ctx, forward_gates, forward_values, sentences, {.gate = gate}),
            gated_scan(ctx, backward_gates, backward_values, sentences, {.gate = gate, .backwards = true})});
}

}  // namespace tolk
