#include "ops/attention.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/attention.h"
#include "kernels/elementwise.h"
#include "ops/checks.h"
#include "ops/trace.h"

namespace tolk {
namespace {

void record_weights(AttentionWeights& record, Matrix weights, Visible visible, int heads) {
  record.resize(heads);
  for (int row = 0; row < weights.rows; ++row) {
    record[row % heads].emplace_back(weights[row], weights[row] + visible[row / heads].size());
  }
}

// The rows of x that the last query sees. Within one sentence, every other query sees a prefix of them.
Vectors visible_rows(Matrix x, Visible visible) {
  Vectors rows;
  for (const int row : visible.back()) append_rows(rows, x.slice_rows(row, 1));
  return rows;
}

// A recurrent decoder calls attention once for each query, so the queries' rows are appended.
void trace_attention(Trace& trace, AttentionPlace place, const kernel::AttentionArrays& values,
                     const kernel::AttentionShape& shape, Matrix weights) {
  TracedAttention& traced = trace.attention[place];
  traced.scale = shape.scale;
  traced.group = shape.group;
  traced.rotary = std::exchange(trace.rotary, false);
  traced.heads.resize(shape.heads);
  for (int index = 0; index < shape.heads; ++index) {
    TracedHead& head = traced.heads[index];
    const auto part = [&](Matrix x, int group) {
      const int size = x.cols * group / shape.heads;
      return x.slice_cols(index / group * size, size);
    };
    const auto append_by_key = [&](Vectors& to, Matrix from) {
      for (int query = 0; query < values.out.rows; ++query) {
        const float* row = from[query * shape.heads + index];
        to.emplace_back(row, row + shape.visible[query].size());
      }
    };
    if (!values.q.empty()) {
      append_rows(head.q, part(values.q, 1));
      head.k = visible_rows(part(values.k, shape.group), shape.visible);
    }
    head.v = visible_rows(part(values.v, shape.group), shape.visible);
    if (!shape.scaled.empty()) {
      append_by_key(head.scaled, shape.scaled);
      append_by_key(head.bias, values.bias);
    }
    append_by_key(head.scores, shape.scores);
    append_by_key(head.weights, weights);
    append_rows(head.output, part(values.out, 1));
  }
}

// Additive scores go on to an attention of one head, at the default place.
void trace_additive_scores(Trace& trace, const kernel::AdditiveArrays& values, Visible visible) {
  TracedAttention& traced = trace.attention[AttentionPlace{}];
  traced.scorer.assign(values.v, values.v + values.q.cols);
  traced.heads.resize(1);
  append_rows(traced.heads.front().q, values.q);
  traced.heads.front().k = visible_rows(values.k, visible);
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

Tensor attend(Context& ctx, Tensor q, Tensor k, Tensor v, Visible visible, const AttentionOptions& options,
              float dropout_rate, bool paired) {
  check_attention(q, k, v, visible, options);
  const Tensor out = ctx.alloc(static_cast<int>(visible.size()), v.cols * group_of(q, k));
  const kernel::AttentionArrays values{q, k, v, options.bias, out};
  kernel::AttentionShape shape{visible, options.heads, options.scale, group_of(q, k)};
  shape.paired = paired;

  const bool keep = ctx.training() || ctx.attention_record != nullptr || ctx.trace != nullptr;
  const Matrix weights =
      ctx.scratch(keep ? out.rows * options.heads : 0, kernel::attention_weight_cols(most_visible(visible)));
  if (ctx.training() && dropout_rate > 0) {
    shape.kept = ctx.scratch(weights.rows, weights.cols);
    kernel::fill(shape.kept, 1);
    kernel::add_dropout(shape.kept, {}, shape.kept, {dropout_rate, ctx.random().bits(0)});
  }
  if (ctx.trace) {
    shape.scores = ctx.scratch(weights.rows, weights.cols);
    if (!q.empty() && !options.bias.empty()) shape.scaled = ctx.scratch(weights.rows, weights.cols);
  }
  kernel::attention(ctx, values, shape, weights);
  if (ctx.trace) trace_attention(*ctx.trace, options.place, values, shape, weights);
  if (ctx.attention_record)
    record_weights((*ctx.attention_record)[options.place], weights, visible, options.heads);

  ctx.on_backward([=, bias = options.bias](Context& ctx) {
    const kernel::AttentionArrays gradients{ctx.grad(q), ctx.grad(k), ctx.grad(v), ctx.grad(bias),
                                            ctx.grad(out)};
    kernel::attention_backward(ctx, values, shape, weights, gradients);
  });
  return out;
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
  return attend(ctx, q, k, v, visible, options, dropout_rate, false);
}

Tensor attention_to_pairs(Context& ctx, Tensor q, Tensor pairs, Visible visible,
                          const AttentionOptions& options) {
  return attend(ctx, q, pairs, pairs, visible, options, 0, true);
}

Tensor additive_scores(Context& ctx, Tensor q, Tensor k, const Weight& v, Visible visible) {
  check_shapes(q.cols == k.cols && q.rows == std::ssize(visible), "additive_scores",
               "q must be as wide as k, with a row for each query", {{"q", q}, {"k", k}});
  check_vector("additive_scores", &v, q);
  check_visible("additive_scores", visible, k.rows);
  const Tensor scores = ctx.zeros(q.rows, most_visible(visible));
  const kernel::AdditiveArrays values{q, k, v.values.data, scores};
  kernel::additive_scores(values, visible);
  if (ctx.trace) trace_additive_scores(*ctx.trace, values, visible);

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
