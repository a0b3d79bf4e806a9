// The plain recurrent cell (Elman 1990).
//   a = W x + U h′ + b
//   h = tanh(a)
#include "kernels/cells/cells.h"
#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

static void rnn_forward(const CellArrays& a, int row) {
  for_vectors(a.next.cols, [&](auto at) HWY_ATTR { at.store(a.next[row], tanh(at.load(a.gates[row]))); });
}

static void rnn_backward(const CellArrays& a, const CellArrays& d, int row) {
  for_vectors(a.next.cols, [&](auto at) HWY_ATTR {
    at.add(d.gates[row], at.load(d.next[row]) * tanh_slope(at.load(a.next[row])));
  });
}

constexpr Cell rnn{.name = "rnn", .gate_letters = "a", .forward = rnn_forward, .backward = rnn_backward};

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
