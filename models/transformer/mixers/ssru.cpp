// The simpler simple recurrent unit of Marian's fast decoders (Kim et al. 2019).
//   f = σ(W_f x + b_f)
//   c = f ⊙ c′ + (1 − f) ⊙ W x
//   y = ReLU(c)
#include "models/transformer/mixers/mixers.h"

namespace tolk {
namespace {

class Ssru : public Mixer {
 public:
  Ssru(const Builder& builder, const MixerShape& shape)
      : forget_(builder.affine("forget", shape.dim, shape.dim)),
        value_(builder.without_bias("value", shape.dim, shape.dim)),
        causal_(shape.causal) {}

  Mixed mix(Context& ctx, Tensor x, const Sequence& sequence) const override {
    const Tensor f = linear(ctx, x, forget_);
    const Tensor c = scan(ctx, f, linear(ctx, x, value_), ScanOptions::Gate::forget, sequence, causal_);
    return {.output = activate(ctx, c, Activation::relu), .states = c};
  }

 private:
  Affine forget_, value_;
  bool causal_;
};

}  // namespace

MixerKind ssru_mixer() {
  return {"ssru", [](Section& keys, const MixerShape& shape) -> MixerPlan {
            check_directions(keys, shape);
            return [shape](const Builder& builder) { return std::make_unique<Ssru>(builder, shape); };
          }};
}

}  // namespace tolk
