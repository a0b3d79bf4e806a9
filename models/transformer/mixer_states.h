#pragma once

#include <numeric>
#include <vector>

#include "ops/checks.h"
#include "ops/context.h"
#include "tolk/operators.h"

namespace tolk {

// What one layer's mixer carries from a hypothesis' last token to its next one.
class MixerStates {
 public:
  // A row for each hypothesis. It is empty before the first token, and for a mixer that keeps no state.
  Tensor get(Context& ctx) const { return states_.empty() ? Tensor{} : gather(ctx, states_, rows_); }

  // Keeps the state after each sentence's last token. Search rewinds the arena, so it needs a copy.
  void keep(Context& ctx, Tensor states, const Sentences& sentences) {
    if (states.empty()) return;
    check_count("Mixed", "states, one for each token", states.rows, sentences.rows());
    rows_.resize(sentences.count());
    for (int s = 0; s < sentences.count(); ++s) rows_[s] = sentences.end(s) - 1;
    states_ = states;
    if (ctx.training()) return;

    copy_.resize(rows_.size() * states.cols);
    states_ = {Matrix::dense(copy_.data(), sentences.count(), states.cols)};
    for (int s = 0; s < states_.rows; ++s) std::ranges::copy(states.row(rows_[s]), states_[s]);
    std::iota(rows_.begin(), rows_.end(), 0);
  }

  void select(std::span<const int> parents) {
    if (!states_.empty()) rows_ = pick(rows_, parents);
  }

 private:
  Tensor states_;
  std::vector<int> rows_;  // for each hypothesis
  Buffer copy_;
};

}  // namespace tolk
