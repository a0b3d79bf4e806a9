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

// Heads are mostly a multiple of four vectors wide, and four at a time keep the sums independent.
constexpr int chunk = 4 * lanes;

struct FourVectors {
  Vector a, b, c, d;
};

HWY_INLINE FourVectors load_four(const float* x) {
  return {hn::LoadU(floats, x), hn::LoadU(floats, x + lanes), hn::LoadU(floats, x + 2 * lanes),
          hn::LoadU(floats, x + 3 * lanes)};
}

HWY_INLINE void store_four(float* y, const FourVectors& v) {
  hn::StoreU(v.a, floats, y);
  hn::StoreU(v.b, floats, y + lanes);
  hn::StoreU(v.c, floats, y + 2 * lanes);
  hn::StoreU(v.d, floats, y + 3 * lanes);
}

HWY_INLINE FourVectors multiply_add(Vector factor, const FourVectors& x, const FourVectors& y) {
  return {hn::MulAdd(factor, x.a, y.a), hn::MulAdd(factor, x.b, y.b), hn::MulAdd(factor, x.c, y.c),
          hn::MulAdd(factor, x.d, y.d)};
}

// products[j] = x · matrix[rows[j]]
HWY_INLINE void dot_rows(float* products, const float* x, Matrix matrix, Rows rows) {
  std::fill_n(products, rows.size(), 0.0F);
  int col = 0;
  for (; col + chunk <= matrix.cols; col += chunk) {
    const auto [a, b, c, d] = load_four(x + col);
    for (std::size_t j = 0; j < rows.size(); ++j) {
      const auto [e, f, g, h] = load_four(matrix[rows[j]] + col);
      products[j] += sum_of(hn::MulAdd(a, e, b * f) + hn::MulAdd(c, g, d * h));
    }
  }
  for_vectors(matrix.cols - col, [=](auto at) HWY_ATTR {
    const Vector part = at.load(x + col);
    for (std::size_t j = 0; j < rows.size(); ++j)
      products[j] += sum_of(part * at.load(matrix[rows[j]] + col));
  });
}

// y += Σ weights[j] · matrix[rows[j]]
HWY_INLINE void add_weighted_rows(float* y, const float* weights, Matrix matrix, Rows rows) {
  int col = 0;
  for (; col + chunk <= matrix.cols; col += chunk) {
    FourVectors sum = load_four(y + col);
    for (std::size_t j = 0; j < rows.size(); ++j) {
      sum = multiply_add(all(weights[j]), load_four(matrix[rows[j]] + col), sum);
    }
    store_four(y + col, sum);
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
    const FourVectors part = load_four(x + col);
    for (std::size_t j = 0; j < rows.size(); ++j) {
      float* y = matrix[rows[j]] + col;
      store_four(y, multiply_add(all(weights[j]), part, load_four(y)));
    }
  }
  for_vectors(matrix.cols - col, [=](auto at) HWY_ATTR {
    const Vector part = at.load(x + col);
    for (std::size_t j = 0; j < rows.size(); ++j) at.add(matrix[rows[j]] + col, all(weights[j]) * part);
  });
}

int attention_weight_cols(int keys) { return (keys + lanes - 1) / lanes * lanes; }

// The scores are padded to whole vectors with values that come out as 0.
HWY_INLINE void softmax(float* scores, int cols) {
  Vector max = all(lowest);
  for_vectors(cols, [&](auto at) HWY_ATTR { max = hn::Max(max, at.load(scores)); });
  const Vector factor = all(1 / exponentiate(scores, cols, max_of(max)));
  for_vectors(cols, [=](auto at) HWY_ATTR { at.store(scores, at.load(scores) * factor); });
}

void attention(AttentionArrays values, AttentionShape shape, Matrix weights) {
  const int heads = shape.heads;
  for (int i = 0; i < values.out.rows; ++i) {
    const Rows rows = shape.visible[i];
    const int keys = static_cast<int>(rows.size());
    const int cols = attention_weight_cols(keys);
    std::ranges::fill(values.out.row(i), 0.0F);
    for (int head = 0; head < heads; ++head) {
      float* scores = weights[i * heads + head];
      dot_rows(scores, head_of(values.q, head, heads)[i], head_of(values.k, head, heads), rows);
      for (int j = 0; j < keys; ++j) scores[j] *= shape.scale;
      for (int j = 0; !values.bias.empty() && j < keys; ++j) scores[j] += values.bias[i * heads + head][j];
      std::fill(scores + keys, scores + cols, -1e30F);
      softmax(scores, cols);
      add_weighted_rows(head_of(values.out, head, heads)[i], scores, head_of(values.v, head, heads), rows);
    }
  }
}

// With p the weights and dp = d_out · v:  d_scores = p ⊙ (dp − p · dp)
void attention_backward(Worker& worker, AttentionArrays values, AttentionShape shape, Matrix weights,
                        AttentionArrays gradients) {
  const Worker::Scope scope(worker);
  float* d_scores = worker.array<float>(weights.cols).data();
  const int heads = shape.heads;
  for (int i = 0; i < values.out.rows; ++i) {
    const Rows rows = shape.visible[i];
    const int keys = static_cast<int>(rows.size());
    for (int head = 0; head < heads; ++head) {
      auto part = [=](Matrix x) { return head_of(x, head, heads); };
      const float* p = weights[i * heads + head];
      const float* d_out = part(gradients.out)[i];
      add_to_rows(part(gradients.v), rows, p, d_out);
      dot_rows(d_scores, d_out, part(values.v), rows);

      float expected = 0;
      for (int j = 0; j < keys; ++j) expected += p[j] * d_scores[j];
      for (int j = 0; j < keys; ++j) {
        const float d_score = p[j] * (d_scores[j] - expected);
        if (!values.bias.empty()) gradients.bias[i * heads + head][j] += d_score;
        d_scores[j] = shape.scale * d_score;
      }
      add_weighted_rows(part(gradients.q)[i], d_scores, part(values.k), rows);
      add_to_rows(part(gradients.k), rows, d_scores, part(values.q)[i]);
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

HWY_EXPORT(attention_weight_cols);
HWY_EXPORT(attention);
HWY_EXPORT(attention_backward);
HWY_EXPORT(additive_scores);
HWY_EXPORT(additive_scores_backward);

int attention_weight_cols(int keys) { return HWY_DYNAMIC_DISPATCH(attention_weight_cols)(keys); }

void attention(AttentionArrays values, AttentionShape shape, Matrix weights) {
  HWY_DYNAMIC_DISPATCH(attention)(values, shape, weights);
}

void attention_backward(Worker& worker, AttentionArrays values, AttentionShape shape, Matrix weights,
                        AttentionArrays gradients) {
  HWY_DYNAMIC_DISPATCH(attention_backward)(worker, values, shape, weights, gradients);
}

void additive_scores(AdditiveArrays values, Visible visible) {
  HWY_DYNAMIC_DISPATCH(additive_scores)(values, visible);
}

void additive_scores_backward(AdditiveArrays values, Visible visible, AdditiveArrays gradients) {
  HWY_DYNAMIC_DISPATCH(additive_scores_backward)(values, visible, gradients);
}

}  // namespace tolk::kernel
#endif
