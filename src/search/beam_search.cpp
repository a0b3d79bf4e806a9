#include "search/beam_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

#include "kernels/softmax.h"

namespace tolk {
namespace {

constexpr float ruled_out = -std::numeric_limits<float>::infinity();
constexpr int forecast_rows = 32;
// Hypotheses that are at different stages of a goal each need room.
constexpr int least_width_for_goals = 6;

// All hypotheses have the same length at any time. Each live one is a row of the decoders, and the rows of
// a sentence are neighbours, best first.
class BeamSearch {
 public:
  BeamSearch(const Ensemble& ensemble, const Tokens& source, std::span<const int> limits,
             const SearchOptions& options, std::span<const Goal* const> goals)
      : ensemble_(ensemble),
        source_(source),
        limits_(limits),
        options_(options),
        goals_(goals),
        width_(goals.empty() ? options.beam : std::max(options.beam, least_width_for_goals)),
        // One more than the beam, since one of them may be the end mark.
        wanted_(std::min(width_ + 1, ensemble.front().target_vocabulary())),
        finished_(limits.size()),
        extensions_(limits.size()) {
    trail_.push_back({.id = options.start_id});
    for (int sentence = 0; sentence < std::ssize(limits); ++sentence) {
      const int missing = goals.empty() ? 0 : goals[sentence]->missing({}, false).value_or(0);
      live_.push_back({.sentence = sentence, .pursuit = {.missing = missing}});
    }
  }

  std::vector<std::vector<Hypothesis>> run(Context& ctx) && {
    std::vector<std::unique_ptr<DecoderState>> decoders;
    for (const Model* model : ensemble_.models()) decoders.push_back(model->start(ctx, source_));
    while (true) {
      const Worker::Scope step(ctx);
      hidden_.clear();
      const Tokens& tokens = last_tokens();
      for (const auto& decoder : decoders) hidden_.push_back(decoder->advance(ctx, tokens));
      if (decoders.size() == 1 && goals_.empty()) {
        extend_by_top_tokens(ctx);
      } else {
        extend_by_forecasts(ctx);
      }
      prune_all();
      if (live_.empty()) return std::move(finished_);
      for (const auto& decoder : decoders) decoder->select(parents_);
      ++length_;
    }
  }

 private:
  // Hypotheses share their beginnings: each token points to the one before it.
  struct Link {
    int id = 0;
    int previous = 0;
  };

  // How far a hypothesis has come with its goal.
  struct Pursuit {
    const Phrase* phrase = nullptr;  // the one that it is in the middle of, which is no longer missing
    int written = 0;                 // of that phrase's ids
    int missing = 0;
    float leads = 0;  // two shares of the log-probability: that of phrases' leads, and that of their rest
    float waived = 0;

    // Only those at the same stage have paid for the same things.
    int stage() const { return 2 * missing + (phrase != nullptr && written < phrase->lead ? 1 : 0); }
  };

  struct Live {
    int sentence = 0;
    int last = 0;   // in trail_
    int state = 0;  // of the constraint
    double log_probability = 0;
    Pursuit pursuit;
  };

  // A live hypothesis with one more token.
  struct Extension {
    double log_probability;
    int row;
    int id;
    int state;
    bool forced;  // an end mark that only the limit put there
    Pursuit pursuit;
    int turn = 0;  // how many better ones are at its stage

    double merit() const { return log_probability - pursuit.waived; }
  };

  const Tokens& last_tokens() {
    tokens_.clear();
    for (const Live& live : live_) tokens_.add({&trail_[live.last].id, 1});
    return tokens_;
  }

  std::vector<int> ids_of(const Live& live) const {
    std::vector<int> ids(length_);
    for (int place = length_ - 1, link = live.last; place >= 0; --place) {
      ids[place] = trail_[link].id;
      link = trail_[link].previous;
    }
    return ids;
  }

  // A model seldom favours what is ruled out, so a row's best tokens and a spare one nearly always do.
  void extend_by_top_tokens(Context& ctx) {
    const Model& model = ensemble_.front();
    const TopTokens top =
        model.top_tokens(ctx, hidden_.front(), std::min(wanted_ + 1, model.target_vocabulary()));
    for (int row = 0; row < std::ssize(live_); ++row) {
      check_normaliser(top.normalisers[row]);
      if (allow(live_[row], top[row])) {
        extend(row, top[row].front().index, top.normalisers[row]);
        continue;
      }
      const Worker::Scope scope(ctx);
      extend(row, allow_best(Forecast(ctx, ensemble_, hidden_, row, 1), row), 0);
    }
  }

