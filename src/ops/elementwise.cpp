#include "kernels/elementwise.h"
#include "kernels/gates.h"
#include "ops/checks.h"
#include "ops/context.h"
#include "ops/trace.h"
#include "tolk/operators.h"

namespace tolk {
namespace {

// The kernel keeps its gate in a register, so the trace gets it from the same kernel, as 1 ⊙ σ(b).
void trace_glu(Context& ctx, Matrix a, Matrix b, Matrix y) {
  const Matrix opened = ctx.scratch(b.rows, b.cols);
  kernel::fill(opened, 1);
  kernel::glu(opened, opened, b);
  TracedGates& traced = ctx.trace->gates[ctx.trace->add_gates("glu", false, {})];
  traced.append("a", a);
  traced.append("g", opened);
  traced.append("y", y);
}

}  // namespace

Tensor add(Context& ctx, Tensor a, Tensor b) {
  if (!a.empty()) check_same_shape("add", a, b);
  return add_dropout(ctx, a, b, 0);
}

Tensor multiply(Context& ctx, Tensor a, Tensor b) {
  check_same_shape("multiply", a, b);
  const Tensor y = ctx.zeros(a.rows, a.cols);
  kernel::add_product(y, a, b);

  ctx.on_backward([=](Context& ctx) {
    kernel::add_product(ctx.grad(a), ctx.grad(y), b);
    kernel::add_product(ctx.grad(b), ctx.grad(y), a);
  });
  return y;
}

Tensor multiply(Context& ctx, Tensor x, float factor) {
  const Tensor y = ctx.zeros(x.rows, x.cols);
  kernel::add(y, x, factor);

  ctx.on_backward([=](Context& ctx) { kernel::add(ctx.grad(x), ctx.grad(y), factor); });
  return y;
}

Tensor activate(Context& ctx, Tensor x, Activation activation) {
  if (activation == Activation::none) return x;
  const Tensor y = ctx.alloc(x.rows, x.cols);
  kernel::activate(activation, y, x);

  ctx.on_backward([=](Context& ctx) {
    if (kernel::is_self_gated(activation))
      return kernel::self_gated_backward(activation, ctx.grad(x), ctx.grad(y), x);
    kernel::activation_backward_in_place(activation, ctx.grad(y), y);
    kernel::add(ctx.grad(x), ctx.grad(y));
  });
  return y;
}

Tensor glu(Context& ctx, Tensor x) {
  check_shapes(x.cols % 2 == 0, "glu", "the width must be even", {{"x", x}});
  const std::array<Tensor, 2> halves = split<2>(x);
  const Tensor y = ctx.alloc(x.rows, x.cols / 2);
  kernel::glu(y, halves[0], halves[1]);
  if (ctx.trace) trace_glu(ctx, halves[0], halves[1], y);

  ctx.on_backward([=](Context& ctx) {
    kernel::glu_backward(ctx.grad(halves[0]), ctx.grad(halves[1]), ctx.grad(y), halves[0], halves[1]);
  });
  return y;
}

Tensor dropout(Context& ctx, Tensor x, float rate) {
  return ctx.training() && rate > 0 ? add_dropout(ctx, {}, x, rate) : x;
}

Tensor add_dropout(Context& ctx, Tensor residual, Tensor x, float rate) {
  if (!residual.empty()) check_same_shape("add_dropout", residual, x);
  const Tensor y = ctx.alloc(x.rows, x.cols);
  const kernel::Dropout mask =
      ctx.training() ? kernel::Dropout{rate, ctx.random().bits(0)} : kernel::Dropout{};
  kernel::add_dropout(y, residual, x, mask);

  ctx.on_backward([=](Context& ctx) {
    kernel::add(ctx.grad(residual), ctx.grad(y));
    kernel::add_dropout(ctx.grad(x), ctx.grad(x), ctx.grad(y), mask);
  });
  return y;
}

}  // namespace tolk
