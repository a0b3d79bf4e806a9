#include "kernels/attention.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/attention.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

using Rows = std::span<const int>;

Matrix head_of(Matrix x, int head, int heads) {
  return x.slice_cols(head * (x.cols / heads), x.cols / heads);
}

// Heads are mostly a multiple of 32 columns wide, and several vectors at a time keep the sums independent.
constexpr int chunk_vectors = std::min(4, 32 / lanes);
constexpr int chunk = chunk_vectors * lanes;
using Chunk = std::array<Vector, chunk_vectors>;

HWY_INLINE Chunk load_chunk(const float* x) {
  Chunk loaded;
#pragma GCC unroll 4
  for (int v = 0; v < chunk_vectors; ++v) loaded[v] = hn::LoadU(floats, x + v * lanes);
  return loaded;
}

HWY_INLINE void store_chunk(float* y, const Chunk& x) {
#pragma GCC unroll 4
  for (int v = 0; v < chunk_vectors; ++v) hn::StoreU(x[v], floats, y + v * lanes);
}

HWY_INLINE Chunk multiply_add(Vector factor, const Chunk& x, const Chunk& y) {
  Chunk sum;
#pragma GCC unroll 4
  for (int v = 0; v < chunk_vectors; ++v) sum[v] = hn::MulAdd(factor, x[v], y[v]);
  return sum;
}

// Adding up a vector's lanes is slow, and four vectors can share that work.
#if HWY_TARGET == HWY_SCALAR
constexpr int dot_group = 1;
HWY_INLINE void store_sums(float* sums, const std::array<Vector, dot_group>& v) { *sums = sum_of(v[0]); }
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

HWY_INLINE void store_sums(float* sums, const std::array<Vector, dot_group>& v) {
  const auto merge = [](Vector a, Vector b) HWY_ATTR {
    return hn::InterleaveLower(floats, a, b) + hn::InterleaveUpper(floats, a, b);
  };
  store_folded(sums, floats, merge(merge(v[0], v[2]), merge(v[1], v[3])));
}
#endif

// products[head][j] = scale · x · matrix[rows[j]], within each head's columns. `sharing` heads of x meet
// one of the matrix. A few more products may be written, up to a whole vector.
void dot_rows(Matrix products, const float* x, Matrix matrix, Rows rows, float scale, int sharing) {
  const int size = matrix.cols * sharing / products.rows;
  for (std::size_t j = 0; j < rows.size(); j += dot_group) {
    std::array<const float*, dot_group> group;
#pragma GCC unroll 4
    for (int n = 0; n < dot_group; ++n) group[n] = matrix[rows[std::min(j + n, rows.size() - 1)]];
    for (int head = 0, shared = 0, first = 0; head < products.rows; ++head) {
      const float* own = x + head * size;
      int col = 0;
      std::array<Vector, dot_group> sums;
#pragma GCC unroll 4
      for (Vector& sum : sums) sum = all(0);
      const auto add = [&](auto at) HWY_ATTR {
        const Vector part = at.load(own + col) * all(scale);
#pragma GCC unroll 4
        for (int n = 0; n < dot_group; ++n)
          sums[n] = hn::MulAdd(part, at.load(group[n] + first + col), sums[n]);
      };
      for (; col + 2 * lanes <= size; col += 2 * lanes) {
        add(WholeVector{0});
        add(WholeVector{lanes});
      }
      if (HWY_UNLIKELY(col < size)) for_vectors(size - col, add);
      store_sums(products[head] + j, sums);
      if (++shared < sharing) continue;
      shared = 0;
      first += size;
    }
  }
}

