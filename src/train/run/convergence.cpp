#include "train/run/convergence.h"

#include <algorithm>
#include <span>

namespace tolk {

// A decaying learning rate flattens the end of every curve, however much is left to learn. So the question is
// what the last doubling of the updates brought, which includes what the decay itself brings.
bool has_converged(const RunLog& log) {
  constexpr double most_gain = 1;      // in points of the score
  constexpr double most_share = 0.05;  // of the score, and of the loss
  constexpr double negligible_nats = 0.05;
  constexpr double least_score = 1;
  if (!log.finished || log.validation_score.size() != log.validation_loss.size()) return false;
  const auto early = std::ranges::count_if(
      log.validation_score, [&](const CurvePoint& point) { return point.update <= 0.55 * log.updates; });
  const auto best = [](std::span<const CurvePoint> curve) {
    return std::ranges::max(curve, {}, &CurvePoint::value).value;
  };
  const auto least = [](std::span<const CurvePoint> curve) {
    return std::ranges::min(curve, {}, &CurvePoint::value).value;
  };
  if (early == 0 || best(log.validation_score) < least_score) return false;

  const double score = best(log.validation_score);
  const double loss = least(log.validation_loss);
  const double gain = score - best(std::span(log.validation_score).first(early));
  const double fall = least(std::span(log.validation_loss).first(early)) - loss;
  // A run that ran out of patience had stopped improving. It counts if the loss had stopped falling too.
  if (log.stopped_early && log.validation_loss.back().value > loss) return true;
  return gain < std::min(most_gain, most_share * score) &&
         fall < std::max(negligible_nats, most_share * loss);
}

}  // namespace tolk
