#include "search/beam_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "kernels/softmax.h"
#include "search/search_record.h"

namespace tolk {
namespace {

constexpr float ruled_out = -std::numeric_limits<float>::infinity();
constexpr int scored_rows = 32;  // how many rows have their logits in memory at once
// The longest top-k list that is made for a row. Even in a wide beam few rows need more candidates, and for
// those the whole vocabulary is scanned.
constexpr int max_top_k = 32;

// The lowest log-probability that is still within the beam, among the candidates offered so far. Without this
// threshold, every hypothesis of a sentence would find and sort a whole beam of candidates.
class BeamThreshold {
 public:
  explicit BeamThreshold(int beam_size) : beam_size_(beam_size) {}

  double value() const { return std::ssize(heap_) < beam_size_ ? ruled_out : heap_.front(); }
  void clear() { heap_.clear(); }

  void offer(double log_probability) {
    heap_.push_back(log_probability);
    std::ranges::push_heap(heap_, std::greater());
    if (std::ssize(heap_) <= beam_size_) return;
    std::ranges::pop_heap(heap_, std::greater());
    heap_.pop_back();
  }

 private:
  int beam_size_;
  std::vector<double> heap_;
};

// The ids that would end an n-gram which `ids` already has (Paulus et al. 2018).
std::vector<int> repeating_ids(std::span<const int> ids, std::size_t n) {
  std::vector<int> repeating;
  for (std::size_t start = 0; start + n <= ids.size(); ++start) {
    if (std::ranges::equal(ids.subspan(start, n - 1), ids.last(n - 1)))
      repeating.push_back(ids[start + n - 1]);
  }
  return repeating;
}

// Each step advances the decoders by one token, expands every active hypothesis into candidates, and prunes
// those to the beam size. So all active hypotheses have the same length. Each is one row of the decoders'
// batch, in which a sentence's rows are adjacent and sorted, best first.
//
// Sampling draws the next hypotheses instead of expanding and pruning. Samples that are equal so far share a
// row.
class BeamSearch {
 public:
  BeamSearch(const Ensemble& ensemble, const Tokens& source, std::span<const int> max_lengths,
             const SearchOptions& options, std::span<const Constraint* const> constraints)
      : ensemble_(ensemble),
        source_(source),
        max_lengths_(max_lengths),
        options_(options),
        constraints_(constraints),
        // One more than the beam size, since one candidate may be EOS.
        num_candidates_(std::min(options.beam + 1, ensemble.front().target_vocabulary())),
        finished_(max_lengths.size()),
        candidates_(max_lengths.size()),
        thresholds_(max_lengths.size(), BeamThreshold(options.beam)) {
    history_.push_back({.id = options.bos_id});
    if (options.record) *options.record = {.nodes = {{.id = options.bos_id}}};
    for (int sentence = 0; sentence < std::ssize(max_lengths); ++sentence) {
      active_.push_back({.sentence = sentence});
    }
    if (options.sampling) {
      std::vector<int> all(options.beam);
      std::iota(all.begin(), all.end(), 0);
      samples_.assign(active_.size(), all);
    }
  }

  std::vector<std::vector<Hypothesis>> run(Context& ctx) && {
    std::vector<std::unique_ptr<DecoderState>> decoders;
    for (const Model* model : ensemble_.models()) decoders.push_back(model->start(ctx, source_));
    for (const std::vector<int>& ids : options_.shortlists)
      shortlists_.push_back(ensemble_.front().output_rows(ctx, ids));
    while (true) {
      const Arena::Scope scope(ctx);
      hidden_.clear();
      const Tokens& tokens = last_tokens();
      for (const auto& decoder : decoders) hidden_.push_back(decoder->advance(ctx, tokens));
      survivors_.clear();
      parents_.clear();
      if (options_.sampling) {
        sample_all(ctx);
      } else {
        expand_all(ctx);
        prune_all();
      }
      active_.swap(survivors_);
      if (active_.empty()) return std::move(finished_);
      for (const auto& decoder : decoders) decoder->select(parents_);
      ++step_;
      if (options_.no_repeat_ngram == 0) continue;
      for (ActiveHypothesis& hypothesis : active_)
        hypothesis.blocked = repeating_ids(ids_of(hypothesis), options_.no_repeat_ngram);
    }
  }

