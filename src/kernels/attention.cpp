#include "kernels/attention.h"

#include <algorithm>
#include <type_traits>

#include "kernels/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/attention.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

using Rows = std::span<const int>;

// Consecutive queries whose visible keys are all prefixes of one list, such as those of a sentence or of a
// beam. They are computed together, so that each key is loaded once. That changes no bit of any result.
struct QueryBlock {
  static constexpr int most_queries = 16;

  int first;
  int count = 0;
  Rows keys;  // the longest list

  // The block that starts at this query. Past the last query, it is empty.
  QueryBlock(Visible visible, int first) : first(first) {
    const int end = std::min(first + most_queries, static_cast<int>(visible.size()));
    for (; first + count < end && visible[first + count].data() == visible[first].data(); ++count) {
      if (visible[first + count].size() > keys.size()) keys = visible[first + count];
    }
  }

  int end() const { return first + count; }
  int key_count() const { return static_cast<int>(keys.size()); }
  Matrix rows_of(Matrix x, int per_query = 1) const {
    return x.slice_rows(first * per_query, count * per_query);
  }
};

// Keys and values have mostly left the CPU's cache: since the last step of a search, or since the forward
// pass. So each head of a block prefetches a share of the next block's, and arithmetic hides the wait.
HWY_INLINE void prefetch_keys(Matrix x, const QueryBlock& next, const QueryBlock& now, int head, int heads) {
  for (int j = head; j < next.key_count(); j += heads) {
    if (j >= now.key_count() || next.keys[j] != now.keys[j]) prefetch(x.slice_rows(next.keys[j], 1));
  }
}

HWY_INLINE void prefetch_queries(Matrix x, int head, int heads) {
  for (int i = head; i < x.rows; i += heads) prefetch(x.slice_rows(i, 1));
}

// One head's rows of an array that is laid out like the weights.
Matrix rows_of_head(Matrix weights, int queries, int head, int heads) {
  return {weights[head], queries, weights.cols, weights.stride * heads};
}

// Calls use(std::integral_constant of a tile's rows, its first row) to cover `count` rows.
template <int most, class Use>
HWY_INLINE void for_tiles(int count, const Use& use, int first = 0) {
  for (; first + most <= count; first += most) use(std::integral_constant<int, most>(), first);
  if constexpr (most > 1) for_tiles<most / 2>(count, use, first);
}

// Adding up a vector's lanes is slow, and four vectors can share that work.
#if HWY_TARGET == HWY_SCALAR
constexpr int dot_group = 1;
HWY_INLINE void store_sums(float* sums, const std::array<Vector, dot_group>& v, float scale) {
  *sums = scale * sum_of(v[0]);
}
#else
constexpr int dot_group = 4;

template <class Tag>
HWY_INLINE void store_folded(float* sums, Tag tag, hn::Vec<Tag> v) {
  if constexpr (hn::MaxLanes(Tag()) == dot_group) {
    hn::StoreU(v, tag, sums);
  } else {
    const hn::Half<Tag> half;
    store_folded(sums, half, hn::LowerHalf(half, v) + hn::UpperHalf(half, v));
  }
}

HWY_INLINE void store_sums(float* sums, const std::array<Vector, dot_group>& v, float scale) {
  const auto merge = [](Vector a, Vector b) HWY_ATTR {
    return hn::InterleaveLower(floats, a, b) + hn::InterleaveUpper(floats, a, b);
  };
  store_folded(sums, floats, all(scale) * merge(merge(v[0], v[2]), merge(v[1], v[3])));
}
#endif

