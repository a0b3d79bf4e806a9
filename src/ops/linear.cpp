#include "ops/linear.h"

#include "base/jobs.h"
#include "kernels/elementwise.h"
#include "ops/checks.h"

namespace tolk {

int Affine::in() const { return weight->cols(); }

int Affine::out() const { return weight->rows(); }

void apply_affine(Arena& arena, Affine affine, Matrix y, Matrix x, Epilogue epilogue) {
  if (affine.bias) epilogue.bias = affine.bias->values.data;
  affine.weight->forward->multiply(arena, y, x, epilogue);
}

void add_input_gradient(Arena& arena, Affine affine, Matrix dx, Matrix dy) {
  affine.weight->backward->multiply(arena, dx, dy, {.add = true});
}

// oneDNN's order of summing depends on the shape, so the bands follow from the recording's threads, and not
// from those that happen to be idle.
void add_weight_gradients(Context& ctx, Affine affine, Matrix dy, Matrix x) {
  if (affine.bias) kernel::add_column_sums(ctx.grad(*affine.bias).data, dy);
  const Weight& weight = *affine.weight;
  if (weight.frozen()) return;
  constexpr int least_rows = 64;
  const Matrix dw = ctx.grad(weight);
  const int bands = std::clamp(dw.rows / least_rows, 1, ctx.threads());
  const auto add_band = [&](int band) {
    const auto [first, count] = Share(dw.rows, cache_line_floats, band, bands);
    weight.backward->add_weight_gradient(dw.slice_rows(first, count), dy.slice_cols(first, count), x);
  };
  share_parts(bands, std::cref(add_band));
}

namespace {

// A linear layer, except for the gradient of its weights and a self-gated activation. Its backward pass
// leaves grad(y) as the gradient of x Wᵀ + b, which is what add_weight_gradients() then needs.
void activate_affine(Context& ctx, Tensor y, Tensor x, Affine affine, Activation f, bool add = false) {
  apply_affine(ctx, affine, y, x, {.add = add, .relu = f == Activation::relu});
  if (f == Activation::tanh) kernel::activate(f, y, y);

  ctx.on_backward([=](Context& ctx) {
    const Matrix dy = ctx.grad(y);
    if (f == Activation::relu || f == Activation::tanh) kernel::activation_backward_in_place(f, dy, y);
    add_input_gradient(ctx, affine, ctx.grad(x), dy);
  });
}

}  // namespace

Tensor linear(Context& ctx, Tensor x, Affine affine, Activation activation) {
  check_affine("linear", x, affine);
  const Tensor y = ctx.alloc(x.rows, affine.out());
  ctx.on_backward([=](Context& ctx) { add_weight_gradients(ctx, affine, ctx.grad(y), x); });
  activate_affine(ctx, y, x, affine, activation);
  if (!kernel::is_self_gated(activation)) return y;

  // The slope of such an activation does not follow from its output, so training keeps the input.
  const Tensor z = ctx.training() ? ctx.alloc(y.rows, y.cols) : y;
  kernel::activate(activation, z, y);
  ctx.on_backward(
      [=](Context& ctx) { kernel::self_gated_backward(activation, ctx.grad(y), ctx.grad(z), y); });
  return z;
}

Tensor StepwiseLinear::operator()(Context& ctx, Tensor x, Activation activation) {
  check_affine("StepwiseLinear", x, affine_);
  const Tensor y = outputs_.slice_rows(done_, x.rows);
  if (ctx.training()) {
    const bool all_at_once = x.rows == outputs_.rows;  // then x needs no copy
    if (done_ == 0) {
      inputs_ = all_at_once ? Matrix(x) : ctx.scratch(outputs_.rows, x.cols);
      ctx.on_backward(
          [*this](Context& ctx) { add_weight_gradients(ctx, affine_, ctx.grad(outputs_), inputs_); });
    }
    if (!all_at_once) kernel::copy(inputs_.slice_rows(done_, x.rows), x);
  }
  done_ += x.rows;
  activate_affine(ctx, y, x, affine_, activation, add_);
  return y;
}

}  // namespace tolk
