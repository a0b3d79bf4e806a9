#include "compare/report/common.h"

#include <algorithm>

#include "render/display.h"

namespace tolk {

std::string name_in_prose(const Results& results, int system) {
  return bidi_isolated(results.systems[system].name);
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return text;
}

std::string search_in_words(const Decoding& decoding) {
  std::string search = fmt::format("beam {} with length penalty {}", decoding.beam, decoding.length_penalty);
  if (decoding.no_repeat_ngram == 0) return search;
  return fmt::format("{} and no repeated {}-grams of pieces", search, decoding.no_repeat_ngram);
}

std::string systems_where(const Results& results, const std::function<bool(int system)>& test) {
  std::vector<std::string> names;
  for (int system = 0; system < std::ssize(results.systems); ++system) {
    if (test(system)) names.push_back(name_in_prose(results, system));
  }
  return listed(names);
}

std::optional<Extremes> extremes_of(const Results& results, const SystemMeasure& measure) {
  Extremes found;
  int count = 0;
  for (int system = 0; system < std::ssize(results.systems); ++system) {
    const double value = measure(system).value_or(0);
    if (value <= 0) continue;
    if (count++ == 0) found = {system, system, value, value};
    if (value < found.low) found = {system, found.highest, value, found.high};
    if (value > found.high) found = {found.lowest, system, found.low, value};
  }
  return count > 1 ? std::optional(found) : std::nullopt;
}

std::map<std::string, std::string> grouped_systems(const Results& results,
                                                   const std::function<std::string(int system)>& describe) {
  std::map<std::string, std::string> groups;
  for (int system = 0; system < std::ssize(results.systems); ++system) {
    const std::string text = describe(system);
    if (!text.empty())
      groups[text] = systems_where(results, [&](int other) { return describe(other) == text; });
  }
  return groups;
}

std::size_t most_seeds(const Results& results) {
  std::size_t seeds = 1;
  for (const SystemFacts& system : results.systems) seeds = std::max(seeds, system.models.size());
  return seeds;
}

bool timing_was_disturbed(const Results& results, int system) {
  constexpr double much_waiting = 0.15;
  const auto waited = [&](const TestResults& test) {
    return field_of(test.systems[system].cost, &TranslationCost::waiting) > much_waiting;
  };
  return field_of(results.systems[system].training_speed, &TrainingSpeed::waiting) > much_waiting ||
         std::ranges::any_of(results.tests, waited);
}

bool any_timing_was_disturbed(const Results& results) {
  return !systems_where(results, [&](int system) { return timing_was_disturbed(results, system); }).empty();
}

const PairResults& pair_of(const TestResults& test, int one, int other) {
  return *std::ranges::find_if(test.pairs, [&](const PairResults& pair) {
    return std::minmax(pair.first, pair.second) == std::minmax(one, other);
  });
}

bool is_clearly_better(const TestResults& test, int metric, int one, int other) {
  if (one == other || !pair_of(test, one, other).differences[metric].significant) return false;
  return (test.systems[one].scores[metric].score > test.systems[other].scores[metric].score) ==
         (metric != ter_index);
}

bool logged_speed_disagrees(const SystemFacts& system) {
  if (!system.log || !system.training_speed || system.log->seconds <= 0) return false;
  const double ratio = system.log->tokens / system.log->seconds / system.training_speed->tokens_per_second;
  return ratio > much_more || ratio < 1 / much_more;
}

std::vector<NamedCount> length_counts(const TestResults& test) {
  std::vector<NamedCount> counts;
  for (const LengthBucket& bucket : test.lengths)
    counts.push_back({bucket.label(), static_cast<int>(bucket.lines.size())});
  return counts;
}

}  // namespace tolk