// products[i][j] = scale · x[i] · matrix[rows[j]]. A few more products may be written, up to a whole vector.
HWY_INLINE void dot_rows(Matrix products, Matrix x, Matrix matrix, Rows rows, float scale) {
  for_tiles<lanes == 16 ? 4 : 2>(x.rows, [&](auto tile, int first) HWY_ATTR {
    for (std::size_t j = 0; j < rows.size(); j += dot_group) {
      std::array<const float*, dot_group> group;
      std::array<std::array<Vector, dot_group>, tile> sums;
#pragma GCC unroll 4
      for (int n = 0; n < dot_group; ++n) {
        group[n] = matrix[rows[std::min(j + n, rows.size() - 1)]];
#pragma GCC unroll 4
        for (int i = 0; i < decltype(tile)::value; ++i) sums[i][n] = all(0);
      }
      for_vectors(
          x.cols, [&](auto at) HWY_ATTR __attribute__((always_inline)) {
#pragma GCC unroll 4
            for (int i = 0; i < decltype(tile)::value; ++i) {
              const Vector part = at.load(x[first + i]);
#pragma GCC unroll 4
              for (int n = 0; n < dot_group; ++n)
                sums[i][n] = hn::MulAdd(part, at.load(group[n]), sums[i][n]);
            }
          });
#pragma GCC unroll 4
      for (int i = 0; i < decltype(tile)::value; ++i) store_sums(products[first + i] + j, sums[i], scale);
    }
  });
}

// y(a) = Σ weight(a, b) · x(b), over `terms` values of b, for `count` rows a. With `add`, it is y(a) +=. With
// `low_halves`, x holds pairs.
template <bool add, bool low_halves = false>
HWY_INLINE void sum_weighted_rows(int count, int terms, int cols, const auto& y, const auto& weight,
                                  const auto& x) {
  const auto sum_tile = [&](auto tile, int first, auto vectors, int col, auto at) HWY_ATTR
      __attribute__((always_inline)) {
    std::array<std::array<Vector, vectors>, tile> sums;
    const auto for_sums = [&](const auto& use) HWY_ATTR __attribute__((always_inline)) {
#pragma GCC unroll 4
      for (int a = 0; a < decltype(tile)::value; ++a) {
#pragma GCC unroll 4
        for (int v = 0; v < decltype(vectors)::value; ++v) use(sums[a][v], first + a, col + v * lanes);
      }
    };
    for_sums([&](Vector& sum, int a, int place) HWY_ATTR { sum = add ? at.load(y(a) + place) : all(0); });
    for (int b = 0; b < terms; ++b) {
      for_sums([&, row = x(b)](Vector& sum, int a, int place) HWY_ATTR {
        Vector term = at.load(row + place);
        if constexpr (low_halves)
          term = hn::BitCast(floats, hn::ShiftLeft<16>(hn::BitCast(hn::RebindToUnsigned<Floats>(), term)));
        sum = hn::MulAdd(all(weight(a, b)), term, sum);
      });
    }
    for_sums([&](Vector& sum, int a, int place) HWY_ATTR { at.store(y(a) + place, sum); });
  };
  for_tiles<lanes == 16 ? 4 : 2>(count, [&](auto tile, int first) HWY_ATTR {
    for_tiles<4>(cols / lanes, [&](auto vectors, int vector) HWY_ATTR {
      sum_tile(tile, first, vectors, vector * lanes, WholeVector{0});
    });
    if (const std::size_t rest = cols % lanes; HWY_UNLIKELY(rest != 0))
      sum_tile(tile, first, std::integral_constant<int, 1>(), cols / lanes * lanes, PartVector{0, rest});
  });
}

// y[i] = Σ weights[i][j] · matrix[rows[j]]
template <bool add, bool low_halves = false>
HWY_INLINE void mix_rows(Matrix y, Matrix weights, Matrix matrix, Rows rows) {
  sum_weighted_rows<add, low_halves>(
      y.rows, static_cast<int>(rows.size()), y.cols, [=](int i) { return y[i]; },
      [=](int i, int j) { return weights[i][j]; }, [=](int j) { return matrix[rows[j]]; });
}

// matrix[rows[j]] += Σ weights[i][j] · x[i]. A row may be listed twice, so each sum is added only once it is
// whole.
HWY_NOINLINE void add_to_rows(Matrix matrix, Rows rows, Matrix weights, Matrix x, Matrix scratch) {
  const int keys = static_cast<int>(rows.size());
  sum_weighted_rows<false>(
      keys, x.rows, x.cols, [=](int j) { return scratch[j]; }, [=](int j, int i) { return weights[i][j]; },
      [=](int i) { return x[i]; });
  for_matrix({nullptr, keys, x.cols},
             [=](int j, auto at) HWY_ATTR { at.add(matrix[rows[j]], at.load(scratch[j])); });
}

