#include <algorithm>
#include <cmath>

#include "kernels/elementwise.h"
#include "kernels/products/weight_form.h"
#include "ops/checks.h"
#include "ops/context.h"
#include "tolk/operators.h"

namespace tolk {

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

// A batch has few distinct positions, so their sinusoids are computed at each call. No table limits the
// length.
void add_sinusoids(Context& ctx, Tensor x, std::span<const int> positions) {
  check_count("add_sinusoids", "positions, one for each row", positions.size(), x.rows);
  if (positions.empty()) return;
  const Arena::Scope scope(ctx);
  const auto [first, last] = std::ranges::minmax(positions);
  const Matrix waves = ctx.scratch(last - first + 1, x.cols);
  const int sines = (x.cols + 1) / 2;
  for (int i = 0; i < sines; ++i) {
    const double frequency = std::pow(10000.0, -2.0 * i / x.cols);
    for (int row = 0; row < waves.rows; ++row) {
      const double angle = (first + row) * frequency;
      waves[row][i] = static_cast<float>(std::sin(angle));
      if (sines + i < x.cols) waves[row][sines + i] = static_cast<float>(std::cos(angle));
    }
  }
  for (int i = 0; i < x.rows; ++i) kernel::add(x.slice_rows(i, 1), waves.slice_rows(positions[i] - first, 1));
}

}  // namespace tolk