 private:
  // Hypotheses share their prefixes: each token points to the one before it.
  struct BackPointer {
    int id = 0;
    int previous = 0;
  };

  struct ActiveHypothesis {
    int sentence = 0;
    int last = 0;   // its last token, as an index into history_
    int state = 0;  // of the constraint's automaton
    double log_probability = 0;
    std::vector<int> blocked;  // the ids that would repeat an n-gram
  };

  // An active hypothesis with one more token.
  struct Candidate {
    double log_probability;
    int row;
    int id;
    int state;
    bool forced_eos;  // whether the maximum length forced EOS, where the model preferred another token
  };

  const Tokens& last_tokens() {
    tokens_.clear();
    for (const ActiveHypothesis& hypothesis : active_) tokens_.add({&history_[hypothesis.last].id, 1});
    return tokens_;
  }

  std::vector<int> ids_of(const ActiveHypothesis& hypothesis) const {
    std::vector<int> ids(step_);
    for (int place = step_ - 1, link = hypothesis.last; place >= 0; --place) {
      ids[place] = history_[link].id;
      link = history_[link].previous;
    }
    return ids;
  }

  void expand_all(Context& ctx) {
    if (!options_.shortlists.empty()) return expand_by_shortlists(ctx);
    // A sentence's own constraint allows so few tokens that a top-k list seldom holds enough of them.
    if (hidden_.size() == 1 && constraints_.empty()) return expand_by_top_k(ctx);
    expand_by_whole_vocabulary(ctx);
  }

  // The fast path, which takes candidates from the fused projection and top-k. A model seldom favours a token
  // that is ruled out, so one spare token nearly always suffices. Other rows are scanned whole.
  void expand_by_top_k(Context& ctx) {
    const Model& model = ensemble_.front();
    const int wanted = std::max(num_candidates_ + 1, options_.record ? SearchRecord::rivals : 0);
    const TopTokens top =
        model.top_tokens(ctx, hidden_.front(), std::min({wanted, max_top_k, model.target_vocabulary()}));
    if (options_.record) record_rivals(top);
    for (int row = 0; row < std::ssize(active_); ++row) {
      check_normaliser(top.normalisers[row]);
      if (keep_allowed(active_[row], top[row]) ||
          top[row].back().value - top.normalisers[row] < token_threshold(row)) {
        expand(row, top[row].front().index, top.normalisers[row]);
        continue;
      }
      const Arena::Scope scope(ctx);
      expand(row, scan_vocabulary(NextTokenScores(ctx, ensemble_, hidden_, row, 1), row), 0);
    }
  }

  void record_rivals(const TopTokens& top) const {
    for (int row = 0; row < std::ssize(active_); ++row) {
      for (const kernel::Scored token : top[row]) {
        options_.record->nodes[active_[row].last].next.push_back(
            {token.index, token.value - top.normalisers[row],
             next_state(active_[row], token.index).has_value()});
      }
    }
  }

  // The general path, for ensembles and per-sentence constraints. It scores the whole vocabulary.
  void expand_by_whole_vocabulary(Context& ctx) {
    const int rows = static_cast<int>(active_.size());
    for (int first = 0; first < rows; first += scored_rows) {
      const Arena::Scope scope(ctx);
      const int end = std::min(first + scored_rows, rows);
      const NextTokenScores scores(ctx, ensemble_, hidden_, first, end - first);
      for (int row = first; row < end; ++row) expand(row, scan_vocabulary(scores, row), 0);
    }
  }

