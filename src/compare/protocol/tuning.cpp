#include "compare/protocol/tuning.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace tolk {
namespace {

constexpr int most_growth = 4;  // values added to each key

// The value that would follow `best` if that is the lowest or the highest of a numeric sweep. Evenly spaced
// values go on by their difference, and others by their ratio.
std::optional<SweepValue> beyond_edge(const Sweep& sweep, const SweepValue& best) {
  std::vector<double> values;
  for (const SweepValue& value : sweep.values) {
    const std::optional<double> number = number_in(value.value());
    if (!number) return std::nullopt;
    values.push_back(*number);
  }
  const double edge = number_in(best.value()).value_or(0);
  std::ranges::sort(values);
  if (edge == values.back()) std::ranges::reverse(values);
  if (values.size() < 2 || edge != values.front() || edge == values[1]) return std::nullopt;
  const double step = edge - values[1];
  const bool even = values.size() > 2 && std::abs(values[1] - values[2] - step) < 1e-6 * std::abs(step);
  double next = even || edge <= 0 || values[1] <= 0 ? std::max(0.0, edge + step) : edge * edge / values[1];
  const bool whole = std::ranges::all_of(values, [](double value) { return value == std::round(value); });
  if (whole || next < 1e-6 * edge) next = std::round(next);
  const std::string text = whole ? fmt::format("{:.0f}", next) : fmt::format("{:.3g}", next);
  if (number_in(text) == edge) return std::nullopt;
  return SweepValue{sweep.key + '=' + text, sweep.short_key + '=' + text};
}

class Search {
 public:
  Search(std::vector<Sweep> grid, const TuningJob& job) : grid_(std::move(grid)), job_(job) {}

  std::optional<TuningOutcome> run() && {
    for (const Combination& values : sweep_combinations(grid_)) trials_.push_back({values});
    std::vector<int> kept(trials_.size());
    std::iota(kept.begin(), kept.end(), 0);
    for (std::size_t stage = 0; stage < tuning_stages.size(); ++stage) {
      std::erase_if(kept, [&](int trial) { return !advance(trials_[trial]); });
      if (kept.empty()) return std::nullopt;
      std::ranges::stable_sort(
          kept, [&](int a, int b) { return beats(trials_[a].stages[stage], trials_[b].stages[stage]); });
      // An early lead often goes to a rate that is too high or too low, so two always go on.
      const bool last = stage + 1 == tuning_stages.size();
      kept.resize(last ? 1 : std::min(kept.size(), std::max<std::size_t>(2, (kept.size() + 1) / 2)));
      cuts_.push_back(trials_[kept.back()].stages[stage]);
    }
    best_ = kept.front();
    std::vector<std::string> at_edge;
    for (std::size_t key = 0; key < grid_.size(); ++key) {
      if (!grow(key)) at_edge.push_back(grid_[key].key);
    }
    return TuningOutcome{job_.criterion, std::move(trials_), best_, at_edge};
  }

 private:
  // Scores under 1 are noise, so then the loss decides.
  bool beats(Standing a, Standing b) const {
    if (job_.criterion == "loss" || a.score == b.score || std::max(a.score, b.score) < 1)
      return a.loss < b.loss;
    return a.score > b.score;
  }

  bool advance(Trial& trial) const {
    const std::optional<Standing> standing = job_.train(trial.values, tuning_stages[trial.stages.size()]);
    if (standing) trial.stages.push_back(*standing);
    trial.diverged = !standing;
    return standing.has_value();
  }

  // Tries values beyond the edge of one key, with the others at their best. Each must pass the cuts that the
  // grid's own candidates passed. Returns whether the best ended up inside, or at the key's own limit.
  bool grow(std::size_t key) {
    for (int added = 0;; ++added) {
      Trial trial{trials_[best_].values, true};
      const std::optional<SweepValue> next = beyond_edge(grid_[key], trial.values[key]);
      if (!next) return true;
      trial.values[key] = *next;
      if (!job_.is_valid(trial.values)) return true;
      if (added == most_growth) return false;
      grid_[key].values.push_back(*next);
      while (advance(trial) && trial.stages.size() < cuts_.size()) {
        if (beats(cuts_[trial.stages.size() - 1], trial.stages.back())) break;
      }
      const bool wins =
          trial.stages.size() == cuts_.size() && beats(trial.stages.back(), trials_[best_].stages.back());
      if (wins) best_ = static_cast<int>(trials_.size());
      trials_.push_back(std::move(trial));
    }
  }

  std::vector<Sweep> grid_;
  const TuningJob& job_;
  std::vector<Trial> trials_;
  std::vector<Standing> cuts_;  // at each stage, the worst that went on
  int best_ = 0;
};

}  // namespace

std::string Trial::label() const {
  std::string text;
  for (const SweepValue& value : values) text += (text.empty() ? "" : " ") + value.label;
  return text;
}

std::optional<TuningOutcome> tune(std::vector<Sweep> grid, const TuningJob& job) {
  return Search(std::move(grid), job).run();
}

std::optional<double> number_in(const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

}  // namespace tolk
