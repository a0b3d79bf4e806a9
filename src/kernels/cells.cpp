#include "kernels/cells.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cells.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

template <int count>
HWY_INLINE std::array<float*, count> parts(float* row, int dim) {
  std::array<float*, count> result{};
  for (int part = 0; part < count; ++part) result[part] = row + part * dim;
  return result;
}

// h = tanh(W x + b + U h')
void rnn_row(const CellArrays& a, int row) {
  for_vectors(a.next.cols, [&](auto at) HWY_ATTR { at.store(a.next[row], tanh(at.load(a.gates[row]))); });
}

void rnn_row_backward(const CellArrays& a, const CellArrays& d, int row) {
  for_vectors(a.next.cols, [&](auto at) HWY_ATTR {
    at.add(d.gates[row], at.load(d.next[row]) * tanh_slope(at.load(a.next[row])));
  });
}

// c = f ⊙ c' + i ⊙ g        h = o ⊙ tanh(c)
void lstm_row(const CellArrays& a, int row) {
  const int dim = a.next.cols / 2;
  const auto gates = parts<4>(a.gates[row], dim);
  // The gates get a pass of their own, so that no exponential waits for another.
  for_vectors(dim, [&](auto at) HWY_ATTR {
    at.store(gates[0], sigmoid(at.load(gates[0])));
    at.store(gates[1], sigmoid(at.load(gates[1])));
    at.store(gates[2], tanh(at.load(gates[2])));
    at.store(gates[3], sigmoid(at.load(gates[3])));
  });
  for_vectors(dim, [&](auto at) HWY_ATTR {
    const auto [i, f, g, o] = gates;
    const Vector c = at.load(f) * at.load(a.previous[row] + dim) + at.load(i) * at.load(g);
    at.store(a.next[row], at.load(o) * tanh(c));
    at.store(a.next[row] + dim, c);
  });
}

void lstm_row_backward(const CellArrays& a, const CellArrays& d, int row) {
  const int dim = a.next.cols / 2;
  const auto gates = parts<4>(a.gates[row], dim);
  const auto d_gates = parts<4>(d.gates[row], dim);
  for_vectors(dim, [&](auto at) HWY_ATTR {
    const Vector i = at.load(gates[0]);
    const Vector f = at.load(gates[1]);
    const Vector g = at.load(gates[2]);
    const Vector o = at.load(gates[3]);
    const Vector squashed = tanh(at.load(a.next[row] + dim));
    const Vector dh = at.load(d.next[row]);
    const Vector dc = at.load(d.next[row] + dim) + dh * o * tanh_slope(squashed);
    at.add(d_gates[0], dc * g * sigmoid_slope(i));
    at.add(d_gates[1], dc * at.load(a.previous[row] + dim) * sigmoid_slope(f));
    at.add(d_gates[2], dc * i * tanh_slope(g));
    at.add(d_gates[3], dh * squashed * sigmoid_slope(o));
    at.add(d.previous[row] + dim, dc * f);
  });
}

// n = tanh(W x + b + r ⊙ (U h' + b'))        h = (1 − z) ⊙ n + z ⊙ h'
void gru_row(const CellArrays& a, int row) {
  const int dim = a.next.cols;
  const auto gates = parts<3>(a.gates[row], dim);
  const auto recurrent = parts<3>(a.from_state[row], dim);
  for_vectors(dim, [&](auto at) HWY_ATTR {
    const Vector r = sigmoid(at.load(gates[0]) + at.load(recurrent[0]));
    const Vector z = sigmoid(at.load(gates[1]) + at.load(recurrent[1]));
    const Vector n = tanh(at.load(gates[2]) + r * at.load(recurrent[2]));
    at.store(a.next[row], n + z * (at.load(a.previous[row]) - n));
    at.store(gates[0], r);
    at.store(gates[1], z);
    at.store(gates[2], n);
  });
}

