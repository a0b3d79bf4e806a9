#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "kernels/elementwise.h"
#include "nn/parameters.h"
#include "ops/context.h"

namespace tolk {

// A weight as an operator's input, so that the gradient of the input lands among those of the weights.
inline Tensor as_input(Context& ctx, const Weight& weight) {
  const Tensor x = ctx.alloc(weight.rows(), weight.cols());
  kernel::copy(x, weight.values);
  ctx.on_backward([x, &weight](Context& ctx) { kernel::add(ctx.grad(weight), ctx.grad(x)); });
  return x;
}

// Compares the gradient that `loss` records with its slope, along a random direction for each weight. A
// step may drown in rounding, or cross the kink of a ReLU on one side, so several are tried.
inline testing::AssertionResult gradient_equals_slope(Parameters& parameters,
                                                      const std::function<double(Context&)>& loss) {
  Context ctx;
  std::vector<float> gradient(parameters.values().size());
  std::vector<float> ignored(gradient.size());
  const Random dropout_masks(5);
  {
    parameters.pack(Parameters::Use::training);
    Context::Recording recording(ctx, gradient, dropout_masks);
    loss(ctx);
    recording.backward();
  }

  for (const Weight& weight : parameters.weights()) {
    const std::vector<float> start(weight.values.data, weight.values[weight.rows()]);
    const Random direction(weight.offset);
    auto loss_at = [&](float step) {
      for (std::size_t i = 0; i < start.size(); ++i)
        weight.values.data[i] = start[i] + step * direction.normal(i);
      parameters.pack(Parameters::Use::training);
      const Context::Recording recording(ctx, ignored, dropout_masks);
      return loss(ctx);
    };

    double expected = 0;
    for (std::size_t i = 0; i < start.size(); ++i)
      expected += gradient[weight.offset + i] * direction.normal(i);
    double slope = 0;
    auto agrees_at = [&](float step, bool one_sided) {
      slope = one_sided ? (4 * loss_at(step) - loss_at(2 * step) - 3 * loss_at(0)) / (2 * step)
                        : (loss_at(step) - loss_at(-step)) / (2 * step);
      return std::abs(slope - expected) <= 1e-3 + 5e-3 * std::abs(expected);
    };
    const bool agrees =
        std::ranges::any_of(std::vector{3e-3F, 1e-2F, 1e-3F, 5e-4F, 3e-4F, 2e-4F, 1e-4F}, [&](float step) {
          return agrees_at(step, false) || agrees_at(step, true) || agrees_at(-step, true);
        });
    std::ranges::copy(start, weight.values.data);
    if (!agrees)
      return testing::AssertionFailure() << weight.name << ": gradient " << expected << ", slope " << slope;
  }
  parameters.pack(Parameters::Use::training);
  return testing::AssertionSuccess();
}

}  // namespace tolk
