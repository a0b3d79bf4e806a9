#include "search/beam_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "base/error.h"
#include "kernels/softmax.h"

namespace tolk {
namespace {

constexpr float ruled_out = -std::numeric_limits<float>::infinity();

// All hypotheses have the same length at any time. Each live one is a row of the decoder, and the rows of
// a sentence are neighbours, best first.
class BeamSearch {
 public:
  BeamSearch(const Model& model, std::span<const int> limits, const SearchOptions& options)
      : model_(model),
        limits_(limits),
        options_(options),
        // One more than the beam, since one of them may be the end mark.
        wanted_(std::min(options.beam + 1, model.target_vocabulary())),
        finished_(limits.size()),
        extensions_(limits.size()) {
    trail_.push_back({.id = options.start_id});
    for (int sentence = 0; sentence < std::ssize(limits); ++sentence) live_.push_back({.sentence = sentence});
  }

  std::vector<std::vector<Hypothesis>> run(Context& ctx, DecoderState& decoder) && {
    while (true) {
      const Worker::Scope step(ctx);
      extend_all(ctx, decoder.advance(ctx, last_tokens()));
      prune_all();
      if (live_.empty()) return std::move(finished_);
      decoder.select(parents_);
      ++length_;
    }
  }

 private:
  // Hypotheses share their beginnings: each token points to the one before it.
  struct Link {
    int id = 0;
    int previous = 0;
  };

  struct Live {
    int sentence = 0;
    int last = 0;   // in trail_
    int state = 0;  // of the constraint
    double log_probability = 0;
  };

  // A live hypothesis with one more token.
  struct Extension {
    double log_probability;
    int row;
    int id;
    int state;
    bool forced;  // an end mark that only the limit put there
  };

  const Tokens& last_tokens() {
    tokens_.clear();
    for (const Live& live : live_) tokens_.add({&trail_[live.last].id, 1});
    return tokens_;
  }

  // A model seldom favours what is ruled out, so a row's best tokens and a spare one nearly always do.
  void extend_all(Context& ctx, Tensor hidden) {
    const TopTokens top = model_.top_tokens(ctx, hidden, std::min(wanted_ + 1, model_.target_vocabulary()));
    for (int row = 0; row < hidden.rows; ++row) {
      if (!std::isfinite(top.normalisers[row])) {
        throw Error("the model's output is not finite. Train it again with a lower learning rate.");
      }
      const Live& live = live_[row];
      const bool forced = length_ == limits_[live.sentence] && top[row].front().index != options_.end_id;
      if (!allow(live, top[row])) allow(live, best_allowed(ctx, live, hidden.slice_rows(row, 1), top[row]));
      for (const auto& [token, state] : allowed_) {
        const double log_probability = live.log_probability + (double{token.value} - top.normalisers[row]);
        extensions_[live.sentence].push_back({log_probability, row, token.index, state, forced});
      }
    }
  }

  // Fills allowed_ from `best`, and says whether that had enough.
  bool allow(const Live& live, std::span<const kernel::Scored> best) {
    allowed_.clear();
    for (const kernel::Scored token : best) {
      if (token.value == ruled_out || std::ssize(allowed_) == wanted_) break;
      if (const std::optional<int> state = next_state(live, token.index))
        allowed_.emplace_back(token, *state);
    }
    return std::ssize(allowed_) == wanted_;
  }

  // Goes over the whole vocabulary, and leaves the result in `best`.
  std::span<kernel::Scored> best_allowed(Context& ctx, const Live& live, Tensor hidden,
                                         std::span<kernel::Scored> best) const {
    const Worker::Scope scope(ctx);
    const std::span<float> logits = model_.logits(ctx, hidden).row(0);
    std::ranges::fill(best, kernel::Scored{ruled_out});
    for (int id = 0; id < std::ssize(logits); ++id) {
      if (logits[id] > best.back().value && next_state(live, id))
        kernel::keep_if_among(best, {logits[id], id});
    }
    return best;
  }

