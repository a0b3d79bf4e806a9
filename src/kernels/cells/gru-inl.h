// The GRU (Cho et al. 2014), as PyTorch has it. Its gates lie in the order r z n.
//   r, z = σ(W x + b + U h′ + d), each with its own weights
//   n = tanh(W_n x + b_n + r ⊙ (U_n h′ + d_n))
//   h = (1 − z) ⊙ n + z ⊙ h′
#include "kernels/cells/cells.h"
#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

static void gru_forward(const CellArrays& a, int row) {
  const int dim = a.next.cols;
  const auto gates = CellArrays::parts<3>(a.gates[row], dim);
  const auto recurrent = CellArrays::parts<3>(a.from_state[row], dim);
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

static void gru_backward(const CellArrays& a, const CellArrays& d, int row) {
  const int dim = a.next.cols;
  const auto gates = CellArrays::parts<3>(a.gates[row], dim);
  const auto d_input = CellArrays::parts<3>(d.gates[row], dim);
  const auto d_recurrent = CellArrays::parts<3>(d.from_state[row], dim);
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

constexpr Cell gru{.name = "gru",
                   .gates = 3,
                   .gate_letters = "rzn",
                   .forget_gate = 1,
                   .recurrent = Cell::Recurrent::separate,
                   .forward = gru_forward,
                   .backward = gru_backward};

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
