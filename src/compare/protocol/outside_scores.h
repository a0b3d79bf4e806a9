#pragma once

#include <span>
#include <string>
#include <vector>

#include "compare/protocol/test_sets.h"

namespace tolk {

// One system's sentence scores on one test set, for each of its seeds.
using SeedScores = std::vector<std::vector<double>>;

// A metric that another tool has computed, such as COMET. A higher score is better.
struct OutsideMetric {
  std::string name;
  std::vector<std::vector<SeedScores>> scores;  // by test set, then by system
};

struct SystemToScore {
  std::string name;
  int seeds = 1;
};

// Reads the files of --scores. Each metric must cover every system, seed and test set.
std::vector<OutsideMetric> read_outside_scores(const std::vector<std::string>& arguments,
                                               std::span<const SystemToScore> systems,
                                               std::span<const TestSet> tests);

}  // namespace tolk