  // Each sentence has a product of its own. The union of a batch's shortlists would make a larger one, in
  // which a sentence could take tokens from its neighbours' lists.
  void expand_by_shortlists(Context& ctx) {
    for (int first = 0, end = 0; first < std::ssize(active_); first = end) {
      const int sentence = active_[first].sentence;
      while (end < std::ssize(active_) && active_[end].sentence == sentence) ++end;
      const Arena::Scope scope(ctx);
      const kernel::ChosenRows shortlist = shortlists_[sentence];
      const Matrix logits =
          ensemble_.front().logits(ctx, hidden_.front().slice_rows(first, end - first), shortlist);
      for (int row = first; row < end; ++row)
        expand_within(ctx, row, shortlist.rows, logits.row(row - first));
    }
  }

  void expand_within(Context& ctx, int row, std::span<const int> ids, std::span<const float> logits) {
    best_.assign(std::min(num_candidates_ + 1, max_top_k), {ruled_out});
    const float normaliser = kernel::scan_logits(logits, 0, best_);
    check_normaliser(normaliser);
    for (kernel::Scored& token : best_) token.index = ids[token.index];
    const int argmax = best_.front().index;
    if (!keep_allowed(active_[row], best_)) {
      best_.assign(num_candidates_, {ruled_out});
      for (std::size_t place = 0; place < ids.size(); ++place) {
        if (logits[place] > best_.back().value && next_state(active_[row], ids[place]))
          kernel::keep_if_among(best_, {logits[place], ids[place]});
      }
      keep_allowed(active_[row], best_);
    }
    if (!allowed_.empty()) return expand(row, argmax, normaliser);
    const Arena::Scope scope(ctx);
    expand(row, scan_vocabulary(NextTokenScores(ctx, ensemble_, hidden_, row, 1), row), 0);
  }

  // The log-probability below which a token cannot bring this row into the beam.
  double token_threshold(int row) const {
    return thresholds_[active_[row].sentence].value() - active_[row].log_probability;
  }

  // Adds a candidate for each token of allowed_. `argmax` is the token that the model would choose by itself.
  void expand(int row, int argmax, float normaliser) {
    const ActiveHypothesis& hypothesis = active_[row];
    const bool forced_eos = step_ == max_lengths_[hypothesis.sentence] && argmax != options_.eos_id;
    for (const auto& [token, state] : allowed_) {
      const double log_probability = hypothesis.log_probability + (double{token.value} - normaliser);
      if (log_probability < thresholds_[hypothesis.sentence].value()) break;
      candidates_[hypothesis.sentence].push_back({log_probability, row, token.index, state, forced_eos});
      // EOS takes no place in the next beam.
      if (token.index != options_.eos_id) thresholds_[hypothesis.sentence].offer(log_probability);
    }
  }

  // Fills allowed_ with the first tokens of `best` that may come next. Returns whether there were enough.
  bool keep_allowed(const ActiveHypothesis& hypothesis, std::span<const kernel::Scored> best) {
    allowed_.clear();
    for (const kernel::Scored token : best) {
      if (token.value == ruled_out || std::ssize(allowed_) == num_candidates_) break;
      if (const std::optional<int> state = next_state(hypothesis, token.index))
        allowed_.emplace_back(token, *state);
    }
    return std::ssize(allowed_) == num_candidates_;
  }

  // Fills allowed_ from the whole vocabulary, and returns the likeliest token, allowed or not.
  int scan_vocabulary(const NextTokenScores& scores, int row) {
    const ActiveHypothesis& hypothesis = active_[row];
    if (const std::optional<int> id =
            constraints_.empty() ? std::nullopt
                                 : constraints_[hypothesis.sentence]->forced_token(hypothesis.state)) {
      keep_allowed(hypothesis, std::array{kernel::Scored{scores.log_probability(row, *id), *id}});
      return *id;
    }
    best_.assign(num_candidates_, {ruled_out});
    kernel::Scored argmax{ruled_out};
    const auto threshold = static_cast<float>(token_threshold(row));
    for (int id = 0, size = ensemble_.front().target_vocabulary(); id < size; ++id) {
      if (scores.upper_bound(row, id) <= std::max(best_.back().value, threshold)) continue;
      const kernel::Scored token{scores.log_probability(row, id), id};
      if (token.value > argmax.value) argmax = token;
      if (next_state(active_[row], id)) kernel::keep_if_among(best_, token);
    }
    keep_allowed(active_[row], best_);
    return argmax.index;
  }

