// The SRU (Lei et al. 2018). Its gates lie in the order u f r.
//   u = W x
//   f = σ(W_f x + v_f ⊙ c′ + b_f)
//   r = σ(W_r x + v_r ⊙ c′ + b_r)
//   c = f ⊙ c′ + (1 − f) ⊙ u
//   h = r ⊙ c + (1 − r) ⊙ x
#include "kernels/cells/cells.h"
#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

constexpr int peepholes = 0;  // among its vectors: v_f and v_r
constexpr int biases = 1;     // b_f and b_r

static void sru_forward(const CellArrays& a, int row) {
  const int dim = a.previous.cols;
  const auto gates = CellArrays::parts<3>(a.gates[row], dim);
  for_vectors(dim, [&](auto at) HWY_ATTR {
    const Vector before = at.load(a.previous[row]);
    const Vector f =
        sigmoid(at.load(gates[1]) + at.load(a.vectors[peepholes]) * before + at.load(a.vectors[biases]));
    const Vector r = sigmoid(at.load(gates[2]) + at.load(a.vectors[peepholes] + dim) * before +
                             at.load(a.vectors[biases] + dim));
    const Vector u = at.load(gates[0]);
    const Vector c = u + f * (before - u);
    const Vector skip = at.load(a.highway[row]);
    at.store(a.next[row], skip + r * (c - skip));
    at.store(a.next[row] + dim, c);
    at.store(gates[1], f);
    at.store(gates[2], r);
  });
}

static void sru_backward(const CellArrays& a, const CellArrays& d, int row) {
  const int dim = a.previous.cols;
  const auto gates = CellArrays::parts<3>(a.gates[row], dim);
  const auto d_gates = CellArrays::parts<3>(d.gates[row], dim);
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
    at.add(d.previous[row],
           dc * f + df * at.load(a.vectors[peepholes]) + dr * at.load(a.vectors[peepholes] + dim));
    at.add(d.vectors[peepholes], df * before);
    at.add(d.vectors[peepholes] + dim, dr * before);
    at.add(d.vectors[biases], df);
    at.add(d.vectors[biases] + dim, dr);
  });
}

constexpr Cell sru{.name = "sru",
                   .gates = 3,
                   .gate_letters = "ufr",
                   .state = Cell::State::c,
                   .recurrent = Cell::Recurrent::none,
                   .highway = true,
                   .vectors = {{{.name = "peepholes", .parts = 2, .deviation = 0.1F},
                                {.name = "biases", .parts = 2, .forget_gate = 0}}},
                   .forward = sru_forward,
                   .backward = sru_backward};

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
