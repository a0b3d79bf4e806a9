#include "ops/linear.h"

#include <optional>

#include "kernels/activation.h"
#include "kernels/bf16_matmul.h"
#include "kernels/elementwise.h"
#include "kernels/matmul.h"

namespace tolk {

void add_input_gradient(Affine affine, Matrix dx, Matrix dy) {
  kernel::matmul(dx, dy, affine.weight->backward, {.add = true});
}

void add_weight_gradients(Context& ctx, Affine affine, Matrix dy, Matrix x) {
  if (affine.bias) kernel::add_column_sums(ctx.grad(*affine.bias).data, dy);
  if (affine.weight->frozen()) return;
  const Matrix dw = ctx.grad(*affine.weight);
  if (affine.weight->backward.bf16) return kernel::bf16::add_transposed_matmul(ctx, dw, dy, x);
  kernel::add_transposed_matmul(dw, dy, x);
}

namespace {

// All of a linear layer but the gradient of its weights. Going back, it leaves grad(y) as the gradient of
// x Wᵀ + b, which is what that one needs.
void activate_affine(Context& ctx, Tensor y, Tensor x, Affine affine, Activation activation,
                     bool add = false) {
  apply_affine(ctx, affine, y, x, {.add = add, .relu = activation == Activation::relu});
  if (activation == Activation::tanh) kernel::tanh_in_place(y);

  ctx.on_backward([=](Context& ctx) {
    const Matrix dy = ctx.grad(y);
    if (activation == Activation::relu) kernel::relu_backward(dy, y);
    if (activation == Activation::tanh) kernel::tanh_backward(dy, y);
    add_input_gradient(affine, ctx.grad(x), dy);
  });
}

std::optional<kernel::Gate> gate_of(Activation activation) {
  if (activation == Activation::gelu) return kernel::Gate::normal;
  if (activation == Activation::gelu_tanh) return kernel::Gate::normal_tanh;
  if (activation == Activation::swish) return kernel::Gate::sigmoid;
  return std::nullopt;
}

// Its slope does not follow from its output, so training keeps the input.
Tensor self_gate(Context& ctx, Tensor x, kernel::Gate gate) {
  const Tensor y = ctx.training() ? ctx.alloc(x.rows, x.cols) : x;
  kernel::self_gate(gate, y, x);

  ctx.on_backward([=](Context& ctx) { kernel::self_gate_backward(gate, ctx.grad(x), ctx.grad(y), x); });
  return y;
}

}  // namespace

Tensor linear(Context& ctx, Tensor x, Affine affine, Activation activation) {
  const Tensor y = ctx.alloc(x.rows, affine.out());
  ctx.on_backward([=](Context& ctx) { add_weight_gradients(ctx, affine, ctx.grad(y), x); });
  activate_affine(ctx, y, x, affine, activation);
  const std::optional<kernel::Gate> gate = gate_of(activation);
  return gate ? self_gate(ctx, y, *gate) : y;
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