  std::optional<int> next_state(const Live& live, int id) const {
    const int room = limits_[live.sentence] - length_ - (id == options_.end_id ? 0 : 1);
    if (room < 0) return std::nullopt;
    return options_.constraint ? options_.constraint->next(live.state, id, room) : 0;
  }

  void prune_all() {
    survivors_.clear();
    parents_.clear();
    for (std::size_t sentence = 0; sentence < extensions_.size(); ++sentence) {
      prune(extensions_[sentence], finished_[sentence]);
      extensions_[sentence].clear();
    }
    live_.swap(survivors_);
  }

  // Of one sentence's extensions, end marks within the beam finish, and the best of the others go on.
  void prune(std::vector<Extension>& extensions, std::vector<Hypothesis>& finished) {
    std::ranges::sort(extensions, {},
                      [](const Extension& e) { return std::tuple(-e.log_probability, e.row, e.id); });
    const auto ends = [&](const Extension& extension) { return extension.id == options_.end_id; };
    for (const Extension& extension : within_beam(extensions)) {
      if (ends(extension)) finish(extension, finished);
    }
    std::erase_if(extensions, ends);
    if (extensions.empty() || !ranks_among(rank_score(extensions.front()), finished)) return;

    for (const Extension& extension : within_beam(extensions)) {
      const Live& parent = live_[extension.row];
      const int last = static_cast<int>(trail_.size());
      trail_.push_back({extension.id, parent.last});
      survivors_.push_back({parent.sentence, last, extension.state, extension.log_probability});
      parents_.push_back(extension.row);
    }
  }

  std::span<const Extension> within_beam(std::span<const Extension> sorted) const {
    return sorted.first(std::min<std::size_t>(sorted.size(), options_.beam));
  }

  double rank_score(const Extension& extension) const {
    return extension.log_probability / std::pow(length_ + 1, options_.length_penalty);
  }

  // This is also the stopping rule: a sentence goes on while its best live hypothesis, as it stands, would
  // be kept. Waiting until none could ever be would run most sentences to their limit.
  bool ranks_among(double score, const std::vector<Hypothesis>& finished) const {
    return std::ssize(finished) < options_.beam || score > finished.back().rank_score;
  }

  void finish(const Extension& end, std::vector<Hypothesis>& finished) const {
    const double score = rank_score(end);
    if (!ranks_among(score, finished)) return;
    std::vector<int> ids(length_);
    for (int place = length_ - 1, link = live_[end.row].last; place >= 0; --place) {
      ids[place] = trail_[link].id;
      link = trail_[link].previous;
    }
    const auto place = std::ranges::upper_bound(finished, score, std::greater(), &Hypothesis::rank_score);
    finished.insert(place, {std::move(ids), end.log_probability, score, !end.forced});
    if (std::ssize(finished) > options_.beam) finished.pop_back();
  }

  const Model& model_;
  std::span<const int> limits_;
  SearchOptions options_;
  int wanted_;  // extensions of each live hypothesis

  int length_ = 0;
  std::vector<Link> trail_;
  std::vector<Live> live_;
  std::vector<std::vector<Hypothesis>> finished_;  // for each sentence, best first

  // Refilled at every step.
  std::vector<std::vector<Extension>> extensions_;       // for each sentence
  std::vector<std::pair<kernel::Scored, int>> allowed_;  // tokens, with the state that each leads to
  std::vector<Live> survivors_;
  std::vector<int> parents_;
  Tokens tokens_;
};

}  // namespace

std::vector<std::vector<Hypothesis>> beam_search(Context& ctx, const Model& model, const Tokens& source,
                                                 std::span<const int> limits, const SearchOptions& options) {
  if (source.sentences.count() == 0) return {};
  const Worker::Scope scope(ctx);
  const std::unique_ptr<DecoderState> decoder = model.start(ctx, source);
  return BeamSearch(model, limits, options).run(ctx, *decoder);
}

}  // namespace tolk
