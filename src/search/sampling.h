#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/random.h"
#include "kernels/softmax.h"
#include "tolk/section.h"

namespace tolk {

// How sampling reshapes the model's distribution over the next token. The temperature comes first. Then a
// token must pass each of the three limits, which the likeliest allowed token always does.
struct Sampling {
  static constexpr Range temperature_range = {0.01, 100};
  static constexpr Range probability_range = {0, 1};

  double temperature = 1;  // divides the log-probabilities, so a lower one sharpens the distribution
  int top_k = 0;           // keeps the k likeliest tokens; 0 keeps all
  double top_p = 1;    // keeps the fewest likeliest tokens that have this probability (Holtzman et al. 2020)
  double epsilon = 0;  // keeps the tokens that are at least this likely (Hewitt et al. 2022)

  bool truncates() const { return top_k > 0 || top_p < 1 || epsilon > 0; }
};

// Draws the next token of one hypothesis, as often as it is asked to.
//
// It uses the Gumbel-max trick: each token gets noise of its own, and the greatest sum wins. Rounding in the
// model can then change a draw only where two tokens nearly tie. With one random number against the
// cumulative distribution, it would shift the boundaries of thousands of tokens.
class TokenSampler {
 public:
  using IsAllowed = std::function<bool(int id)>;

  explicit TokenSampler(const Sampling& sampling) : sampling_(sampling) {}

  // Takes the log-probability of every token, and overwrites them. They must last while draw() is called.
  void set_distribution(std::span<float> log_probabilities, IsAllowed is_allowed);

  // The same `random` gives the same token. There is none if no allowed token has any probability.
  std::optional<int> draw(Random random) const;

 private:
  void truncate();

  Sampling sampling_;
  std::span<float> scores_;  // the log-probabilities with the temperature, not normalised
  IsAllowed is_allowed_;
  std::vector<kernel::Scored> kept_;  // the tokens that pass the limits, if there are limits
  std::vector<kernel::Scored> ranked_;
};

}  // namespace tolk
