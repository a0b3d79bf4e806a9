#include "ops/norm.h"

#include "kernels/norm.h"

namespace tolk {

Tensor layer_norm(Context& ctx, Tensor x, Norm norm) {
  const Tensor y = ctx.alloc(x.rows, x.cols);
  const Matrix moments = ctx.scratch(x.rows, 2);
  const kernel::NormArrays values{x, y, norm.gain->values.data, norm.bias ? norm.bias->values.data : nullptr};
  kernel::layer_norm(values, moments, norm.epsilon);

  ctx.on_backward([=](Context& ctx) {
    float* d_bias = norm.bias ? ctx.grad(*norm.bias).data : nullptr;
    kernel::layer_norm_backward(values, moments,
                                {ctx.grad(x), ctx.grad(y), ctx.grad(*norm.gain).data, d_bias});
  });
  return y;
}

}  // namespace tolk
