// The gated convolution of "Convolutional Sequence to Sequence Learning" (Gehring et al. 2017). Its window of
// k tokens ends at the token itself in a decoder, and is centred on it in an encoder.
//   [a; b] = W [x₁; …; x_k] + c
//   y = a ⊙ σ(b)
#include "models/transformer/mixers/mixers.h"

namespace tolk {
namespace {

class GatedConvolution : public Mixer {
 public:
  GatedConvolution(const Builder& builder, const MixerShape& shape, int kernel)
      : convolution_(builder.affine("conv", kernel * shape.dim, 2 * shape.dim, 2 * shape.output_gain)),
        after_(shape.causal ? 0 : (kernel - 1) / 2),
        before_(kernel - 1 - after_) {}

  // The state is the window without its oldest token.
  Mixed mix(Context& ctx, Tensor x, const Sequence& sequence) const override {
    const Tensor window = windows(ctx, x, sequence.sentences, before_, after_, sequence.state);
    return {.output = glu(ctx, linear(ctx, window, convolution_)),
            .states = window.slice_cols(x.cols, window.cols - x.cols)};
  }

 private:
  Affine convolution_;
  int after_;
  int before_;
};

}  // namespace

MixerKind conv_mixer() {
  return {"conv", [](Section& keys, const MixerShape& shape) -> MixerPlan {
            const int kernel = keys.integer("kernel", 3, {2, 63});
            return [=](const Builder& builder) {
              return std::make_unique<GatedConvolution>(builder, shape, kernel);
            };
          }};
}

}  // namespace tolk
