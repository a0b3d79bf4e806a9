#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compare/results.h"

// What the verdict, the warnings, the tables and the charts share.
namespace tolk {

// Sizes, budgets or speeds that differ by this factor get a warning.
inline constexpr double much_more = 1.25;

// A system's name, fit to stand in a sentence.
std::string name_in_prose(const Results& results, int system);

// Joins the items as "a, b and c".
std::string listed(const std::vector<std::string>& items);

// As in "beam 5 with length penalty 1".
std::string search_in_words(const Decoding& decoding);

// The names of the systems that pass `test`, listed. Empty if none does.
std::string systems_where(const Results& results, const std::function<bool(int system)>& test);

struct Extremes {
  int lowest = 0;  // the systems that have the values `low` and `high`
  int highest = 0;
  double low = 0;
  double high = 0;
};

using SystemMeasure = std::function<std::optional<double>(int system)>;

// The lowest and the highest positive value of `measure`. None unless two systems have one.
std::optional<Extremes> extremes_of(const Results& results, const SystemMeasure& measure);

// A field of a part that may be missing.
template <class Part, class Field>
std::optional<double> field_of(const std::optional<Part>& part, Field Part::*field) {
  return part ? std::optional<double>((*part).*field) : std::nullopt;
}

// That field of each system, as in measure_of(results.systems, &SystemFacts::log, &RunLog::tokens).
template <class System, class Part, class Field>
SystemMeasure measure_of(const std::vector<System>& systems, std::optional<Part> System::*part,
                         Field Part::*field) {
  return [&systems, part, field](int system) { return field_of(systems[system].*part, field); };
}

// The systems grouped by their description, with the names in each group listed. Empty ones are left out.
std::map<std::string, std::string> grouped_systems(const Results& results,
                                                   const std::function<std::string(int system)>& describe);

// The most seeds that any system has.
std::size_t most_seeds(const Results& results);

// Whether other programs held the processor while this system was timed.
bool timing_was_disturbed(const Results& results, int system);
// Whether they did so for any system. None is then called the fastest.
bool any_timing_was_disturbed(const Results& results);

// The test of two systems, whichever of them ranks higher.
const PairResults& pair_of(const TestResults& test, int one, int other);

// Whether the test shows `one` to be better than `other` in that metric.
bool is_clearly_better(const TestResults& test, int metric, int one, int other);

// Whether the training speed in the run's log is far from the one measured now.
bool logged_speed_disagrees(const SystemFacts& system);

// The label of each length bucket, and its number of sentences.
std::vector<NamedCount> length_counts(const TestResults& test);

}  // namespace tolk