  // The constraint's state after `id`, or none if `id` is ruled out. At the maximum length only EOS is left.
  std::optional<int> next_state(const ActiveHypothesis& hypothesis, int id) const {
    const int tokens_left = max_lengths_[hypothesis.sentence] - step_ - (id == options_.eos_id ? 0 : 1);
    if (tokens_left < 0 || std::ranges::count(hypothesis.blocked, id) > 0) return std::nullopt;
    const Constraint* constraint =
        constraints_.empty() ? options_.constraint : constraints_[hypothesis.sentence];
    return constraint != nullptr ? constraint->next(hypothesis.state, id, tokens_left) : 0;
  }

  void sample_all(Context& ctx) {
    const std::vector<std::vector<int>> samples = std::exchange(samples_, {});
    const std::span<float> distribution = ctx.array<float>(ensemble_.front().target_vocabulary());
    TokenSampler sampler(options_.sampling.value_or(Sampling()));
    const int rows = static_cast<int>(active_.size());
    for (int first = 0; first < rows; first += scored_rows) {
      const Arena::Scope scope(ctx);
      const int end = std::min(first + scored_rows, rows);
      const NextTokenScores scores(ctx, ensemble_, hidden_, first, end - first);
      for (int row = first; row < end; ++row) {
        scores.copy_row(row, distribution);
        sample_row(row, samples[row], scores, distribution, sampler);
      }
    }
  }

  // Draws a token for each of a row's samples. One for which the constraint allows no token is dropped.
  void sample_row(int row, std::span<const int> samples, const NextTokenScores& scores,
                  std::span<float> distribution, TokenSampler& sampler) {
    const ActiveHypothesis& parent = active_[row];
    const bool forced_eos = step_ == max_lengths_[parent.sentence] &&
                            std::ranges::max(distribution) > distribution[options_.eos_id];
    sampler.set_distribution(distribution, [&](int id) { return next_state(parent, id).has_value(); });
    std::map<int, std::vector<int>> samples_by_token;
    for (const int sample : samples) {
      if (const auto id = sampler.draw(options_.random[parent.sentence].fork(sample).fork(step_)))
        samples_by_token[*id].push_back(sample);
    }
    for (auto& [id, drawn] : samples_by_token) {
      const Candidate candidate = {parent.log_probability + scores.log_probability(row, id), row, id,
                                   next_state(parent, id).value_or(0), forced_eos};
      if (id != options_.eos_id) {
        keep(candidate);
        samples_.push_back(std::move(drawn));
        continue;
      }
      std::vector<Hypothesis>& finished = finished_[parent.sentence];
      for (const int sample : drawn) {
        finished.insert(
            std::ranges::upper_bound(finished, sample, {}, &Hypothesis::sample),
            {ids_of(parent), candidate.log_probability, rank_score(candidate), !forced_eos, sample});
      }
    }
  }

  void prune_all() {
    for (std::size_t sentence = 0; sentence < candidates_.size(); ++sentence) {
      prune(candidates_[sentence], finished_[sentence]);
      candidates_[sentence].clear();
      thresholds_[sentence].clear();
    }
  }

