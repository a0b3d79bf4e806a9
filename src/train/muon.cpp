#include "train/muon.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/jobs.h"
#include "kernels/elementwise.h"
#include "kernels/products/onednn/matmul.h"
#include "kernels/products/weight_form.h"

namespace tolk {
namespace {

// The Newton–Schulz steps. Each maps a singular value s to a s + b s³ + c s⁵, and is the quintic that is
// nearest to 1 over the range that the one before leaves (Amsel et al. 2025). The first range is [0.01, 1].
struct Quintic {
  float a, b, c;
};
constexpr std::array<Quintic, 3> quintics = {
    {{8.0172F, -22.9410F, 16.6113F}, {3.6119F, -2.6521F, 0.5123F}, {2.6610F, -1.9451F, 0.4357F}}};

double frobenius_norm(Matrix x) {
  double squares = 0;
  for (int i = 0; i < x.rows; ++i) squares += kernel::sum_of_squares(x.row(i));
  return std::sqrt(squares);
}

void multiply_matrices(Arena& arena, Matrix y, Matrix left, Matrix right) {
  plain_form(right, Transpose::no)->multiply(arena, y, left);
}

// The smaller of x xᵀ and xᵀ x.
void gram_matrix(Arena& arena, Matrix gram, Matrix x) {
  if (x.rows <= x.cols) {
    plain_form(x, Transpose::yes)->multiply(arena, gram, x);
  } else {
    kernel::fill(gram, 0);
    kernel::onednn::add_transposed_matmul(gram, x, x);
  }
}

}  // namespace

void orthogonalise(Arena& arena, Matrix x) {
  const double norm = frobenius_norm(x);
  if (norm == 0) return;
  const Arena::Scope scope(arena);
  const int side = std::min(x.rows, x.cols);
  const Matrix gram = arena.scratch(side, side);
  const Matrix factor = arena.scratch(side, side);
  Matrix now = arena.scratch(x.rows, x.cols);
  Matrix next = arena.scratch(x.rows, x.cols);
  kernel::fill(now, 0);
  kernel::add(now, x, static_cast<float>(1 / norm));

  for (const Quintic& quintic : quintics) {
    gram_matrix(arena, gram, now);
    multiply_matrices(arena, factor, gram, gram);
    // (Σ s⁸)^⅛ bounds the largest singular value far more closely than the norm did, and comes free.
    const bool first = &quintic == quintics.data();
    const auto scale = static_cast<float>(first ? std::pow(frobenius_norm(factor), -0.25) : 1);
    kernel::mix(factor, quintic.c * std::pow(scale, 5.0F), gram, quintic.b * std::pow(scale, 3.0F));
    for (int i = 0; i < side; ++i) factor[i][i] += quintic.a * scale;
    if (x.rows <= x.cols) {
      multiply_matrices(arena, next, factor, now);
    } else {
      multiply_matrices(arena, next, now, factor);
    }
    std::swap(now, next);
  }
  kernel::copy(x, now);
}

Muon::Muon(const Parameters& parameters, int threads) : arenas_(threads) {
  for (const Weight& weight : parameters.weights()) {
    if (suits(weight) && !weight.frozen()) matrices_.push_back(&weight);
  }
  std::ranges::stable_sort(matrices_, std::greater(), &Weight::size);
}

bool Muon::suits(const Weight& weight) { return weight.rows() > 1 && weight.name.ends_with(".weight"); }

void Muon::step(std::span<float> gradient, std::span<float> momentum, const kernel::AdamStep& settings) {
  // Adam's steps have about this root mean square, so one rate and one decay serve both (Liu et al. 2025).
  constexpr float step_size = 0.2F;
  const float share = (1 - settings.beta1) * settings.gradient_scale;
  run_jobs(static_cast<int>(arenas_.size()), matrices_.size(), [&](int worker, std::size_t job) {
    const Weight& weight = *matrices_[job];
    const Matrix direction = Matrix::dense(&gradient[weight.offset], weight.rows(), weight.cols());
    const Matrix mean = Matrix::dense(&momentum[weight.offset], weight.rows(), weight.cols());
    kernel::mix(mean, settings.beta1, direction, share);
    kernel::mix(direction, share, mean, settings.beta1);
    orthogonalise(arenas_[worker], direction);

    const float rate = settings.rate * weight.learning_rate_scale;
    const float length = step_size * std::sqrt(static_cast<float>(std::max(weight.rows(), weight.cols())));
    kernel::mix(weight.values, 1 - rate * settings.decay, direction, -rate * length);
    kernel::fill(direction, 0);
  });
}

}  // namespace tolk
