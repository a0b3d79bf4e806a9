#include "tolk/key_value_cache.h"

#include <algorithm>

#include "kernels/elementwise.h"
#include "ops/checks.h"
#include "ops/context.h"

namespace tolk {
namespace {

Tensor stack_rows(Context& ctx, Tensor above, Tensor below) {
  const Tensor all = ctx.alloc(above.rows + below.rows, below.cols);
  for (const auto& [part, first] : {std::pair(above, 0), std::pair(below, above.rows)}) {
    const Tensor place = all.slice_rows(first, part.rows);
    check_same_shape("KeyValueCache::append", place, part);
    kernel::copy(place, part);
    ctx.on_backward([part = part, place](Context& ctx) { kernel::add(ctx.grad(part), ctx.grad(place)); });
  }
  return all;
}

}  // namespace

struct KeyValueCache::Layer {
  Buffer rows;
  Tensor recorded;  // in training, in place of `rows`
};

KeyValueCache::KeyValueCache(Context& ctx, int layers, int hypotheses)
    : ctx_(ctx), layers_(layers), histories_(hypotheses) {
  for (Layer& layer : layers_) layer.rows = ctx.take_buffer();
}

KeyValueCache::~KeyValueCache() {
  for (Layer& layer : layers_) ctx_.give_back(std::move(layer.rows));
}

KeyValueCache::NewTokens KeyValueCache::extend(Context& ctx, const Sentences& tokens) {
  check_count("KeyValueCache::extend", "sentences, one for each hypothesis", tokens.count(),
              histories_.size());
  std::vector<int> positions(tokens.rows());
  const auto visible = ctx.array<std::span<const int>>(tokens.rows());
  new_rows_.resize(tokens.rows());
  for (int& row : new_rows_) {
    row = free_rows_.empty() ? rows_++ : free_rows_.back();
    if (!free_rows_.empty()) free_rows_.pop_back();
  }
  for (int hypothesis = 0; hypothesis < tokens.count(); ++hypothesis) {
    std::vector<int>& history = histories_[hypothesis];
    for (int token = tokens.begin(hypothesis); token < tokens.end(hypothesis); ++token) {
      positions[token] = static_cast<int>(history.size());
      history.push_back(new_rows_[token]);
    }
    const std::span<const int> rows = ctx.copy<int>(history);
    for (int token = tokens.begin(hypothesis); token < tokens.end(hypothesis); ++token) {
      visible[token] = rows.first(positions[token] + 1);
    }
  }
  return {std::move(positions), visible};
}

Tensor KeyValueCache::append(Context& ctx, int layer, Tensor rows) {
  check_indices("KeyValueCache::append", "layer", {&layer, 1}, static_cast<int>(layers_.size()));
  check_count("KeyValueCache::append", "rows, one for each new token", rows.rows, new_rows_.size());
  // Training selects nothing and keeps its tensors, whose gradients it needs.
  if (Tensor& recorded = layers_[layer].recorded; ctx.training())
    return recorded = recorded.empty() ? rows : stack_rows(ctx, recorded, rows);
  const int stride = Arena::stride_for(rows.cols);
  Buffer& kept = layers_[layer].rows;
  kept.resize(std::max(kept.size(), static_cast<std::size_t>(rows_) * stride));
  const Matrix all{kept.data(), rows_, rows.cols, stride};
  for (int i = 0; i < rows.rows; ++i) std::ranges::copy(rows.row(i), all[new_rows_[i]]);
  return {all};
}

void KeyValueCache::select(std::span<const int> parents) {
  check_indices("KeyValueCache::select", "hypothesis", parents, static_cast<int>(histories_.size()));
  spare_histories_.resize(parents.size());
  for (std::size_t i = 0; i < parents.size(); ++i) spare_histories_[i] = histories_[parents[i]];
  histories_.swap(spare_histories_);

  std::vector<char> used(rows_);
  for (const std::vector<int>& history : histories_) {
    for (const int row : history) used[row] = 1;
  }
  free_rows_.clear();
  for (int row = rows_ - 1; row >= 0; --row) {
    if (!used[row]) free_rows_.push_back(row);
  }
}

}  // namespace tolk
