#pragma once

#include <optional>
#include <span>
#include <vector>

#include "search/ensemble.h"
#include "search/sampling.h"

// search/ finds a model's best translations, as token ids. Start with beam_search(), below: it is the only
// decoding loop, and greedy search is a beam of 1. EOS, the length penalty and early stopping are handled
// there. Constraint is the hook for constrained decoding, ensemble.h averages several models, and sampling.h
// draws tokens at random.
namespace tolk {

// Constrained decoding: an automaton over token ids, starting in state 0, that says which sequences the
// search may produce. It only rules tokens out: the probabilities of the others are not renormalised.
class Constraint {
 public:
  virtual ~Constraint() = default;

  // The state after `id`, or none if `id` may not come next. At most `tokens_left` more tokens may follow it
  // before EOS, and a state from which EOS cannot be reached within those must be refused.
  virtual std::optional<int> next(int state, int id, int tokens_left) const = 0;

  // The only id that may come next, if there is just one. The search then skips the rest of the vocabulary.
  virtual std::optional<int> forced_token(int /*state*/) const { return std::nullopt; }
};

struct SearchRecord;

struct SearchOptions {
  int bos_id = 0;                          // the decoder's first input
  int eos_id = 0;                          // finishes a hypothesis
  int beam = 1;                            // the beam size, and the length of the n-best list
  double length_penalty = 1;               // the exponent in rank_score; 0 turns length normalisation off
  const Constraint* constraint = nullptr;  // for all sentences; without one, even an empty output is allowed
  SearchRecord* record = nullptr;          // gets the search's tree. It needs one sentence and one model

  // If set, the search draws `beam` independent samples instead of looking for the best hypotheses. A
  // sample depends only on its sentence, that sentence's entry in `random`, and its own number.
  std::optional<Sampling> sampling;
  std::span<const Random> random;

  // If given, each sentence's shortlist: distinct ids, with EOS. The softmax then spans only those. Where the
  // constraint allows none of them, the whole vocabulary is tried. It needs one model, and no sampling.
  std::span<const std::vector<int>> shortlists;

  // Unless 0, no run of this many ids occurs twice in a hypothesis.
  int no_repeat_ngram = 0;
};

struct Hypothesis {
  std::vector<int> ids;        // without BOS and EOS
  double log_probability = 0;  // of the ids and EOS, in nats
  double rank_score = 0;       // log_probability / length^length_penalty, where the length counts EOS
  bool complete = true;  // false if it was cut at the maximum length, where the model would have gone on
  int sample = 0;        // its number among its sentence's samples
};

// Returns the n-best list of each sentence of `source`: up to `beam` hypotheses, best first. Those of
// sentence i have at most max_lengths[i] ids. No result depends on the other sentences, apart from rounding.
// Samples come in the order of their numbers, and may be equal.
//
// `constraints`, if given, has one for each sentence and replaces options.constraint. A sentence whose
// constraint cannot be met gets an empty list.
std::vector<std::vector<Hypothesis>> beam_search(Context& ctx, const Ensemble& ensemble, const Tokens& source,
                                                 std::span<const int> max_lengths,
                                                 const SearchOptions& options,
                                                 std::span<const Constraint* const> constraints = {});

}  // namespace tolk
