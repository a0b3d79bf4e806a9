#pragma once

#include "ops/context.h"
#include "ops/product.h"

namespace tolk {

// The backward pass of apply_affine(), for operators that are fused with it.
void add_input_gradient(Affine affine, Matrix dx, Matrix dy);
void add_weight_gradients(Context& ctx, Affine affine, Matrix dy, Matrix x);

// linear() for rows that arrive a step at a time. A step has too few rows to make good use of the cache, so
// the inputs are kept and the gradient of W is one product over all steps.
class StepwiseLinear {
 public:
  // `rows` counts all steps together, and all of them must be given.
  StepwiseLinear(Context& ctx, Affine affine, int rows)
      : StepwiseLinear(ctx, affine, ctx.alloc(rows, affine.out()), false) {}

  // Adds each step's result onto its rows of `sums`, in place.
  StepwiseLinear(Context& ctx, Affine affine, Tensor sums) : StepwiseLinear(ctx, affine, sums, true) {}

  // The next x.rows rows. The activation is none, relu or tanh.
  Tensor operator()(Context& ctx, Tensor x, Activation activation = Activation::none);

  // The rows of all steps.
  Tensor outputs() const { return outputs_; }

 private:
  StepwiseLinear(Context& ctx, Affine affine, Tensor outputs, bool add);

  Affine affine_;
  Matrix inputs_;
  Tensor outputs_;
  bool add_;
  int done_ = 0;
};

}  // namespace tolk
