#include "models/rnn/stack.h"

#include <fmt/core.h>

#include "tolk/architecture.h"

namespace tolk {
namespace {

const std::vector<std::string_view> cell_names = {"rnn", "lstm", "gru", "sru"};

constexpr float gate_gain = 0.6F;

}  // namespace

std::string StackShape::describe() const {
  return fmt::format("{} {} layer{} of width {}", layers, cell_names[static_cast<int>(cell)],
                     layers == 1 ? "" : "s", dim);
}

StackShape read_stack_shape(Section& keys, float dropout) {
  StackShape shape{.dropout = dropout};
  shape.cell = keys.choice("cell", cell_names, shape.cell);
  shape.layers = keys.integer("layers", shape.layers, layer_range);
  shape.dim = keys.integer("dim", shape.dim, width_range);
  return shape;
}

// The gate that keeps the old state starts with a bias of 1, so that early gradients reach far back
// (Gers et al. 2000).
RecurrentWeights recurrent_layer(const Builder& builder, Cell cell, int in, int dim) {
  const Init keep_second_gate{.mean = 1, .first_col = dim, .end_col = 2 * dim};
  RecurrentWeights layer{cell, dim};
  switch (cell) {
    case Cell::rnn:
      layer.input = builder.affine("input", in, dim, gate_gain);
      layer.recurrent = builder.without_bias("recurrent", dim, dim, gate_gain);
      break;
    case Cell::lstm:
      layer.input = builder.affine("input", in, 4 * dim, gate_gain, keep_second_gate);
      layer.recurrent = builder.without_bias("recurrent", dim, 4 * dim, gate_gain);
      break;
    case Cell::gru:
      layer.input = builder.affine("input", in, 3 * dim, gate_gain, keep_second_gate);
      layer.recurrent = builder.affine("recurrent", dim, 3 * dim, gate_gain);
      break;
    case Cell::sru:
      layer.input = builder.without_bias("input", in, (in == dim ? 3 : 4) * dim);
      layer.peepholes = &builder.weight("peepholes", 1, 2 * dim, {.deviation = 0.1F});
      layer.biases = &builder.weight("biases", 1, 2 * dim, {.mean = 1, .end_col = dim});
      break;
  }
  return layer;
}

}  // namespace tolk