  // Prunes one sentence's candidates. Those within the beam that end in EOS become finished hypotheses, and
  // the best of the others form the next beam.
  void prune(std::vector<Candidate>& candidates, std::vector<Hypothesis>& finished) {
    std::ranges::sort(candidates, {},
                      [](const Candidate& c) { return std::tuple(-c.log_probability, c.row, c.id); });
    const auto is_eos = [&](const Candidate& candidate) { return candidate.id == options_.eos_id; };
    for (const Candidate& candidate : within_beam(candidates)) {
      if (is_eos(candidate)) finish(candidate, finished);
    }
    std::erase_if(candidates, is_eos);
    if (candidates.empty() || !enters_n_best(rank_score(candidates.front()), finished)) return;

    for (const Candidate& candidate : within_beam(candidates)) keep(candidate);
  }

  // Makes the candidate an active hypothesis of the next step.
  void keep(const Candidate& candidate) {
    const ActiveHypothesis& parent = active_[candidate.row];
    const int last = static_cast<int>(history_.size());
    history_.push_back({candidate.id, parent.last});
    if (options_.record)
      options_.record->nodes.push_back({parent.last, candidate.id, candidate.log_probability});
    survivors_.push_back({parent.sentence, last, candidate.state, candidate.log_probability});
    parents_.push_back(candidate.row);
  }

  std::span<const Candidate> within_beam(std::span<const Candidate> sorted) const {
    return sorted.first(std::min<std::size_t>(sorted.size(), options_.beam));
  }

  // Applies the length penalty. The length counts the candidate's own token.
  double rank_score(const Candidate& candidate) const {
    return candidate.log_probability / std::pow(step_ + 1, options_.length_penalty);
  }

  // Whether `score` would enter the n-best list. This is also the early stopping rule: a sentence goes on
  // only while its best active hypothesis would enter with its present score. An exact rule, which waits
  // until no hypothesis could ever enter, would run most sentences to their maximum length.
  bool enters_n_best(double score, const std::vector<Hypothesis>& finished) const {
    return std::ssize(finished) < options_.beam || score > finished.back().rank_score;
  }

  void finish(const Candidate& end, std::vector<Hypothesis>& finished) const {
    const double score = rank_score(end);
    if (!enters_n_best(score, finished)) return;
    if (options_.record)
      options_.record->endings.push_back({active_[end.row].last, end.log_probability, score});
    const auto place = std::ranges::upper_bound(finished, score, std::greater(), &Hypothesis::rank_score);
    finished.insert(place, {ids_of(active_[end.row]), end.log_probability, score, !end.forced_eos});
    if (std::ssize(finished) > options_.beam) finished.pop_back();
  }

  const Ensemble& ensemble_;
  const Tokens& source_;
  std::span<const int> max_lengths_;
  SearchOptions options_;
  std::span<const Constraint* const> constraints_;
  int num_candidates_;                          // for each active hypothesis
  std::vector<kernel::ChosenRows> shortlists_;  // for each sentence, if any

  int step_ = 0;  // which is also the length of every active hypothesis
  std::vector<BackPointer> history_;
  std::vector<ActiveHypothesis> active_;
  std::vector<std::vector<Hypothesis>> finished_;  // for each sentence, best first
  std::vector<std::vector<int>> samples_;          // for each active hypothesis, the samples that share it

  // Refilled at every step.
  std::vector<Tensor> hidden_;                           // of each model
  std::vector<std::vector<Candidate>> candidates_;       // for each sentence
  std::vector<BeamThreshold> thresholds_;                // for each sentence
  std::vector<std::pair<kernel::Scored, int>> allowed_;  // tokens, with the state that each leads to
  std::vector<kernel::Scored> best_;
  std::vector<ActiveHypothesis> survivors_;
  std::vector<int> parents_;  // the row that each survivor continues
  Tokens tokens_;
};

}  // namespace

std::vector<std::vector<Hypothesis>> beam_search(Context& ctx, const Ensemble& ensemble, const Tokens& source,
                                                 std::span<const int> max_lengths,
                                                 const SearchOptions& options,
                                                 std::span<const Constraint* const> constraints) {
  if (source.sentences.count() == 0) return {};
  const Arena::Scope scope(ctx);
  return BeamSearch(ensemble, source, max_lengths, options, constraints).run(ctx);
}

}  // namespace tolk
