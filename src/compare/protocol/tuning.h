#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compare/protocol/sweep.h"

// The search of --tune: successive halving (Jamieson and Talwalkar 2016) over a grid that grows at its edges.
// It sees validation results and nothing else.
namespace tolk {

// The shares of the training budget at which candidates are compared.
inline constexpr std::array<double, 3> tuning_stages = {0.25, 0.5, 1};

// A candidate's best validation so far.
struct Standing {
  double score = 0;
  double loss = 0;
};

struct Trial {
  Combination values;
  bool beyond_grid = false;
  std::vector<Standing> stages;  // those that it reached
  bool diverged = false;

  std::string label() const;  // such as "learning_rate=0.003 dropout=0.1"
};

struct TuningOutcome {
  std::string criterion;  // "BLEU", "chrF" or "loss"
  std::vector<Trial> trials;
  int chosen = 0;
  std::vector<std::string>
      keys_at_edge;  // whose best value still lay at the edge when the grid stopped growing
};

struct TuningJob {
  std::string criterion;
  // Whether the recipe takes these values.
  std::function<bool(const Combination&)> is_valid;
  // Trains a candidate to a share of its budget. Nothing if it diverged before that.
  std::function<std::optional<Standing>(const Combination&, double share)> train;
};

// Nothing if every candidate diverged.
std::optional<TuningOutcome> tune(std::vector<Sweep> grid, const TuningJob& job);

// The number that `text` is, if it is one.
std::optional<double> number_in(const std::string& text);

}  // namespace tolk
