#pragma once

#include <string>

#include "ops/recurrent.h"
#include "tolk/builder.h"
#include "tolk/section.h"

namespace tolk {

// What recurrent encoders and decoders have in common: layers of one cell.
struct StackShape {
  Cell cell = Cell::lstm;
  int layers = 2;
  int dim = 256;
  float dropout = 0;

  int layer_state() const { return state_width(cell, dim); }

  // As in "2 lstm layers of width 256". Two stacks can exchange states if this is the same.
  std::string describe() const;
};

StackShape read_stack_shape(Section& keys, float dropout);

RecurrentWeights recurrent_layer(const Builder& builder, Cell cell, int in, int dim);

}  // namespace tolk
