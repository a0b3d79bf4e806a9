#pragma once

#include <functional>
#include <string>

#include "support/finite_differences.h"
#include "support/instruction_sets.h"
#include "support/matrices.h"
#include "tolk/builder.h"
#include "tolk/tokens.h"

namespace tolk {

// A test declares its inputs and weights, calls fill(), and then checks values and gradients.
class Operators : public UnderEachInstructionSet {
 protected:
  const Weight& declare(int rows, int cols) {
    return builder.weight(next_name(), rows, cols, {.deviation = 1});
  }
  Affine declare_affine(int in, int out) { return builder.affine(next_name(), in, out, 1, {.deviation = 1}); }

  void fill() {
    parameters.allocate();
    parameters.initialise(Random(1));
    parameters.pack(Parameters::Use::training);
  }

  // For a loss that gives each element of the result a weight of its own.
  testing::AssertionResult has_right_gradients(const std::function<Tensor(Context&)>& op) {
    return gradient_equals_slope(parameters, [&](Context& ctx) {
      const Tensor y = op(ctx);
      const Matrix weights = with_noise(ctx.grad(y), Random(2));
      double loss = 0;
      for (int i = 0; i < y.rows; ++i) {
        for (int j = 0; j < y.cols; ++j) loss += double{weights[i][j]} * y[i][j];
      }
      return loss;
    });
  }

  static Sentences sentences_of(std::initializer_list<int> lengths) {
    Sentences sentences;
    for (const int length : lengths) sentences.add(length);
    return sentences;
  }

  // (x Wᵀ + b)[out], by a plain loop.
  template <class Row>
  static double plain_affine(Affine affine, const Row& x, int out) {
    double sum = affine.bias ? affine.bias->values[0][out] : 0;
    for (int k = 0; k < affine.in(); ++k) sum += double{affine.weight->values[out][k]} * x[k];
    return sum;
  }

  Parameters parameters;
  Builder builder{parameters};
  Context context;

 private:
  std::string next_name() const { return "number " + std::to_string(parameters.weights().size()); }
};

}  // namespace tolk
