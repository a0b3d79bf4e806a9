// A stack of recurrent layers that reads the source forwards, backwards (Sutskever et al. 2014) or both
// ways (Bahdanau et al. 2015).
#include <fmt/core.h>

#include "models/rnn/rnn.h"
#include "models/rnn/stack.h"
#include "ops/trace.h"
#include "tensor/time_major.h"
#include "tolk/operators.h"

namespace tolk {
namespace {

using Direction = TimeMajor::Direction;

// Two directions have half the width each, so that together they are as wide as one.
class RecurrentEncoder : public Encoder {
 public:
  RecurrentEncoder(const Builder& builder, const StackShape& shape, const std::vector<Direction>& directions,
                   const Weight& embedding)
      : shape_(shape), directions_(directions), embedding_(embedding), layers_(shape.layers) {
    const int dim = shape.dim / static_cast<int>(directions.size());
    for (int i = 0; i < shape.layers; ++i) {
      for (const Direction direction : directions) {
        const char* name = direction == Direction::forward ? "forward" : "backward";
        layers_[i].push_back(recurrent_layer(builder / "layer" / i / name, *shape.cell, shape.dim, dim));
      }
    }
  }

  Encoded encode(Context& ctx, const Tokens& source) const override {
    std::vector<TimeMajor> orders;
    orders.reserve(directions_.size());
    for (const Direction direction : directions_) orders.emplace_back(source.sentences, direction);

    LayerOutput top{.outputs = embed(ctx, embedding_, source.ids)};
    trace_stage(ctx, "word", top.outputs);
    std::vector<Tensor> last_states;
    for (const std::vector<RecurrentWeights>& layer : layers_) {
      const Tensor x = dropout(ctx, top.outputs, shape_.dropout);
      const auto run_direction = [&](int index) {
        trace_direction(ctx, directions_[index] == Direction::backward);
        return run_layer(ctx, x, layer[index], orders[index]);
      };
      trace_layer(ctx, static_cast<int>(last_states.size()));
      top = run_direction(0);
      if (layer.size() == 2) top = join(ctx, top, run_direction(1));
      trace_layer_output(ctx, top.outputs);
      last_states.push_back(top.last_state);
    }
    return {top.outputs, source.sentences, top.last_output, concat(ctx, last_states)};
  }

 private:
  struct LayerOutput {
    Tensor outputs, last_output, last_state;
  };

  static LayerOutput run_layer(Context& ctx, Tensor x, const RecurrentWeights& weights,
                               const TimeMajor& order) {
    const Tensor zero_state = ctx.zeros(order.steps.length(0), weights.cell.state_width(weights.dim));
    Recurrence recurrence(ctx, weights, x.rows, zero_state);
    const Tensor h = recurrence.run(ctx, gather(ctx, x, order.tokens), order.steps);
    return {gather(ctx, h, order.rows), gather(ctx, h, order.last_rows),
            gather(ctx, recurrence.states(), order.last_rows)};
  }

  // The joint state is laid out like that of one layer of the full width.
  LayerOutput join(Context& ctx, const LayerOutput& a, const LayerOutput& b) const {
    std::vector<Tensor> state = {a.last_state, b.last_state};
    if (shape_.cell->state == Cell::State::h_and_c) {
      const auto [a_h, a_c] = split<2>(a.last_state);
      const auto [b_h, b_c] = split<2>(b.last_state);
      state = {a_h, b_h, a_c, b_c};
    }
    return {concat(ctx, {a.outputs, b.outputs}), concat(ctx, {a.last_output, b.last_output}),
            concat(ctx, state)};
  }

  StackShape shape_;
  std::vector<Direction> directions_;
  const Weight& embedding_;
  std::vector<std::vector<RecurrentWeights>> layers_;  // by layer, then direction
};

}  // namespace

EncoderPlan read_rnn_encoder(Section& keys, float dropout) {
  const StackShape shape = read_stack_shape(keys, dropout);
  const bool bidirectional = keys.flag("bidirectional", false);
  const bool reverse = keys.flag("reverse", false);
  if (bidirectional && shape.dim % 2 != 0) {
    keys.refuse("dim", fmt::format("{} is {}, but with {} each direction takes half of it. Make it even",
                                   keys.name("dim"), shape.dim, keys.name("bidirectional")));
  }

  std::vector directions = {reverse ? Direction::backward : Direction::forward};
  if (bidirectional) directions.push_back(reverse ? Direction::forward : Direction::backward);
  return {.dim = shape.dim,
          .last_state = shape.describe(),
          .build = [=](const Builder& builder, const Weight& embedding) {
            return std::make_unique<RecurrentEncoder>(builder, shape, directions, embedding);
          }};
}

}  // namespace tolk
