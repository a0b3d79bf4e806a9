#pragma once

#include <string>
#include <vector>

namespace tolk {

// One value of one key of --vary or --tune.
struct SweepValue {
  std::string assignment;  // "model.encoder.dim=128", as for --set
  std::string label;       // "dim=128"

  std::string key() const { return assignment.substr(0, assignment.find('=')); }
  std::string value() const { return assignment.substr(assignment.find('=') + 1); }
};

// A key with the values to try.
struct Sweep {
  std::string key;
  std::string short_key;  // its last part, or as many parts as tell it from the other keys
  std::vector<SweepValue> values;
};

// Each of `sweeps` is KEY=A,B,C, as given to `option`. A comma inside brackets, braces or quotes separates
// nothing.
std::vector<Sweep> parse_sweeps(const std::vector<std::string>& sweeps, std::string_view option);

// A value for each key.
using Combination = std::vector<SweepValue>;

// Every combination of the values. No sweeps make one empty combination.
std::vector<Combination> sweep_combinations(const std::vector<Sweep>& sweeps);

}  // namespace tolk