// y += Σ weights[j] · matrix[rows[j]]
HWY_INLINE void add_weighted_rows(float* y, const float* weights, Matrix matrix, Rows rows) {
  int col = 0;
  for (; col + chunk <= matrix.cols; col += chunk) {
    // Two independent sums hide the latency of each.
    Chunk even = load_chunk(y + col);
    Chunk odd;
#pragma GCC unroll 4
    for (Vector& sum : odd) sum = all(0);
    std::size_t j = 0;
    for (; j + 2 <= rows.size(); j += 2) {
      even = multiply_add(all(weights[j]), load_chunk(matrix[rows[j]] + col), even);
      odd = multiply_add(all(weights[j + 1]), load_chunk(matrix[rows[j + 1]] + col), odd);
    }
    if (j < rows.size()) even = multiply_add(all(weights[j]), load_chunk(matrix[rows[j]] + col), even);
    store_chunk(y + col, multiply_add(all(1), odd, even));
  }
  for_vectors(matrix.cols - col, [=](auto at) HWY_ATTR {
    Vector sum = at.load(y + col);
    for (std::size_t j = 0; j < rows.size(); ++j) {
      sum = hn::MulAdd(all(weights[j]), at.load(matrix[rows[j]] + col), sum);
    }
    at.store(y + col, sum);
  });
}

// matrix[rows[j]] += weights[j] · x
HWY_INLINE void add_to_rows(Matrix matrix, Rows rows, const float* weights, const float* x) {
  int col = 0;
  for (; col + chunk <= matrix.cols; col += chunk) {
    const Chunk part = load_chunk(x + col);
    for (std::size_t j = 0; j < rows.size(); ++j) {
      float* y = matrix[rows[j]] + col;
      store_chunk(y, multiply_add(all(weights[j]), part, load_chunk(y)));
    }
  }
  for_vectors(matrix.cols - col, [=](auto at) HWY_ATTR {
    const Vector part = at.load(x + col);
    for (std::size_t j = 0; j < rows.size(); ++j) at.add(matrix[rows[j]] + col, all(weights[j]) * part);
  });
}

int attention_weight_cols(int keys) { return (keys + lanes - 1) / lanes * lanes; }

// The softmax of each row's first `keys` scores, in place. The rest of the last vector comes out as 0.
void softmax_rows(Matrix scores, int keys) {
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
  }
}

// In search, keys and values have left the CPU's cache since the last step. Prefetched all at once, they
// arrive several times as fast as when each is waited for.
void prefetch_rows(AttentionArrays values, Rows rows, Rows fetched) {
  for (std::size_t j = 0; j < rows.size(); ++j) {
    if (j < fetched.size() && rows[j] == fetched[j]) continue;
    for (const Matrix& matrix : {values.k, values.v}) {
      for (int col = 0; col < matrix.cols; col += cache_line_floats)
        __builtin_prefetch(matrix[rows[j]] + col, 0, 2);
    }
  }
}

// Applies dropout to a row of weights, or of their gradients. It writes whole vectors.
HWY_INLINE float* keep(float* y, const float* x, const float* factors, int keys) {
  for (int j = 0; j < keys; j += lanes)
    hn::StoreU(hn::LoadU(floats, x + j) * hn::LoadU(floats, factors + j), floats, y + j);
  return y;
}

HWY_NOINLINE void copy_scores(Matrix to, Matrix scores, int keys) {
  for (int head = 0; head < scores.rows; ++head) std::copy_n(scores[head], keys, to[head]);
}

HWY_INLINE void add_bias(Matrix scores, Matrix bias, int keys, bool has_scores) {
  for (int head = 0; head < scores.rows; ++head) {
    for (int j = 0; j < keys; ++j) scores[head][j] = bias[head][j] + (has_scores ? scores[head][j] : 0);
  }
}