int attention_weight_cols(int keys) { return (keys + lanes - 1) / lanes * lanes; }

// The softmax of each row's first `keys` scores, in place. The others, up to `all_keys`, come out as 0.
HWY_INLINE void softmax_rows(Matrix scores, int keys, int all_keys) {
  const int last = attention_weight_cols(keys) - lanes;
  const auto is_key = hn::FirstN(floats, keys - last);
  for (int i = 0; i < scores.rows; ++i) {
    float* x = scores[i];
    const Vector end = hn::IfThenElse(is_key, hn::LoadU(floats, x + last), all(-1e30F));
    Vector max = end;
    for (int j = 0; j < last; j += lanes) max = hn::Max(max, hn::LoadU(floats, x + j));
    max = hn::MaxOfLanes(floats, max);
    const Vector end_weights = exp(end - max);
    Vector total = end_weights;
    for (int j = 0; j < last; j += lanes) {
      const Vector weights = exp(hn::LoadU(floats, x + j) - max);
      hn::StoreU(weights, floats, x + j);
      total = total + weights;
    }
    const Vector factor = all(1) / hn::SumOfLanes(floats, total);
    for (int j = 0; j < last; j += lanes) hn::StoreU(hn::LoadU(floats, x + j) * factor, floats, x + j);
    hn::StoreU(end_weights * factor, floats, x + last);
    for (int j = last + lanes; j < all_keys; j += lanes) hn::StoreU(all(0), floats, x + j);
  }
}

// Applies dropout to weights, or to their gradients. It writes whole vectors.
Matrix keep(Matrix y, Matrix x, Matrix factors, int keys) {
  for (int i = 0; i < x.rows; ++i) {
    for (int j = 0; j < keys; j += lanes)
      hn::StoreU(hn::LoadU(floats, x[i] + j) * hn::LoadU(floats, factors[i] + j), floats, y[i] + j);
  }
  return y;
}

HWY_NOINLINE void copy_scores(Matrix to, Matrix scores, int keys) {
  for (int head = 0; head < scores.rows; ++head) std::copy_n(scores[head], keys, to[head]);
}

HWY_INLINE void add_bias(Matrix scores, Matrix bias, int keys, bool has_scores) {
  for (int head = 0; head < scores.rows; ++head) {
#pragma omp simd
    for (int j = 0; j < keys; ++j) scores[head][j] = bias[head][j] + (has_scores ? scores[head][j] : 0);
  }
}

// Gives each head its columns, of the queries' arrays and of the keys'.
struct HeadColumns {
  int size;
  int group;

  Matrix of_queries(Matrix x, int head) const { return x.slice_cols(head * size, size); }
  Matrix of_keys(Matrix x, int head) const { return of_queries(x, group == 1 ? head : head / group); }
};

// Each stage goes over all heads before the next begins, so the CPU has independent work to overlap.
void attention(Arena& arena, AttentionArrays values, AttentionShape shape, Matrix weights) {
  const Arena::Scope scope(arena);
  const int heads = shape.heads;
  const HeadColumns key_head{values.q.cols / heads, shape.group};
  const HeadColumns value_head{values.out.cols / heads, shape.group};
  const Matrix scratch = arena.scratch(QueryBlock::most_queries * heads, weights.cols);
  for (QueryBlock block(shape.visible, 0), next = block; block.count > 0; block = next) {
    next = {shape.visible, block.end()};
    Matrix p = weights.rows == 0 ? scratch.slice_rows(0, block.count * heads) : block.rows_of(weights, heads);
    for (int head = 0; head < heads && !values.q.empty(); ++head) {
      prefetch_keys(values.k, next, block, head, heads);
      dot_rows(rows_of_head(p, block.count, head, heads), key_head.of_queries(block.rows_of(values.q), head),
               key_head.of_keys(values.k, head), block.keys, shape.scale);
    }
    for (int i = block.first; i < block.end(); ++i) {
      const int keys = static_cast<int>(shape.visible[i].size());
      const Matrix scores = p.slice_rows((i - block.first) * heads, heads);
      if (!shape.scaled.empty()) copy_scores(shape.scaled.slice_rows(i * heads, heads), scores, keys);
      if (!values.bias.empty())
        add_bias(scores, values.bias.slice_rows(i * heads, heads), keys, !values.q.empty());
      if (!shape.scores.empty()) copy_scores(shape.scores.slice_rows(i * heads, heads), scores, keys);
      softmax_rows(scores, keys, block.key_count());
    }
    if (!shape.kept.empty()) p = keep(scratch, p, block.rows_of(shape.kept, heads), block.key_count());
    for (int head = 0; head < heads; ++head) {
      const Matrix out = value_head.of_queries(block.rows_of(values.out), head);
      const Matrix v = value_head.of_keys(values.v, head);
      if (shape.paired) {
        mix_rows<false, true>(out, rows_of_head(p, block.count, head, heads), v, block.keys);
      } else {
        prefetch_keys(values.v, next, block, head, heads);
        mix_rows<false>(out, rows_of_head(p, block.count, head, heads), v, block.keys);
      }
    }
  }
}

