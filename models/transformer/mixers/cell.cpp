// A recurrent cell in the Transformer's frame, as in RNMT+ (Chen et al. 2018). An encoder has one cell of
// half the width for each direction. src/kernels/cells/ has the cells' equations.
//   h = Cell(x, state′)
//   y = W_o h + b_o
#include "models/rnn/stack.h"
#include "models/transformer/mixers/mixers.h"
#include "ops/trace.h"
#include "tensor/time_major.h"

namespace tolk {
namespace {

class CellMixer : public Mixer {
 public:
  CellMixer(const Builder& builder, const Cell& cell, const MixerShape& shape)
      : forward_(
            recurrent_layer(builder / "forward", cell, shape.dim, shape.causal ? shape.dim : shape.dim / 2)),
        out_(builder.affine("out", shape.dim, shape.dim, shape.output_gain)) {
    if (!shape.causal)
      backward_.emplace(recurrent_layer(builder / "backward", cell, shape.dim, shape.dim / 2));
  }

  Mixed mix(Context& ctx, Tensor x, const Sequence& sequence) const override {
    const Mixed forward = run(ctx, x, sequence, forward_, TimeMajor::Direction::forward);
    if (!backward_) return {linear(ctx, forward.output, out_), forward.states};
    const Mixed backward = run(ctx, x, sequence, *backward_, TimeMajor::Direction::backward);
    return {linear(ctx, concat(ctx, {forward.output, backward.output}), out_)};
  }

 private:
  Mixed run(Context& ctx, Tensor x, const Sequence& sequence, const RecurrentWeights& weights,
            TimeMajor::Direction direction) const {
    const TimeMajor order(sequence.sentences, direction);
    const std::span<const int> longest_first = std::span(order.sentences).first(sequence.sentences.count());
    const Tensor initial = sequence.state.empty()
                               ? ctx.zeros(sequence.sentences.count(), weights.cell.state_width(weights.dim))
                               : gather(ctx, sequence.state, longest_first);
    trace_direction(ctx, direction == TimeMajor::Direction::backward);
    Recurrence recurrence(ctx, weights, x.rows, initial);
    const Tensor h = recurrence.run(ctx, gather(ctx, x, order.tokens), order.steps);
    return {gather(ctx, h, order.rows), backward_ ? Tensor{} : gather(ctx, recurrence.states(), order.rows)};
  }

  RecurrentWeights forward_;
  std::optional<RecurrentWeights> backward_;
  Affine out_;
};

}  // namespace

MixerKind cell_mixer(const std::string& cell) {
  return {cell, [cell](Section& keys, const MixerShape& shape) -> MixerPlan {
            check_directions(keys, shape);
            return [=](const Builder& builder) {
              return std::make_unique<CellMixer>(builder, cell_named(cell), shape);
            };
          }};
}

}  // namespace tolk
