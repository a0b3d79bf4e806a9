#include "ops/attention.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/attention.h"
#include "kernels/elementwise.h"
#include "ops/checks.h"

namespace tolk {
namespace {

void record_weights(AttentionWeights& record, Matrix weights, Visible visible, int heads) {
  record.resize(heads);
  for (int row = 0; row < weights.rows; ++row) {
    record[row % heads].emplace_back(weights[row], weights[row] + visible[row / heads].size());
  }
}

void check_visible(const char* op, Visible visible, int keys) {
  std::span<const int> checked;  // most lists repeat or extend the one before
  for (const std::span<const int> rows : visible) {
    if (rows.empty()) check_count(op, "or more keys for each query", 0, 1);
    const std::size_t known = rows.data() == checked.data() ? std::min(rows.size(), checked.size()) : 0;
    check_indices(op, "key", rows.subspan(known), keys);
    checked = rows;
  }
}

int group_of(Matrix q, Matrix k) { return q.cols == k.cols ? 1 : q.cols / k.cols; }

void check_attention(Matrix q, Matrix k, Matrix v, Visible visible, const AttentionOptions& options) {
  const auto check = [&](bool fit, const char* rule) {
    check_shapes(fit, "attention", rule, {{"q", q}, {"k", k}, {"v", v}, {"the bias", options.bias}});
  };
  const int heads = options.heads;
  check(heads > 0 && q.cols % heads == 0, "the heads must divide the widths evenly");
  check(q.cols == k.cols || (k.cols > 0 && q.cols > 0 && q.cols % k.cols == 0 && heads % group_of(q, k) == 0),
        "q and k must be equally wide, or each head of k must serve as many heads of q");
  check(v.cols % (heads / group_of(q, k)) == 0, "the heads must divide the widths evenly");
  if (!q.empty())
    check_count("attention", "lists of visible keys, one for each query", visible.size(), q.rows);
  check(k.empty() || k.rows == v.rows, "k and v must have as many rows");
  check(options.bias.empty()
            ? !q.empty()
            : options.bias.rows == std::ssize(visible) * heads && options.bias.cols >= most_visible(visible),
        "a bias must be [queries · heads, most keys visible], and is needed if there is no q");
  check_visible("attention", visible, v.rows);
}

}  // namespace

int most_visible(Visible visible) {
  std::size_t most = 0;
  for (const std::span<const int> rows : visible) most = std::max(most, rows.size());
  return static_cast<int>(most);
}

Visible whole_sentences(Context& ctx, const Sentences& keys, std::span<const int> sentence_of) {
  check_indices("whole_sentences", "sentence", sentence_of, keys.count());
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
  return attention(ctx, q, k, v, visible, options, 0);
}

Tensor attention(Context& ctx, Tensor q, Tensor k, Tensor v, Visible visible, const AttentionOptions& options,
                 float dropout_rate) {
  check_attention(q, k, v, visible, options);
  const Tensor out = ctx.alloc(static_cast<int>(visible.size()), v.cols * group_of(q, k));
  const kernel::AttentionArrays values{q, k, v, options.bias, out};
  kernel::AttentionShape shape{visible, options.heads, options.scale, group_of(q, k)};

  const bool keep = ctx.training() || ctx.attention_record != nullptr;
  const Matrix weights = ctx.scratch((keep ? out.rows : 1) * options.heads,
                                     kernel::attention_weight_cols(most_visible(visible)));
  if (ctx.training() && dropout_rate > 0) {
    shape.kept = ctx.scratch(weights.rows, weights.cols);
    kernel::fill(shape.kept, 1);
    kernel::add_dropout(shape.kept, {}, shape.kept, {dropout_rate, ctx.random().bits(0)});
  }
  kernel::attention(ctx, values, shape, weights);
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
  check_shapes(q.cols == k.cols && q.rows == std::ssize(visible), "additive_scores",
               "q must be as wide as k, with a row for each query", {{"q", q}, {"k", k}});
  check_vector("additive_scores", &v, q);
  check_visible("additive_scores", visible, k.rows);
  const Tensor scores = ctx.zeros(q.rows, most_visible(visible));
  const kernel::AdditiveArrays values{q, k, v.values.data, scores};
  kernel::additive_scores(values, visible);

  ctx.on_backward([=, &v](Context& ctx) {
    kernel::additive_scores_backward(values, visible,
                                     {ctx.grad(q), ctx.grad(k), ctx.grad(v).data, ctx.grad(scores)});
  });
  return scores;
}

int DistanceBuckets::bucket(int query_position, int key_position) const {
  const int side = both_sides ? count / 2 : count;
  const int first = key_position > query_position ? side : 0;
  const int distance = std::abs(key_position - query_position);
  const int exact = side / 2;
  if (distance < exact) return first + distance;
  // Some distances lie right on a border, so the rounding must be that of T5's own floats.
  const float share = std::log(static_cast<float>(distance) / exact) /
                      static_cast<float>(std::log(static_cast<double>(max_distance) / exact));
  return first + std::min(side - 1, exact + static_cast<int>(share * (side - exact)));
}

Tensor relative_bias(Context& ctx, const Weight& table, DistanceBuckets buckets,
                     std::span<const int> query_positions, Visible visible) {
  check_count("relative_bias", "rows of the table, one for each bucket", table.rows(), buckets.count);
  check_count("relative_bias", "positions, one for each query", query_positions.size(), visible.size());
  const int heads = table.cols();
  const Tensor bias = ctx.zeros(static_cast<int>(visible.size()) * heads, most_visible(visible));
  const auto for_each_entry = [=, positions = ctx.copy(query_positions)](Matrix scores, Matrix rows,
                                                                         auto use) {
    for (int query = 0; query < std::ssize(visible); ++query) {
      for (int key = 0; key < std::ssize(visible[query]); ++key) {
        float* row = rows[buckets.bucket(positions[query], key)];
        for (int head = 0; head < heads; ++head) use(scores[query * heads + head][key], row[head]);
      }
    }
  };
  for_each_entry(bias, table.values, [](float& score, float value) { score = value; });

  ctx.on_backward([=, &table](Context& ctx) {
    for_each_entry(ctx.grad(bias), ctx.grad(table),
                   [](float d_score, float& d_value) { d_value += d_score; });
  });
  return bias;
}

}  // namespace tolk
