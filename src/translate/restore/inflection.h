#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "search/beam_search.h"
#include "text/vocabulary/vocabulary.h"
#include "translate/words/words.h"

namespace tolk {

// Constrained decoding for a translation in which glossary terms have replaced words. The search must write
// the same words again, but may change the endings of those near a new term, so that articles and adjectives
// agree with it: "einen roten Mütze" becomes "eine rote Mütze". No word can be added or lost.
class InflectionConstraint : public Constraint {
 public:
  InflectionConstraint(const Words& words, const Vocabulary& vocabulary);

  std::optional<int> next(int state, int id, int tokens_left) const override;
  std::optional<int> forced_token(int state) const override;

  // The most ids that a hypothesis may need.
  int limit() const;

  // Gives `words` the endings of the best of the finished hypotheses, and returns its index.
  std::size_t apply_best(std::span<const Hypothesis> found, Words& words) const;

 private:
  // A piece that must come, or a word whose ending is free.
  struct Step {
    int id = 0;
    std::string stem;          // with its space; empty for a piece
    std::size_t shortest = 0;  // these two in bytes, with the stem
    std::size_t longest = 0;
    std::size_t pieces = 1;  // the most that it may have: a form that needs more is seldom a word
    std::size_t word = 0;
  };

  struct State {
    unsigned step : 18 = 0;
    unsigned pieces : 6 = 0;  // of the step's word so far
    unsigned bytes : 8 = 0;
  };

  std::optional<int> within_step(State state, int id) const;
  Words inflected(std::span<const int> ids, Words words) const;

  const Vocabulary& vocabulary_;
  std::vector<Step> steps_;
};

}  // namespace tolk
