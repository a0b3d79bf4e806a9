// The operators that go along each sentence: the gated scan, and a convolution's windows.
#include "kernels/elementwise.h"
#include "kernels/gates.h"
#include "ops/checks.h"
#include "ops/context.h"
#include "ops/trace.h"
#include "tolk/operators.h"

namespace tolk {
namespace {

// The backward pass outlives a caller's Sentences, so it gets a copy of where they lie.
struct RowRange {
  int first;
  int count;
};

std::span<const RowRange> ranges_of(Context& ctx, const Sentences& sentences) {
  const std::span<RowRange> ranges = ctx.array<RowRange>(sentences.count());
  for (int s = 0; s < sentences.count(); ++s) ranges[s] = {sentences.begin(s), sentences.length(s)};
  return ranges;
}

void check_carried(const char* op, Matrix carried, const Sentences& sentences, int cols) {
  check_shapes(carried.empty() || (carried.rows == sentences.count() && carried.cols == cols), op,
               "what comes before the sentences needs a whole row for each", {{"that", carried}});
}

// The scan keeps its gate in a register, so the trace gets it from the same sigmoid, as 1 ⊙ σ(gate).
void trace_scan(Context& ctx, Matrix gates, Matrix values, Matrix states, const ScanOptions& options) {
  const bool forgets = options.gate == ScanOptions::Gate::forget;
  const Matrix opened = ctx.scratch(gates.rows, gates.cols);
  kernel::fill(opened, 1);
  kernel::glu(opened, opened, gates);
  const Matrix initial = options.initial.empty() ? ctx.zeros(1, states.cols) : options.initial;
  Trace& trace = *ctx.trace;
  TracedGates& traced =
      trace.gates[trace.add_gates(forgets ? "forget_scan" : "update_scan", options.backwards, initial)];
  for (int step = 0; step < states.rows; ++step) {
    const int row = options.backwards ? states.rows - 1 - step : step;
    traced.append("u", values.slice_rows(row, 1));
    traced.append(forgets ? "f" : "z", opened.slice_rows(row, 1));
    traced.append("c", states.slice_rows(row, 1));
  }
}

}  // namespace

Tensor gated_scan(Context& ctx, Tensor gates, Tensor values, const Sentences& sentences,
                  const ScanOptions& options) {
  check_same_shape("gated_scan", gates, values);
  check_count("gated_scan", "rows, one for each token", values.rows, sentences.rows());
  check_carried("gated_scan", options.initial, sentences, values.cols);
  const Tensor states = ctx.alloc(values.rows, values.cols);
  const float sign = options.gate == ScanOptions::Gate::forget ? 1 : -1;
  const std::span<const RowRange> ranges = ranges_of(ctx, sentences);
  const auto sentence = [=](int s, Matrix gates, Matrix values, Matrix states, Matrix initial) {
    const auto in_order = [&](Matrix x) {
      x = x.slice_rows(ranges[s].first, ranges[s].count);
      return options.backwards && x.rows > 0 ? Matrix{x[x.rows - 1], x.rows, x.cols, -x.stride} : x;
    };
    return kernel::ScanArrays{in_order(gates), in_order(values), in_order(states),
                              initial.empty() ? nullptr : initial[s]};
  };
  for (int s = 0; s < sentences.count(); ++s)
    kernel::gated_scan(sentence(s, gates, values, states, options.initial), sign);
  if (ctx.trace) trace_scan(ctx, gates, values, states, options);

  ctx.on_backward([=](Context& ctx) {
    for (int s = 0; s < std::ssize(ranges); ++s) {
      kernel::gated_scan_backward(
          sentence(s, gates, values, states, options.initial), sign,
          sentence(s, ctx.grad(gates), ctx.grad(values), ctx.grad(states), ctx.grad(options.initial)));
    }
  });
  return states;
}

Tensor windows(Context& ctx, Tensor x, const Sentences& sentences, int before, int after, Tensor past) {
  check_count("windows", "rows, one for each token", x.rows, sentences.rows());
  check_shapes(before >= 0 && after >= 0, "windows", "before and after must not be negative", {{"x", x}});
  check_carried("windows", past, sentences, before * x.cols);
  const Tensor y = ctx.alloc(x.rows, (before + 1 + after) * x.cols);
  // Calls use(rows of one place in the windows, the rows that they show). Those are empty for zeros.
  const auto for_runs = [=, ranges = ranges_of(ctx, sentences)](Matrix y, Matrix x, Matrix past, auto use) {
    for (int s = 0; s < std::ssize(ranges); ++s) {
      const auto [first, count] = ranges[s];
      for (int shift = -before; shift <= after; ++shift) {
        const Matrix place = y.slice_rows(first, count).slice_cols((shift + before) * x.cols, x.cols);
        const int ahead = std::clamp(-shift, 0, count);  // rows that show what lies before the sentence
        const int behind = std::clamp(shift, 0, count);
        const int inside = count - ahead - behind;
        if (inside > 0) use(place.slice_rows(ahead, inside), x.slice_rows(first + ahead + shift, inside));
        use(place.slice_rows(ahead + inside, behind), Matrix{});
        use(place.slice_rows(0, ahead),
            past.empty() || ahead == 0 ? Matrix{}
                                       : Matrix::dense(past[s] + (shift + before) * x.cols, ahead, x.cols));
      }
    }
  };
  for_runs(y, x, past,
           [](Matrix to, Matrix from) { from.empty() ? kernel::fill(to, 0) : kernel::copy(to, from); });

  ctx.on_backward([=](Context& ctx) {
    for_runs(ctx.grad(y), ctx.grad(x), ctx.grad(past), [](Matrix dy, Matrix dx) { kernel::add(dx, dy); });
  });
  return y;
}

}  // namespace tolk
