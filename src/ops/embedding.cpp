#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "kernels/elementwise.h"
#include "kernels/products/weight_form.h"
#include "ops/checks.h"
#include "ops/context.h"
#include "ops/sinusoids.h"
#include "ops/trace.h"
#include "tolk/operators.h"

namespace tolk {
namespace {

// For each position from `first` on, sin(position / 10000^(2i / dim)) for i < dim / 2, and then the cosines.
void compute_sinusoids(Matrix rows, int first, SinusoidKind kind) {
  const int dim = rows.cols;
  const int sines = (dim + 1) / 2;
  const int span = kind == SinusoidKind::paper ? dim : std::max(dim - 2, 1);
  const int offset = kind == SinusoidKind::fairseq ? 2 : 0;
  for (int i = 0; i < sines; ++i) {
    const double frequency = std::pow(10000.0, -2.0 * i / span);
    for (int row = 0; row < rows.rows; ++row) {
      const double angle = (offset + first + row) * frequency;
      rows[row][i] = static_cast<float>(std::sin(angle));
      if (sines + i < dim) rows[row][sines + i] = static_cast<float>(std::cos(angle));
    }
  }
}

// The sinusoids of a batch's positions. Each thread keeps the first few, which a small model would otherwise
// spend 3% of its time on. The others are computed at each call, so no table limits the length.
struct Sinusoids {
  static constexpr int kept_positions = 64;

  int first;
  Matrix rows;

  Sinusoids(Arena& arena, std::span<const int> positions, int dim, SinusoidKind kind = SinusoidKind::paper)
      : first(std::ranges::min(positions)),
        rows(arena.scratch(std::ranges::max(positions) - first + 1, dim)) {
    if (first < 0 || first + rows.rows > kept_positions) {
      compute_sinusoids(rows, first, kind);
      return;
    }
    thread_local std::map<std::pair<int, SinusoidKind>, std::vector<float>> tables;
    const auto [table, is_new] = tables.try_emplace({dim, kind}, kept_positions * dim);
    const Matrix kept = Matrix::dense(table->second.data(), kept_positions, dim);
    if (is_new) compute_sinusoids(kept, 0, kind);
    for (int row = 0; row < rows.rows; ++row) std::copy_n(kept[first + row], dim, rows[row]);
  }

  Matrix at(int position) const { return rows.slice_rows(position - first, 1); }
};

}  // namespace

Tensor look_up(Context& ctx, const Weight& table, std::span<const int> ids, float scale) {
  check_indices("look_up", "token id", ids, table.rows(), no_row);
  const Tensor y = ctx.zeros(static_cast<int>(ids.size()), table.cols());
  const Matrix row = ctx.scratch(1, y.cols);
  for (int i = 0; i < y.rows; ++i) {
    if (ids[i] == no_row) continue;
    table.storage->copy_row(row.data, ids[i]);
    kernel::add(y.slice_rows(i, 1), row, scale);
  }

  if (table.frozen()) return y;
  ctx.on_backward([y, scale, &table, ids = ctx.copy(ids)](Context& ctx) {
    const Matrix dy = ctx.grad(y);
    for (int i = 0; i < y.rows; ++i) {
      if (ids[i] != no_row) kernel::add(ctx.grad(table).slice_rows(ids[i], 1), dy.slice_rows(i, 1), scale);
    }
  });
  return y;
}

Tensor embed(Context& ctx, const Weight& table, std::span<const int> ids) {
  return look_up(ctx, table, ids, std::sqrt(static_cast<float>(table.cols())));
}

void add_sinusoids(Context& ctx, Tensor x, std::span<const int> positions) {
  add_sinusoids_of_kind(ctx, x, positions, SinusoidKind::paper);
}

void add_sinusoids_of_kind(Context& ctx, Tensor x, std::span<const int> positions, SinusoidKind kind) {
  check_count("add_sinusoids", "positions, one for each row", positions.size(), x.rows);
  if (positions.empty()) return;
  const Arena::Scope scope(ctx);
  const Sinusoids waves(ctx, positions, x.cols, kind);
  for (int i = 0; i < x.rows; ++i) kernel::add(x.slice_rows(i, 1), waves.at(positions[i]));
  // The positions of one sentence are consecutive, so the waves have a row for each token.
  trace_stage(ctx, "position", waves.rows);
}

Tensor rotate(Context& ctx, Tensor x, int head_dim, std::span<const int> positions) {
  check_count("rotate", "positions, one for each row", positions.size(), x.rows);
  check_shapes(head_dim > 0 && head_dim % 2 == 0 && x.cols % head_dim == 0, "rotate",
               "head_dim must be even, and divide the width", {{"x", x}});
  const Tensor y = ctx.zeros(x.rows, x.cols);
  if (positions.empty()) return y;
  const Sinusoids waves(ctx, positions, head_dim);
  const auto turn = [=, positions = ctx.copy(positions)](Matrix to, Matrix from) {
    const auto heads = [&](float* row) { return Matrix::dense(row, x.cols / head_dim, head_dim); };
    for (int i = 0; i < x.rows; ++i) {
      const float* sines = waves.at(positions[i]).data;
      kernel::add_rotated(heads(to[i]), heads(from[i]), sines + head_dim / 2, sines);
    }
  };
  turn(y, x);
  if (ctx.trace) ctx.trace->rotary = true;

  // The gradient is turned back, which negates the sines.
  ctx.on_backward([=](Context& ctx) {
    const Matrix sines = waves.rows.slice_cols(0, head_dim / 2);
    kernel::add(sines, sines, -2);
    turn(ctx.grad(x), ctx.grad(y));
  });
  return y;
}

}  // namespace tolk
