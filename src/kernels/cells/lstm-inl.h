// The LSTM (Hochreiter and Schmidhuber 1997). Its gates lie in PyTorch's order: i f g o.
//   i, f, o = σ(W x + U h′ + b), each with its own weights
//   g = tanh(W_g x + U_g h′ + b_g)
//   c = f ⊙ c′ + i ⊙ g
//   h = o ⊙ tanh(c)
#include "kernels/cells/cells.h"
#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

static void lstm_forward(const CellArrays& a, int row) {
  const int dim = a.next.cols / 2;
  const auto gates = CellArrays::parts<4>(a.gates[row], dim);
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

static void lstm_backward(const CellArrays& a, const CellArrays& d, int row) {
  const int dim = a.next.cols / 2;
  const auto gates = CellArrays::parts<4>(a.gates[row], dim);
  const auto d_gates = CellArrays::parts<4>(d.gates[row], dim);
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

constexpr Cell lstm{.name = "lstm",
                    .gates = 4,
                    .gate_letters = "ifgo",
                    .forget_gate = 1,
                    .state = Cell::State::h_and_c,
                    .forward = lstm_forward,
                    .backward = lstm_backward};

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
