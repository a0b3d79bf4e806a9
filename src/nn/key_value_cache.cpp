#include "nn/key_value_cache.h"

#include "kernels/elementwise.h"

namespace tolk {

KeyValueCache::NewTokens KeyValueCache::extend(Context& ctx, const Sentences& tokens) {
  std::vector<int> positions(tokens.rows());
  const auto visible = ctx.array<std::span<const int>>(tokens.rows());
  for (int hypothesis = 0; hypothesis < tokens.count(); ++hypothesis) {
    std::vector<int>& history = histories_[hypothesis];
    for (int token = tokens.begin(hypothesis); token < tokens.end(hypothesis); ++token) {
      positions[token] = static_cast<int>(history.size());
      history.push_back(rows_ + token);
    }
    const std::span<const int> rows = ctx.copy<int>(history);
    for (int token = tokens.begin(hypothesis); token < tokens.end(hypothesis); ++token) {
      visible[token] = rows.first(positions[token] + 1);
    }
  }
  rows_ += tokens.rows();
  return {std::move(positions), visible};
}

Tensor KeyValueCache::append(Context& ctx, int layer, Tensor rows) {
  // Training reads the whole target at once, and needs the gradient that only these rows have.
  if (ctx.training()) return rows;
  layers_[layer].resize(static_cast<std::size_t>(rows_) * rows.cols);
  const Matrix all = Matrix::dense(layers_[layer].data(), rows_, rows.cols);
  kernel::copy(all.slice_rows(rows_ - rows.rows, rows.rows), rows);
  return {all};
}

void KeyValueCache::select(std::span<const int> parents) {
  spare_histories_.resize(parents.size());
  for (std::size_t i = 0; i < parents.size(); ++i) spare_histories_[i] = histories_[parents[i]];
  histories_.swap(spare_histories_);
}

}  // namespace tolk