// `d` comes in as dp = d_out · v. The gradient of the scores, p ⊙ (dp − p · dp), is added to d_bias, and is
// left in `d` times `scale`, which makes it that of q kᵀ. From `keys` to `all_keys`, it is 0.
HWY_INLINE void softmax_backward(float* d, const float* p, int keys, int all_keys, float scale,
                                 float* d_bias) {
  const auto dp = [&](int j) HWY_ATTR {
    return hn::IfThenElseZero(hn::FirstN(floats, std::max(0, keys - j)), hn::LoadU(floats, d + j));
  };
  Vector expected = all(0);
  for (int j = 0; j < keys; j += lanes) expected = hn::MulAdd(hn::LoadU(floats, p + j), dp(j), expected);
  const float mean = sum_of(expected);
  for (int j = 0; d_bias != nullptr && j < keys; ++j) d_bias[j] += p[j] * (d[j] - mean);
  for (int j = 0; j < all_keys; j += lanes)
    hn::StoreU(all(scale) * hn::LoadU(floats, p + j) * (dp(j) - all(mean)), floats, d + j);
}

void attention_backward(Arena& arena, AttentionArrays values, AttentionShape shape, Matrix weights,
                        AttentionArrays gradients) {
  const Arena::Scope scope(arena);
  const int heads = shape.heads;
  const HeadColumns key_head{values.q.cols / heads, shape.group};
  const HeadColumns value_head{values.out.cols / heads, shape.group};
  const Matrix all_d_scores = arena.scratch(QueryBlock::most_queries * heads, weights.cols);
  const Matrix dropped = arena.scratch(QueryBlock::most_queries * heads, weights.cols);
  const Matrix sums = arena.scratch(weights.cols, std::max(key_head.size, value_head.size));
  for (QueryBlock block(shape.visible, 0), next = block; block.count > 0; block = next) {
    next = {shape.visible, block.end()};
    const auto of_head = [&](Matrix x, int head) { return rows_of_head(x, block.count, head, heads); };
    const Matrix d_scores = all_d_scores.slice_rows(0, block.count * heads);
    const Matrix p = block.rows_of(weights, heads);
    const Matrix kept = shape.kept.empty() ? Matrix{} : block.rows_of(shape.kept, heads);
    const Matrix used = kept.empty() ? p : keep(dropped, p, kept, block.key_count());
    for (int head = 0; head < heads; ++head) {
      const Matrix d_out = value_head.of_queries(block.rows_of(gradients.out), head);
      prefetch_keys(values.v, next, block, head, heads);
      prefetch_queries(next.rows_of(weights, heads), head, heads);
      dot_rows(of_head(d_scores, head), d_out, value_head.of_keys(values.v, head), block.keys, 1);
      prefetch_keys(gradients.v, next, block, head, heads);
      prefetch_queries(next.rows_of(gradients.out), head, heads);
      add_to_rows(value_head.of_keys(gradients.v, head), block.keys, of_head(used, head), d_out, sums);
    }
    if (!kept.empty()) keep(d_scores, d_scores, kept, block.key_count());
    for (int i = 0, row = 0; i < block.count; ++i) {
      for (int head = 0; head < heads; ++head, ++row) {
        softmax_backward(d_scores[row], p[row], static_cast<int>(shape.visible[block.first + i].size()),
                         block.key_count(), shape.scale,
                         values.bias.empty() ? nullptr : gradients.bias[block.first * heads + row]);
      }
    }
    for (int head = 0; head < heads && !values.q.empty(); ++head) {
      prefetch_keys(values.k, next, block, head, heads);
      prefetch_queries(next.rows_of(gradients.q), head, heads);
      mix_rows<true>(key_head.of_queries(block.rows_of(gradients.q), head), of_head(d_scores, head),
                     key_head.of_keys(values.k, head), block.keys);
      prefetch_keys(gradients.k, next, block, head, heads);
      prefetch_queries(next.rows_of(values.q), head, heads);
      add_to_rows(key_head.of_keys(gradients.k, head), block.keys, of_head(d_scores, head),
                  key_head.of_queries(block.rows_of(values.q), head), sums);
    }
  }
}

