#include "kernels/elementwise.h"
#include "ops/context.h"
#include "tolk/operators.h"

namespace tolk {

Tensor dropout(Context& ctx, Tensor x, float rate) {
  return ctx.training() && rate > 0 ? add_dropout(ctx, {}, x, rate) : x;
}

Tensor add_dropout(Context& ctx, Tensor residual, Tensor x, float rate) {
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
