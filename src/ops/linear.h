#pragma once

#include "kernels/products/weight_form.h"
#include "ops/context.h"

namespace tolk {

// y = x Wᵀ + b and its backward pass, without the tape, for operators that are fused with the product.
void apply_affine(Arena& arena, Affine affine, Matrix y, Matrix x, Epilogue epilogue = {});
void add_input_gradient(Arena& arena, Affine affine, Matrix dx, Matrix dy);
void add_weight_gradients(Context& ctx, Affine affine, Matrix dy, Matrix x);

// linear() for rows that arrive a step at a time. A step has too few rows to make good use of the cache, so
// the inputs are kept and the gradient of W is one product over all steps.
class StepwiseLinear {
 public:
  // `rows` counts all steps together, and all of them must be given.
  StepwiseLinear(Context& ctx, Affine affine, int rows)
      : affine_(affine), outputs_(ctx.alloc(rows, affine.out())) {}

  // Adds each step's result onto its rows of `sums`, in place.
  StepwiseLinear(Affine affine, Tensor sums) : affine_(affine), outputs_(sums), add_(true) {}

  // The next x.rows rows. The activation is none, relu or tanh.
  Tensor operator()(Context& ctx, Tensor x, Activation activation = Activation::none);

  // The rows of all steps.
  Tensor outputs() const { return outputs_; }

 private:
  Affine affine_;
  Matrix inputs_;
  Tensor outputs_;
  bool add_ = false;
  int done_ = 0;
};

}  // namespace tolk
