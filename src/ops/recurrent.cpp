#include "ops/recurrent.h"

namespace tolk {
namespace {

int history_width(const RecurrentWeights& weights) {
  return weights.cell == Cell::lstm || weights.cell == Cell::sru ? 2 * weights.dim : weights.dim;
}

}  // namespace

Recurrence::Recurrence(Context& ctx, const RecurrentWeights& weights, int rows, Tensor initial)
    : weights_(weights),
      history_(ctx.alloc(rows, history_width(weights))),
      input_(ctx, weights.input, rows),
      state_(initial) {
  // Only the GRU needs W x and U h apart.
  if (weights.cell == Cell::gru) {
    recurrent_.emplace(ctx, weights.recurrent, rows);
  } else if (weights.cell != Cell::sru) {
    recurrent_.emplace(ctx, weights.recurrent, input_.outputs());
  }
}

Tensor Recurrence::run(Context& ctx, Tensor x, const Sentences& steps) {
  const Tensor gates = input_(ctx, x);
  for (int t = 0; t < steps.count(); ++t) {
    advance(ctx, x.slice_rows(steps.begin(t), steps.length(t)),
            gates.slice_rows(steps.begin(t), steps.length(t)));
  }
  return outputs();
}

Tensor Recurrence::step(Context& ctx, Tensor x) { return advance(ctx, x, input_(ctx, x)); }

Tensor Recurrence::states() const { return history_.slice_cols(history_.cols - state_.cols, state_.cols); }

Tensor Recurrence::advance(Context& ctx, Tensor x, Tensor gates) {
  const RecurrentWeights& w = weights_;
  const Tensor previous = state_.slice_rows(0, x.rows);
  const Tensor next = history_.slice_rows(done_, x.rows);
  const Tensor from_state = recurrent_ ? (*recurrent_)(ctx, previous.slice_cols(0, w.dim)) : Tensor{};
  const bool sru = w.cell == Cell::sru;
  Tensor highway;
  if (sru) highway = x.cols == w.dim ? x : gates.slice_cols(3 * w.dim, w.dim);

  const kernel::CellArrays values{gates,
                                  from_state,
                                  previous,
                                  next,
                                  highway,
                                  sru ? w.peepholes->values.data : nullptr,
                                  sru ? w.biases->values.data : nullptr};
  kernel::cell_step(w.cell, values);

  ctx.on_backward([=, &w](Context& ctx) {
    kernel::cell_step_backward(
        w.cell, values,
        {ctx.grad(gates), ctx.grad(from_state), ctx.grad(previous), ctx.grad(next), ctx.grad(highway),
         sru ? ctx.grad(*w.peepholes).data : nullptr, sru ? ctx.grad(*w.biases).data : nullptr});
  });

  state_ = states().slice_rows(done_, x.rows);
  done_ += x.rows;
  return next.slice_cols(0, w.dim);
}

}  // namespace tolk
