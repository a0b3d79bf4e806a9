// The quasi-recurrent network (Bradbury et al. 2017), as a mixer. It reads forwards on both sides.
//   [z; f; o] = W [x′; x] + b
//   c = σ(f) ⊙ c′ + (1 − σ(f)) ⊙ tanh(z)
//   y = c ⊙ σ(o)
#include "qrnn.h"

namespace {

using namespace tolk;

class Qrnn : public Mixer {
 public:
  Qrnn(const Builder& builder, int dim) : gates_(builder.affine("gates", 2 * dim, 3 * dim)) {}

  // The state is x, and then c.
  Mixed mix(Context& ctx, Tensor x, const Sequence& sequence) const override {
    const auto [last_x, last_c] = sequence.state.empty() ? std::array<Tensor, 2>{} : split<2>(sequence.state);
    const auto [z, f, o] = split<3>(linear(ctx, windows(ctx, x, sequence.sentences, 1, 0, last_x), gates_));
    const Tensor c =
        gated_scan(ctx, f, activate(ctx, z, Activation::tanh), sequence.sentences, {.initial = last_c});
    return {.output = glu(ctx, concat(ctx, {c, o})), .states = concat(ctx, {x, c})};
  }

 private:
  Affine gates_;
};

}  // namespace

MixerKind qrnn_mixer() {
  return {"qrnn", [](Section& /*keys*/, const MixerShape& shape) -> MixerPlan {
            return [shape](const Builder& builder) { return std::make_unique<Qrnn>(builder, shape.dim); };
          }};
}
