// The minGRU of "Were RNNs All We Needed?" (Feng et al. 2024): a GRU whose gate does not read the state.
//   z = σ(W_z x + b_z)
//   h̃ = W_h x + b_h
//   h = (1 − z) ⊙ h′ + z ⊙ h̃
//   y = W_o h + b_o
#include "models/transformer/mixers/mixers.h"

namespace tolk {
namespace {

class MinGru : public Mixer {
 public:
  MinGru(const Builder& builder, const MixerShape& shape)
      : input_(builder.affine("input", shape.dim, 2 * shape.dim)),
        out_(builder.affine("out", shape.dim, shape.dim, shape.output_gain)),
        causal_(shape.causal) {}

  Mixed mix(Context& ctx, Tensor x, const Sequence& sequence) const override {
    const auto [z, candidate] = split<2>(linear(ctx, x, input_));
    const Tensor h = scan(ctx, z, candidate, ScanOptions::Gate::update, sequence, causal_);
    return {.output = linear(ctx, h, out_), .states = h};
  }

 private:
  Affine input_, out_;
  bool causal_;
};

}  // namespace

MixerKind mingru_mixer() {
  return {"mingru", [](Section& keys, const MixerShape& shape) -> MixerPlan {
            check_directions(keys, shape);
            return [shape](const Builder& builder) { return std::make_unique<MinGru>(builder, shape); };
          }};
}

}  // namespace tolk
