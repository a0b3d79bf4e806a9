#include "kernels/elementwise.h"
#include "ops/context.h"
#include "tolk/operators.h"

namespace tolk {

Tensor add(Context& ctx, Tensor a, Tensor b) { return add_dropout(ctx, a, b, 0); }

Tensor multiply(Context& ctx, Tensor a, Tensor b) {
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

}  // namespace tolk
