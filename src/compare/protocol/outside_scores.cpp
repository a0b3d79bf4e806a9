#include "compare/protocol/outside_scores.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/counted.h"
#include "base/error.h"
#include "compare/protocol/names.h"
#include "compare/protocol/tuning.h"
#include "formats/tables/scored_file.h"
#include "text/unicode.h"

namespace tolk {
namespace {

struct MetricFiles {
  std::string name;
  std::vector<std::vector<std::string>> of_system;
};

// A name from --vary has an equals sign of its own, so the longest name that fits is taken.
void add_argument(const std::string& argument, std::span<const SystemToScore> systems,
                  std::vector<MetricFiles>& metrics) {
  const std::size_t colon = argument.find(':');
  if (colon == 0 || colon == std::string::npos)
    throw UsageError("--scores takes METRIC:SYSTEM=FILE, such as comet:lstm=lstm.txt, not '{}'", argument);
  const std::string name = argument.substr(0, colon);
  const std::string rest = argument.substr(colon + 1);
  const SystemToScore* found = nullptr;
  std::vector<std::string> names;
  for (const SystemToScore& system : systems) {
    names.push_back(system.name);
    if (rest.starts_with(system.name + '=') && (found == nullptr || system.name.size() > found->name.size()))
      found = &system;
  }
  if (found == nullptr)
    throw UsageError("--scores {} names no system. They are: {}", argument, fmt::join(names, ", "));
  const auto place = std::ranges::find(metrics, name, &MetricFiles::name) - metrics.begin();
  if (place == std::ssize(metrics))
    metrics.push_back({name, std::vector<std::vector<std::string>>(systems.size())});
  for (const std::string& file : listed_paths(rest.substr(found->name.size() + 1)))
    metrics[place].of_system[found - systems.data()].push_back(file);
}

std::vector<double> read_sentence_scores(const std::string& path, const TestSet& test) {
  const ScoredFile file = read_scored_file(path, {});
  std::vector<double> scores;
  for (const std::string& line : file.texts) {
    const std::optional<double> score = number_in(std::string(trim(line)));
    if (!score && scores.size() >= test.sources.size()) break;
    if (!score) {
      throw Error(
          "{}, line {}: '{}' is not a number. Each line must hold one sentence's score and nothing else, "
          "with a decimal point.",
          file.name, scores.size() + 1, line);
    }
    scores.push_back(*score);
  }
  if (file.texts.size() != test.sources.size()) {
    throw Error(
        "the line counts differ: {} has {} and the test set '{}' has {}; it needs one score for each "
        "sentence, and no total",
        file.name, file.described_count(), test.name, test.sources.size());
  }
  return scores;
}

}  // namespace

std::vector<OutsideMetric> read_outside_scores(const std::vector<std::string>& arguments,
                                               std::span<const SystemToScore> systems,
                                               std::span<const TestSet> tests) {
  std::vector<MetricFiles> named;
  for (const std::string& argument : arguments) add_argument(argument, systems, named);
  std::vector<OutsideMetric> metrics;
  for (const auto& [name, of_system] : named) {
    OutsideMetric& metric = metrics.emplace_back(
        OutsideMetric{name, std::vector(tests.size(), std::vector<SeedScores>(systems.size()))});
    for (std::size_t system = 0; system < systems.size(); ++system) {
      const std::vector<std::string>& files = of_system[system];
      const std::size_t seeds = systems[system].seeds;
      if (files.size() != seeds * tests.size()) {
        throw UsageError(
            "{0} of {1} needs {2}, one for each seed of each test set, but has {3}. Give --scores "
            "'{0}:{1}=FILE{4}'.",
            name, systems[system].name, counted(seeds * tests.size(), "file"), files.size(),
            seeds * tests.size() == 1 ? "" : ",FILE,...");
      }
      for (std::size_t file = 0; file < files.size(); ++file)
        metric.scores[file / seeds][system].push_back(read_sentence_scores(files[file], tests[file / seeds]));
    }
  }
  return metrics;
}

}  // namespace tolk
