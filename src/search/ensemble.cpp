#include "search/ensemble.h"

#include <cmath>

#include "base/error.h"
#include "kernels/softmax.h"

namespace tolk {
namespace {

// The logarithm of the mean of e^term(i). `most` is the greatest term.
template <class Term>
float log_mean_exp(std::size_t count, float most, const Term& term) {
  if (count == 1 || !std::isfinite(most)) return most;
  float sum = 0;
  for (std::size_t index = 0; index < count; ++index) sum += std::exp(term(index) - most);
  return most + std::log(sum / static_cast<float>(count));
}

}  // namespace

int Ensemble::max_source_tokens() const {
  return std::ranges::min(models_, {}, &Model::max_source_tokens)->max_source_tokens();
}

std::span<float> Ensemble::log_probabilities(Context& ctx, const PairBatch& batch) const {
  std::vector<std::span<float>> each;
  for (const Model* model : models_) each.push_back(model->log_probabilities(ctx, batch));
  const std::span<float> mean = each.front();
  for (std::size_t label = 0; label < mean.size(); ++label) {
    const float most = std::ranges::max(each, {}, [&](std::span<float> one) { return one[label]; })[label];
    mean[label] = log_mean_exp(each.size(), most, [&](std::size_t model) { return each[model][label]; });
  }
  return mean;
}

NextTokenScores::NextTokenScores(Context& ctx, const Ensemble& ensemble, std::span<const Tensor> hidden,
                                 int first_row, int rows)
    : members_(ctx.array<Member>(hidden.size())), first_row_(first_row) {
  for (std::size_t index = 0; index < members_.size(); ++index) {
    Member& member = members_[index];
    member = {ensemble.models()[index]->logits(ctx, hidden[index].slice_rows(first_row, rows)),
              ctx.array<float>(rows)};
    for (int row = 0; row < rows; ++row) {
      member.normalisers[row] = kernel::log_sum_exp(member.logits.row(row));
      check_normaliser(member.normalisers[row]);
    }
  }
}

float NextTokenScores::log_probability(int row, int id) const {
  return log_mean_exp(members_.size(), upper_bound(row, id),
                      [&](std::size_t model) { return members_[model].at(row - first_row_, id); });
}

void NextTokenScores::copy_row(int row, std::span<float> log_probabilities) const {
  if (members_.size() > 1) {
    for (int id = 0; id < std::ssize(log_probabilities); ++id)
      log_probabilities[id] = log_probability(row, id);
    return;
  }
  const float* logits = members_.front().logits[row - first_row_];
  const float normaliser = members_.front().normalisers[row - first_row_];
#pragma omp simd
  for (std::size_t id = 0; id < log_probabilities.size(); ++id)
    log_probabilities[id] = logits[id] - normaliser;
}

void check_normaliser(float normaliser) {
  if (!std::isfinite(normaliser)) {
    throw Error("the model's output is not finite. Train it again with a lower learning rate.");
  }
}

}  // namespace tolk
