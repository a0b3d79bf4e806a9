#pragma once

#include <optional>

#include "kernels/cells.h"
#include "ops/linear.h"
#include "tolk/tokens.h"

namespace tolk {

using Cell = kernel::Cell;

// The floats that a cell carries from step to step: h and c for the LSTM, c for the SRU, else h.
constexpr int state_width(Cell cell, int dim) { return cell == Cell::lstm ? 2 * dim : dim; }

struct RecurrentWeights {
  Cell cell = Cell::lstm;
  int dim = 0;
  // W x + b for all gates. An SRU whose input is not `dim` wide has a fourth part, the highway.
  Affine input;
  Affine recurrent;                   // U h; none in the SRU
  const Weight* peepholes = nullptr;  // the SRU's v_f and v_r
  const Weight* biases = nullptr;     // the SRU's b_f and b_r
};

// One recurrent layer on its way through a batch. Rows are in the order of TimeMajor: step after step, and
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
};

}  // namespace tolk
