#include "ops/linear.h"

#include "kernels/elementwise.h"
#include "kernels/matmul.h"

namespace tolk {

void apply_affine(Affine affine, Matrix y, Matrix x, kernel::Finish finish) {
  if (affine.bias) finish.bias = affine.bias->values.data;
  kernel::matmul(y, x, affine.weight->forward, finish);
}

void add_input_gradient(Affine affine, Matrix dx, Matrix dy) {
  kernel::matmul(dx, dy, affine.weight->backward, {.add = true});
}

void add_weight_gradients(Context& ctx, Affine affine, Matrix dy, Matrix x) {
  kernel::add_transposed_matmul(ctx.grad(*affine.weight), dy, x);
  if (affine.bias) kernel::add_column_sums(ctx.grad(*affine.bias).data, dy);
}

namespace {

// All of a linear layer but the gradient of its weights. Going back, it leaves grad(y) as the gradient of
// x Wᵀ + b, which is what that one needs.
void activate_affine(Context& ctx, Tensor y, Tensor x, Affine affine, Activation activation,
                     bool add = false) {
  apply_affine(affine, y, x, {.add = add, .relu = activation == Activation::relu});
  if (activation == Activation::tanh) kernel::tanh_in_place(y);

  ctx.on_backward([=](Context& ctx) {
    const Matrix dy = ctx.grad(y);
    if (activation == Activation::relu) kernel::relu_backward(dy, y);
    if (activation == Activation::tanh) kernel::tanh_backward(dy, y);
    add_input_gradient(affine, ctx.grad(x), dy);
  });
}

}  // namespace

Tensor linear(Context& ctx, Tensor x, Affine affine, Activation activation) {
  const Tensor y = ctx.alloc(x.rows, affine.out());
  ctx.on_backward([=](Context& ctx) { add_weight_gradients(ctx, affine, ctx.grad(y), x); });
  activate_affine(ctx, y, x, affine, activation);
  return y;
}

StepwiseLinear::StepwiseLinear(Context& ctx, Affine affine, Tensor outputs, bool add)
    : affine_(affine), outputs_(outputs), add_(add) {
  if (ctx.training()) inputs_ = ctx.scratch(outputs.rows, affine.in());
  ctx.on_backward([affine, x = inputs_, y = outputs_](Context& ctx) {
    add_weight_gradients(ctx, affine, ctx.grad(y), x);
  });
}

Tensor StepwiseLinear::operator()(Context& ctx, Tensor x, Activation activation) {
  const Tensor y = outputs_.slice_rows(done_, x.rows);
  if (ctx.training()) kernel::copy(inputs_.slice_rows(done_, x.rows), x);
  done_ += x.rows;
  activate_affine(ctx, y, x, affine_, activation, add_);
  return y;
}

}  // namespace tolk
