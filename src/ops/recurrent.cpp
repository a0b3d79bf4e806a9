#include "ops/recurrent.h"

#include "ops/checks.h"
#include "ops/trace.h"

namespace tolk {
namespace {

void trace_step(TracedGates& traced, const RecurrentWeights& weights, const CellArrays& values) {
  const Cell& cell = weights.cell;
  const int dim = weights.dim;
  if (cell.highway) traced.append("x", values.highway);
  for (int gate = 0; gate < std::ssize(cell.gate_letters); ++gate)
    traced.append(cell.gate_letters.substr(gate, 1), values.gates.slice_cols(gate * dim, dim));
  if (cell.state != Cell::State::h) traced.append("c", values.next.slice_cols(dim, dim));
  traced.append("h", values.next.slice_cols(0, dim));
}

}  // namespace

Recurrence::Recurrence(Context& ctx, const RecurrentWeights& weights, int rows, Tensor initial)
    : weights_(weights),
      history_(ctx.alloc(rows, weights.cell.state == Cell::State::h ? weights.dim : 2 * weights.dim)),
      input_(ctx, weights.input, rows),
      state_(initial) {
  check_shapes(initial.cols == weights.cell.state_width(weights.dim), "Recurrence",
               "the initial state must be as wide as the cell's", {{"the state", initial}});
  if (weights.cell.recurrent == Cell::Recurrent::separate) recurrent_.emplace(ctx, weights.recurrent, rows);
  if (weights.cell.recurrent == Cell::Recurrent::added)
    recurrent_.emplace(weights.recurrent, input_.outputs());
  if (ctx.trace) traced_ = ctx.trace->add_gates(weights.cell.name, ctx.trace->backwards, initial);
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
  Tensor highway;
  if (w.cell.highway) highway = x.cols == w.dim ? x : gates.slice_cols(w.cell.gates * w.dim, w.dim);

  CellArrays values{gates, from_state, previous, next, highway};
  for (int i = 0; i < std::ssize(w.vectors) && w.vectors[i]; ++i)
    values.vectors[i] = w.vectors[i]->values.data;
  for (int row = 0; row < x.rows; ++row) w.cell.forward(values, row);
  if (ctx.trace) trace_step(ctx.trace->gates[traced_], w, values);

  ctx.on_backward([=, &w](Context& ctx) {
    CellArrays d{ctx.grad(gates), ctx.grad(from_state), ctx.grad(previous), ctx.grad(next),
                 ctx.grad(highway)};
    for (int i = 0; i < std::ssize(w.vectors) && w.vectors[i]; ++i)
      d.vectors[i] = ctx.grad(*w.vectors[i]).data;
    for (int row = 0; row < next.rows; ++row) w.cell.backward(values, d, row);
  });

  state_ = states().slice_rows(done_, x.rows);
  done_ += x.rows;
  return next.slice_cols(0, w.dim);
}

}  // namespace tolk
