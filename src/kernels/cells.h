#pragma once

#include "tolk/tensor.h"

namespace tolk::kernel {

enum class Cell { rnn, lstm, gru, sru };

// The arrays of one step of a recurrent cell, a row for each sentence, with the parts of a row side by side.
// The backward pass takes their gradients in the same form.
//
//         gates     previous   next
//   rnn   h         h          h
//   lstm  i f g o   h c        h c
//   gru   r z n     h          h
//   sru   u f r     c          h c
struct CellArrays {
  Matrix gates;       // W x + b + U h. The step replaces it with the gates' values, for the backward pass.
  Matrix from_state;  // U h, which the GRU alone keeps apart from `gates`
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
