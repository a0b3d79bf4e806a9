#include <algorithm>

#include "kernels/elementwise.h"
#include "ops/context.h"
#include "tolk/operators.h"

namespace tolk {

Tensor gather(Context& ctx, Tensor x, std::span<const int> rows) {
  const Tensor y = ctx.alloc(static_cast<int>(rows.size()), x.cols);
  for (int i = 0; i < y.rows; ++i) std::ranges::copy(x.row(rows[i]), y[i]);

  ctx.on_backward([x, y, rows = ctx.copy(rows)](Context& ctx) {
    const Matrix dx = ctx.grad(x);
    const Matrix dy = ctx.grad(y);
    for (int i = 0; i < y.rows; ++i) kernel::add(dx.slice_rows(rows[i], 1), dy.slice_rows(i, 1));
  });
  return y;
}

Tensor concat(Context& ctx, std::span<const Tensor> parts) {
  if (parts.size() == 1) return parts.front();
  int cols = 0;
  for (const Tensor& part : parts) cols += part.cols;
  const Tensor y = ctx.alloc(parts.front().rows, cols);

  int first = 0;
  for (const Tensor& part : parts) {
    const Tensor place = y.slice_cols(first, part.cols);
    kernel::copy(place, part);
    ctx.on_backward([part, place](Context& ctx) { kernel::add(ctx.grad(part), ctx.grad(place)); });
    first += part.cols;
  }
  return y;
}

}  // namespace tolk
