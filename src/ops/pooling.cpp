#include "kernels/elementwise.h"
#include "ops/context.h"
#include "tolk/operators.h"

namespace tolk {

Tensor mean_pool(Context& ctx, Tensor x, const Sentences& sentences) {
  const Tensor y = ctx.zeros(sentences.count(), x.cols);
  for (int s = 0; s < y.rows; ++s) {
    const Tensor words = x.slice_rows(sentences.begin(s), sentences.length(s));
    const Tensor mean = y.slice_rows(s, 1);
    const float share = 1.0F / words.rows;
    for (int i = 0; i < words.rows; ++i) kernel::add(mean, words.slice_rows(i, 1), share);

    ctx.on_backward([=](Context& ctx) {
      for (int i = 0; i < words.rows; ++i)
        kernel::add(ctx.grad(words).slice_rows(i, 1), ctx.grad(mean), share);
    });
  }
  return y;
}

Tensor max_pool(Context& ctx, Tensor x, const Sentences& sentences) {
  const Tensor y = ctx.alloc(sentences.count(), x.cols);
  for (int s = 0; s < y.rows; ++s) {
    const Tensor words = x.slice_rows(sentences.begin(s), sentences.length(s));
    const Tensor max = y.slice_rows(s, 1);
    const std::span<int> winners = ctx.array<int>(x.cols);
    for (int col = 0; col < x.cols; ++col) {
      int best = 0;
      for (int i = 1; i < words.rows; ++i) best = words[i][col] > words[best][col] ? i : best;
      winners[col] = best;
      max[0][col] = words[best][col];
    }

    ctx.on_backward([=](Context& ctx) {
      const Matrix d_words = ctx.grad(words);
      const Matrix d_max = ctx.grad(max);
      for (int col = 0; col < words.cols; ++col) d_words[winners[col]][col] += d_max[0][col];
    });
  }
  return y;
}

}  // namespace tolk