// Each stage goes over all heads before the next begins, so the CPU has independent work to overlap.
void attention(Arena& arena, AttentionArrays values, AttentionShape shape, Matrix weights) {
  const Arena::Scope scope(arena);
  const int heads = shape.heads;
  const int size = values.out.cols / heads;
  float* dropped = arena.array<float>(weights.cols).data();
  for (int i = 0; i < values.out.rows; ++i) {
    const Rows rows = shape.visible[i];
    const int keys = static_cast<int>(rows.size());
    if (i + 1 < values.out.rows) prefetch_rows(values, shape.visible[i + 1], rows);
    const Matrix scores = weights.slice_rows(weights.rows == heads ? 0 : i * heads, heads);
    if (!values.q.empty()) dot_rows(scores, values.q[i], values.k, rows, shape.scale, shape.group);
    if (!shape.scaled.empty()) copy_scores(shape.scaled.slice_rows(i * heads, heads), scores, keys);
    if (!values.bias.empty())
      add_bias(scores, values.bias.slice_rows(i * heads, heads), keys, !values.q.empty());
    if (!shape.scores.empty()) copy_scores(shape.scores.slice_rows(i * heads, heads), scores, keys);
    for_vectors(values.out.cols, [&](auto at) HWY_ATTR { at.store(values.out[i], all(0)); });
    softmax_rows(scores, keys);
    for (int head = 0; head < heads; ++head) {
      const float* p = scores[head];
      if (!shape.kept.empty()) p = keep(dropped, p, shape.kept[i * heads + head], keys);
      add_weighted_rows(values.out[i] + head * size, p, values.v.slice_cols(head / shape.group * size, size),
                        rows);
    }
  }
}

// `d` comes in as dp = d_out · v. The gradient of the scores, p ⊙ (dp − p · dp), is added to d_bias, and is
// left in `d` times `scale`, which makes it that of q kᵀ.
HWY_INLINE void softmax_backward(float* d, const float* p, int keys, float scale, float* d_bias) {
  Vector expected = all(0);
  for (int j = 0; j < keys; j += lanes) {
    const Vector dp = hn::IfThenElseZero(hn::FirstN(floats, keys - j), hn::LoadU(floats, d + j));
    expected = hn::MulAdd(hn::LoadU(floats, p + j), dp, expected);
  }
  const float mean = sum_of(expected);
  for (int j = 0; d_bias != nullptr && j < keys; ++j) d_bias[j] += p[j] * (d[j] - mean);
  for (int j = 0; j < keys; j += lanes) {
    hn::StoreU(all(scale) * hn::LoadU(floats, p + j) * (hn::LoadU(floats, d + j) - all(mean)), floats, d + j);
  }
}

void attention_backward(Arena& arena, AttentionArrays values, AttentionShape shape, Matrix weights,
                        AttentionArrays gradients) {
  const Arena::Scope scope(arena);
  const int heads = shape.heads;
  const Matrix all_d_scores = arena.scratch(heads, weights.cols);
  float* dropped = arena.array<float>(weights.cols).data();
  for (int i = 0; i < values.out.rows; ++i) {
    const Rows rows = shape.visible[i];
    const int keys = static_cast<int>(rows.size());
    dot_rows(all_d_scores, gradients.out[i], values.v, rows, 1, shape.group);
    for (int head = 0; head < heads; ++head) {
      float* d_scores = all_d_scores[head];
      auto part = [=](Matrix x) { return head_of(x, head, heads); };
      auto shared = [=](Matrix x) { return head_of(x, head / shape.group, heads / shape.group); };
      const float* p = weights[i * heads + head];
      const float* d_out = part(gradients.out)[i];
      const float* factors = shape.kept.empty() ? nullptr : shape.kept[i * heads + head];
      add_to_rows(shared(gradients.v), rows, factors ? keep(dropped, p, factors, keys) : p, d_out);
      if (factors) keep(d_scores, d_scores, factors, keys);

      softmax_backward(d_scores, p, keys, shape.scale,
                       values.bias.empty() ? nullptr : gradients.bias[i * heads + head]);
      add_weighted_rows(part(gradients.q)[i], d_scores, shared(values.k), rows);
      add_to_rows(shared(gradients.k), rows, d_scores, part(values.q)[i]);
    }
  }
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
TOLK_DISPATCH(void, additive_scores, (AdditiveArrays values, Visible visible), (values, visible));
TOLK_DISPATCH(void, additive_scores_backward,
              (AdditiveArrays values, Visible visible, AdditiveArrays gradients),
              (values, visible, gradients));

}  // namespace tolk::kernel
#endif