void pair_keys_and_values(Matrix pairs, Matrix k, Matrix v) {
  constexpr hn::RebindToSigned<Floats> ints;
  const auto half = hn::Set(ints, 0x8000);
  const auto low_half = hn::Set(ints, 0xFFFF);
  for_matrix(pairs, [=](int i, auto at) HWY_ATTR {
    const Vector key = at.load(k[i]);
    const auto value = hn::ShiftRight<16>(hn::BitCast(ints, at.load(v[i])) + half) & low_half;
    // The upper half is the one that brings the whole float nearest to the key.
    const auto upper =
        hn::AndNot(low_half, hn::Max(hn::Zero(ints), hn::BitCast(ints, hn::Abs(key)) - value + half));
    at.store(pairs[i], hn::CopySignToAbs(hn::BitCast(floats, upper | value), key));
  });
}

void additive_scores(AdditiveArrays values, Visible visible) {
  for (int i = 0; i < values.q.rows; ++i) {
    float* score = values.scores[i];
    for (const int row : visible[i]) {
      Vector sum = all(0);
      for_vectors(values.q.cols, [&](auto at) HWY_ATTR {
        sum = hn::MulAdd(at.load(values.v), tanh(at.load(values.q[i]) + at.load(values.k[row])), sum);
      });
      *score++ = sum_of(sum);
    }
  }
}

// Computing the tanh again is cheaper than keeping one for every query, key and column.
void additive_scores_backward(AdditiveArrays values, Visible visible, AdditiveArrays gradients) {
  for (int i = 0; i < values.q.rows; ++i) {
    const float* next = gradients.scores[i];
    for (const int row : visible[i]) {
      const Vector d_score = all(*next++);
      for_vectors(values.q.cols, [=](auto at) HWY_ATTR {
        const Vector hidden = tanh(at.load(values.q[i]) + at.load(values.k[row]));
        const Vector d_sum = d_score * at.load(values.v) * tanh_slope(hidden);
        at.add(gradients.v, d_score * hidden);
        at.add(gradients.q[i], d_sum);
        at.add(gradients.k[row], d_sum);
      });
    }
  }
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

TOLK_DISPATCH(int, attention_weight_cols, (int keys), (keys));
TOLK_DISPATCH(void, attention, (Arena & arena, AttentionArrays values, AttentionShape shape, Matrix weights),
              (arena, values, shape, weights));
TOLK_DISPATCH(void, attention_backward,
              (Arena & arena, AttentionArrays values, AttentionShape shape, Matrix weights,
               AttentionArrays gradients),
              (arena, values, shape, weights, gradients));
TOLK_DISPATCH(void, pair_keys_and_values, (Matrix pairs, Matrix k, Matrix v), (pairs, k, v));
TOLK_DISPATCH(void, additive_scores, (AdditiveArrays values, Visible visible), (values, visible));
TOLK_DISPATCH(void, additive_scores_backward,
              (AdditiveArrays values, Visible visible, AdditiveArrays gradients),
              (values, visible, gradients));

}  // namespace tolk::kernel
#endif
