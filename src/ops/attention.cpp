#include "ops/attention.h"

#include <algorithm>
#include <numeric>

#include "kernels/attention.h"

namespace tolk {
namespace {

void record_weights(AttentionWeights& record, Matrix weights, Visible visible, int heads) {
  record.resize(heads);
  for (int row = 0; row < weights.rows; ++row) {
    record[row % heads].emplace_back(weights[row], weights[row] + visible[row / heads].size());
  }
}

}  // namespace

int most_visible(Visible visible) {
  std::size_t most = 0;
  for (const std::span<const int> rows : visible) most = std::max(most, rows.size());
  return static_cast<int>(most);
}

Visible whole_sentences(Context& ctx, const Sentences& keys, std::span<const int> sentence_of) {
  const std::span<int> rows = ctx.array<int>(keys.rows());
  std::iota(rows.begin(), rows.end(), 0);
  const auto visible = ctx.array<std::span<const int>>(sentence_of.size());
  std::ranges::transform(sentence_of, visible.begin(), [&](int sentence) {
    return rows.subspan(keys.begin(sentence), keys.length(sentence));
  });
  return visible;
}

Tensor attention(Context& ctx, Tensor q, Tensor k, Tensor v, Visible visible,
                 const AttentionOptions& options) {
  const Tensor out = ctx.alloc(static_cast<int>(visible.size()), v.cols);
  const kernel::AttentionArrays values{q, k, v, options.bias, out};
  const kernel::AttentionShape shape{visible, options.heads, options.scale};

  const bool keep = ctx.training() || ctx.attention_record != nullptr;
  const Matrix weights = ctx.scratch((keep ? out.rows : 1) * options.heads,
                                     kernel::attention_weight_cols(most_visible(visible)));
  kernel::attention(values, shape, weights);
  if (ctx.attention_record)
    record_weights((*ctx.attention_record)[options.place], weights, visible, options.heads);

  ctx.on_backward([=, bias = options.bias](Context& ctx) {
    const kernel::AttentionArrays gradients{ctx.grad(q), ctx.grad(k), ctx.grad(v), ctx.grad(bias),
                                            ctx.grad(out)};
    kernel::attention_backward(ctx, values, shape, weights, gradients);
  });
  return out;
}

Tensor additive_scores(Context& ctx, Tensor q, Tensor k, const Weight& v, Visible visible) {
  const Tensor scores = ctx.zeros(q.rows, most_visible(visible));
  const kernel::AdditiveArrays values{q, k, v.values.data, scores};
  kernel::additive_scores(values, visible);

  ctx.on_backward([=, &v](Context& ctx) {
    kernel::additive_scores_backward(values, visible,
                                     {ctx.grad(q), ctx.grad(k), ctx.grad(v).data, ctx.grad(scores)});
  });
  return scores;
}

}  // namespace tolk
