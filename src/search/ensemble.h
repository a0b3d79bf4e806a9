#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "nn/model.h"

namespace tolk {

// One model, or several with the same vocabularies. A token's probability is the mean of the models'.
class Ensemble {
 public:
  Ensemble(const Model& model) : models_{&model} {}
  explicit Ensemble(std::vector<const Model*> models) : models_(std::move(models)) {}

  std::span<const Model* const> models() const { return models_; }
  const Model& front() const { return *models_.front(); }

  // These two are Model's functions of the same names, for the ensemble as a whole.
  int max_source_tokens() const;
  std::span<float> log_probabilities(Context& ctx, const PairBatch& batch) const;

 private:
  std::vector<const Model*> models_;
};

// The ensemble's log-probability of every next token, for a block of rows. Its memory is the arena's, so it
// is valid until the enclosing Arena::Scope ends.
class NextTokenScores {
 public:
  // `hidden` has each model's decoder output, for all rows of the batch.
  NextTokenScores(Context& ctx, const Ensemble& ensemble, std::span<const Tensor> hidden, int first_row,
                  int rows);

  float log_probability(int row, int id) const;

  // The same for the whole vocabulary.
  void copy_row(int row, std::span<float> log_probabilities) const;

  // An upper bound on log_probability() that is much cheaper: the highest among the models.
  float upper_bound(int row, int id) const {
    float most = members_.front().at(row - first_row_, id);
    for (const Member& member : members_.subspan(1)) most = std::max(most, member.at(row - first_row_, id));
    return most;
  }

 private:
  struct Member {
    Matrix logits;
    std::span<float> normalisers;

    float at(int row, int id) const { return logits[row][id] - normalisers[row]; }
  };

  std::span<Member> members_;
  int first_row_;
};

// Throws an Error unless the normaliser of a softmax, the log-sum-exp of its logits, is finite.
void check_normaliser(float normaliser);

}  // namespace tolk
