#pragma once

#include <optional>

#include "kernels/cells/cells.h"
#include "ops/linear.h"
#include "tolk/tokens.h"

namespace tolk {

struct RecurrentWeights {
  const Cell& cell;
  int dim = 0;
  Affine input;      // W x + b for all gates, and then the highway's projection if there is one
  Affine recurrent;  // U h′, if the cell has it
  std::array<const Weight*, 2> vectors{};  // as in Cell
};

// Runs one recurrent layer over a batch. Rows are in the order of TimeMajor: step after step, and
// the longest sentence first, so the batch shrinks from its end as sentences finish.
class Recurrence {
 public:
  // `rows` counts all steps together. `initial` has a state for each sentence.
  Recurrence(Context& ctx, const RecurrentWeights& weights, int rows, Tensor initial);

  // The outputs of all steps. The input projection is one product.
  Tensor run(Context& ctx, Tensor x, const Sentences& steps);

  // The output of the next step, for an input that depends on the steps before.
  Tensor step(Context& ctx, Tensor x);

  // The output and the state after each row.
  Tensor outputs() const { return history_.slice_cols(0, weights_.dim); }
  Tensor states() const;

 private:
  Tensor advance(Context& ctx, Tensor x, Tensor gates);

  const RecurrentWeights& weights_;
  Tensor history_;  // each row's output, then whatever else its state holds
  StepwiseLinear input_;
  std::optional<StepwiseLinear> recurrent_;
  Tensor state_;
  int done_ = 0;
  std::size_t traced_ = 0;  // its index in Trace::gates
};

}  // namespace tolk
