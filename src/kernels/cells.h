#pragma once

#include "tensor/matrix.h"

namespace tolk::kernel {

enum class Cell { rnn, lstm, gru, sru };

// The arrays of one step of a recurrent cell, a row for each sentence, with the parts of a row side by side.
// The backward pass takes their gradients in the same form.
//
//         from_input   from_state   previous   next
//   rnn   h            h            h          h
//   lstm  i f g o      i f g o      h c        h c
//   gru   r z n        r z n        h          h
//   sru   u f r        none         c          h c
struct CellArrays {
  Matrix from_input;  // W x + b. The step replaces it with the gates' values, for the backward pass.
  Matrix from_state;  // U h
  Matrix previous;
  Matrix next;

  // The SRU's alone.
  Matrix highway;
  float* peepholes = nullptr;  // v_f v_r
  float* biases = nullptr;     // b_f b_r
};

void cell_step(Cell cell, const CellArrays& values);
void cell_step_backward(Cell cell, const CellArrays& values, const CellArrays& gradients);

}  // namespace tolk::kernel