void gru_row_backward(const CellArrays& a, const CellArrays& d, int row) {
  const int dim = a.next.cols;
  const auto gates = parts<3>(a.gates[row], dim);
  const auto d_input = parts<3>(d.gates[row], dim);
  const auto d_recurrent = parts<3>(d.from_state[row], dim);
  for_vectors(dim, [&](auto at) HWY_ATTR {
    const Vector r = at.load(gates[0]);
    const Vector z = at.load(gates[1]);
    const Vector n = at.load(gates[2]);
    const Vector dh = at.load(d.next[row]);
    const Vector dn = dh * (all(1) - z) * tanh_slope(n);
    const Vector dz = dh * (at.load(a.previous[row]) - n) * sigmoid_slope(z);
    const Vector dr = dn * at.load(a.from_state[row] + 2 * dim) * sigmoid_slope(r);
    at.add(d_input[0], dr);
    at.add(d_input[1], dz);
    at.add(d_input[2], dn);
    at.add(d_recurrent[0], dr);
    at.add(d_recurrent[1], dz);
    at.add(d_recurrent[2], dn * r);
    at.add(d.previous[row], dh * z);
  });
}

// f = σ(W_f x + v_f ⊙ c' + b_f)        c = f ⊙ c' + (1 − f) ⊙ W x
// r = σ(W_r x + v_r ⊙ c' + b_r)        h = r ⊙ c + (1 − r) ⊙ highway
void sru_row(const CellArrays& a, int row) {
  const int dim = a.previous.cols;
  const auto gates = parts<3>(a.gates[row], dim);
  for_vectors(dim, [&](auto at) HWY_ATTR {
    const Vector before = at.load(a.previous[row]);
    const Vector f = sigmoid(at.load(gates[1]) + at.load(a.peepholes) * before + at.load(a.biases));
    const Vector r =
        sigmoid(at.load(gates[2]) + at.load(a.peepholes + dim) * before + at.load(a.biases + dim));
    const Vector u = at.load(gates[0]);
    const Vector c = u + f * (before - u);
    const Vector skip = at.load(a.highway[row]);
    at.store(a.next[row], skip + r * (c - skip));
    at.store(a.next[row] + dim, c);
    at.store(gates[1], f);
    at.store(gates[2], r);
  });
}

void sru_row_backward(const CellArrays& a, const CellArrays& d, int row) {
  const int dim = a.previous.cols;
  const auto gates = parts<3>(a.gates[row], dim);
  const auto d_gates = parts<3>(d.gates[row], dim);
  for_vectors(dim, [&](auto at) HWY_ATTR {
    const Vector before = at.load(a.previous[row]);
    const Vector f = at.load(gates[1]);
    const Vector r = at.load(gates[2]);
    const Vector dh = at.load(d.next[row]);
    const Vector dc = at.load(d.next[row] + dim) + dh * r;
    const Vector df = dc * (before - at.load(gates[0])) * sigmoid_slope(f);
    const Vector dr = dh * (at.load(a.next[row] + dim) - at.load(a.highway[row])) * sigmoid_slope(r);
    at.add(d_gates[0], dc * (all(1) - f));
    at.add(d_gates[1], df);
    at.add(d_gates[2], dr);
    at.add(d.highway[row], dh * (all(1) - r));
    at.add(d.previous[row], dc * f + df * at.load(a.peepholes) + dr * at.load(a.peepholes + dim));
    at.add(d.peepholes, df * before);
    at.add(d.peepholes + dim, dr * before);
    at.add(d.biases, df);
    at.add(d.biases + dim, dr);
  });
}

void cell_step(Cell cell, const CellArrays& values) {
  const auto step = std::array{rnn_row, lstm_row, gru_row, sru_row}[static_cast<int>(cell)];
  for (int row = 0; row < values.next.rows; ++row) step(values, row);
}

void cell_step_backward(Cell cell, const CellArrays& values, const CellArrays& gradients) {
  const auto step = std::array{rnn_row_backward, lstm_row_backward, gru_row_backward,
                               sru_row_backward}[static_cast<int>(cell)];
  for (int row = 0; row < values.next.rows; ++row) step(values, gradients, row);
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(cell_step);
HWY_EXPORT(cell_step_backward);

void cell_step(Cell cell, const CellArrays& values) { HWY_DYNAMIC_DISPATCH(cell_step)(cell, values); }

void cell_step_backward(Cell cell, const CellArrays& values, const CellArrays& gradients) {
  HWY_DYNAMIC_DISPATCH(cell_step_backward)(cell, values, gradients);
}

}  // namespace tolk::kernel
#endif
