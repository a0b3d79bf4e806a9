// The recurrent cells. Each is one file, which starts with its equations and ends with its Cell; a prime
// there means the step before. To add a cell, write such a file and list it in cells.cpp.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "tolk/tensor.h"

namespace tolk {

// The arrays of one step of a cell, a row for each sentence, with the parts of a row side by side. The
// backward pass takes their gradients in the same form.
struct CellArrays {
  Matrix gates;  // W x + b, and U h′ if that is added. The cell may keep values here for its backward pass
  Matrix from_state;  // U h′ + d, if that is separate
  Matrix previous;    // the state before the step
  Matrix next;        // h, and then c if the state has it
  Matrix highway;     // x, or a projection of x if the widths differ
  std::array<float*, 2> vectors{};

  // Where each of the first `count` parts of a row starts.
  template <int count>
  static std::array<float*, count> parts(float* row, int dim) {
    std::array<float*, count> result{};
    for (int part = 0; part < count; ++part) result[part] = row + part * dim;
    return result;
  }
};

// What a cell needs, and its arithmetic. ops/recurrent.h runs it, and models/rnn/stack.cpp declares its
// weights. Sizes are in parts, each as wide as the layer.
struct Cell {
  enum class State { h, c, h_and_c };  // what it carries to the next step

  // How it gets U h′. With none, it has no bias on W x either, and a layer needs one product for all steps.
  enum class Recurrent { added, separate, none };

  // A learned vector that the cell applies by itself.
  struct Vector {
    std::string_view name;  // empty if there is none
    int parts = 0;
    float deviation = 0;  // of its initial values
    int forget_gate = -1;
  };

  std::string_view name;          // in recipes
  int gates = 1;                  // the parts of W x
  std::string_view gate_letters;  // for each of those, what it holds after a step, as the equations name it
  int forget_gate = -1;           // the part, if any, that keeps the old state. Its bias starts at 1
  State state = State::h;
  Recurrent recurrent = Recurrent::added;
  bool highway = false;
  std::array<Vector, 2> vectors{};
  void (*forward)(const CellArrays& values, int row) = nullptr;
  void (*backward)(const CellArrays& values, const CellArrays& gradients, int row) = nullptr;

  int state_width(int dim) const { return state == State::h_and_c ? 2 * dim : dim; }
};

// All cells, compiled for the instruction set in use.
std::span<const Cell> cells();

// There must be one of that name.
const Cell& cell_named(std::string_view name);

}  // namespace tolk