  void extend_by_forecasts(Context& ctx) {
    const int rows = static_cast<int>(live_.size());
    for (int first = 0; first < rows; first += forecast_rows) {
      const Worker::Scope scope(ctx);
      const int end = std::min(first + forecast_rows, rows);
      const Forecast forecast(ctx, ensemble_, hidden_, first, end - first);
      for (int row = first; row < end; ++row) {
        if (goals_.empty()) {
          extend(row, allow_best(forecast, row), 0);
        } else {
          pursue(forecast, row);
        }
      }
    }
  }

  // By the tokens of allowed_. `favourite` is the model's own choice.
  void extend(int row, int favourite, float normaliser) {
    const Live& live = live_[row];
    const bool forced = length_ == limits_[live.sentence] && favourite != options_.end_id;
    for (const auto& [token, state] : allowed_) {
      const double log_probability = live.log_probability + (double{token.value} - normaliser);
      extensions_[live.sentence].push_back({log_probability, row, token.index, state, forced, live.pursuit});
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

  // Fills allowed_ from the whole vocabulary, and returns the likeliest token, allowed or not.
  int allow_best(const Forecast& forecast, int row) {
    best_.assign(wanted_, {ruled_out});
    kernel::Scored favourite{ruled_out};
    for (int id = 0, size = ensemble_.front().target_vocabulary(); id < size; ++id) {
      if (forecast.bound(row, id) <= best_.back().value) continue;
      const kernel::Scored token{forecast.log_probability(row, id), id};
      if (token.value > favourite.value) favourite = token;
      if (next_state(live_[row], id)) kernel::keep_if_among(best_, token);
    }
    allow(live_[row], best_);
    return favourite.index;
  }

  std::optional<int> next_state(const Live& live, int id) const {
    const int room = limits_[live.sentence] - length_ - (id == options_.end_id ? 0 : 1);
    if (room < 0) return std::nullopt;
    return options_.constraint ? options_.constraint->next(live.state, id, room) : 0;
  }

  // Extends a row by the model's best tokens that the goal accepts, and by each phrase that it lacks.
  void pursue(const Forecast& forecast, int row) {
    const Live& live = live_[row];
    if (live.pursuit.phrase != nullptr) return write_phrase(forecast, row, live.pursuit);
    const std::vector<int> ids = ids_of(live);
    const int favourite = allow_best(forecast, row);
    // One that would end too early has nothing more to say, so it gets only the phrases.
    if (favourite != options_.end_id || live.pursuit.missing == 0) extend_if_accepted(row, favourite, ids);
    if (live.pursuit.missing == 0) return;

    const Goal& goal = *goals_[live.sentence];
    for (const Phrase& phrase : goal.phrases()) {
      std::vector<int> longer = ids;
      longer.insert(longer.end(), phrase.ids.begin(), phrase.ids.end());
      const std::optional<int> missing = goal.missing(longer, false);
      if (!missing || *missing >= live.pursuit.missing) continue;
      write_phrase(forecast, row, {&phrase, 0, *missing, live.pursuit.leads, live.pursuit.waived});
    }
  }

  void extend_if_accepted(int row, int favourite, std::vector<int> ids) {
    const int sentence = live_[row].sentence;
    std::vector<Extension>& extensions = extensions_[sentence];
    const std::size_t first = extensions.size();
    extend(row, favourite, 0);
    for (std::size_t index = extensions.size(); index-- > first;) {
      const bool ended = extensions[index].id == options_.end_id;
      ids.resize(length_);
      if (!ended) ids.push_back(extensions[index].id);
      const std::optional<int> missing = goals_[sentence]->missing(ids, ended);
      extensions[index].pursuit.missing = missing.value_or(0);
      if (!missing || (ended && *missing > 0)) extensions.erase(extensions.begin() + index);
    }
  }

  // Extends a row by the next token of the phrase in `pursuit`.
  void write_phrase(const Forecast& forecast, int row, Pursuit pursuit) {
    const Live& live = live_[row];
    const Phrase& phrase = *pursuit.phrase;
    const int id = phrase.ids[pursuit.written];
    const float cost = forecast.log_probability(row, id);
    const bool leading = pursuit.written < phrase.lead;
    const std::optional<int> state = next_state(live, id);
    if (!state || cost == ruled_out) return;
    (leading ? pursuit.leads : pursuit.waived) += cost;
    if (++pursuit.written == std::ssize(phrase.ids)) pursuit.phrase = nullptr;

    std::vector<Extension>& extensions = extensions_[live.sentence];
    const auto is_the_same = [&](const Extension& other) {
      return other.row == row && other.id == id && other.pursuit.phrase == pursuit.phrase;
    };
    if (std::ranges::any_of(extensions, is_the_same)) return;
    extensions.push_back({live.log_probability + cost, row, id, *state, false, pursuit});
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
    std::ranges::sort(extensions, {}, [](const Extension& e) { return std::tuple(-e.merit(), e.row, e.id); });
    if (!goals_.empty()) take_turns(extensions);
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
      survivors_.push_back(
          {parent.sentence, last, extension.state, extension.log_probability, extension.pursuit});
      parents_.push_back(extension.row);
    }
  }

  // The best of every stage come first, then the second best, and so on. Otherwise those that put off their
  // phrases would fill the beam.
  static void take_turns(std::vector<Extension>& sorted) {
    std::map<int, int> seen;
    for (Extension& extension : sorted) extension.turn = seen[extension.pursuit.stage()]++;
    std::ranges::stable_sort(sorted, {}, &Extension::turn);
  }

  std::span<const Extension> within_beam(std::span<const Extension> sorted) const {
    return sorted.first(std::min<std::size_t>(sorted.size(), width_));
  }

  // The leads are spread over a fixed length, or padding a translation would make them cheaper.
  double rank_score(const Extension& extension) const {
    const double leads = extension.pursuit.leads;
    const double own = (extension.merit() - leads) / std::pow(length_ + 1, options_.length_penalty);
    if (leads == 0) return own;
    const int source_length = source_.sentences.length(live_[extension.row].sentence);
    return own + leads / std::pow(source_length, options_.length_penalty);
  }

  // This is also the stopping rule: a sentence goes on while its best live hypothesis, as it stands, would
  // be kept. Waiting until none could ever be would run most sentences to their limit.
  bool ranks_among(double score, const std::vector<Hypothesis>& finished) const {
    return std::ssize(finished) < options_.beam || score > finished.back().rank_score;
  }

  void finish(const Extension& end, std::vector<Hypothesis>& finished) const {
    const double score = rank_score(end);
    if (!ranks_among(score, finished)) return;
    const auto place = std::ranges::upper_bound(finished, score, std::greater(), &Hypothesis::rank_score);
    finished.insert(place, {ids_of(live_[end.row]), end.log_probability, score, !end.forced});
    if (std::ssize(finished) > options_.beam) finished.pop_back();
  }

  const Ensemble& ensemble_;
  const Tokens& source_;
  std::span<const int> limits_;
  SearchOptions options_;
  std::span<const Goal* const> goals_;
  int width_;   // live hypotheses of a sentence
  int wanted_;  // extensions of each live hypothesis

  int length_ = 0;
  std::vector<Link> trail_;
  std::vector<Live> live_;
  std::vector<std::vector<Hypothesis>> finished_;  // for each sentence, best first

  // Refilled at every step.
  std::vector<Tensor> hidden_;                           // of each model
  std::vector<std::vector<Extension>> extensions_;       // for each sentence
  std::vector<std::pair<kernel::Scored, int>> allowed_;  // tokens, with the state that each leads to
  std::vector<kernel::Scored> best_;
  std::vector<Live> survivors_;
  std::vector<int> parents_;
  Tokens tokens_;
};

}  // namespace

std::vector<std::vector<Hypothesis>> beam_search(Context& ctx, const Ensemble& ensemble, const Tokens& source,
                                                 std::span<const int> limits, const SearchOptions& options,
                                                 std::span<const Goal* const> goals) {
  if (source.sentences.count() == 0) return {};
  const Worker::Scope scope(ctx);
  return BeamSearch(ensemble, source, limits, options, goals).run(ctx);
}

}  // namespace tolk
