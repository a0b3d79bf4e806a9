#include "metrics/significance.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/random.h"

namespace tolk {
namespace {

Interval percentile_interval(std::vector<double> draws) {
  const auto of_rank = [&](std::size_t rank) {
    std::nth_element(draws.begin(), draws.begin() + rank, draws.end());
    return draws[rank];
  };
  const std::size_t tail = draws.size() / 40;
  return {of_rank(tail), of_rank(draws.size() - 1 - tail)};
}

std::vector<double> differences_of_draws(const Bootstrap& a, const Bootstrap& b) {
  std::vector<double> differences(a.resampled.size());
  std::ranges::transform(a.resampled, b.resampled, differences.begin(), std::minus());
  return differences;
}

double variance_of_mean(std::span<const double> values) {
  return std::pow(standard_deviation(values), 2) / values.size();
}

// The part of the seeds' variance that comes from each being lucky on other sentences. Resampling the
// sentences sees that part too, so it must not be counted twice.
double variance_from_sentences(std::span<const Bootstrap> seeds) {
  const Bootstrap mean = mean_bootstrap(seeds);
  double sum = 0;
  for (const Bootstrap& seed : seeds)
    sum += std::pow(standard_deviation(differences_of_draws(seed, mean)), 2);
  return sum / (seeds.size() - 1);
}

}  // namespace

Bootstrap bootstrap(const Metric& metric, std::span<const Statistics> sentences, int resamples) {
  Statistics whole;
  for (const Statistics& sentence : sentences) whole += sentence;
  Bootstrap result{.score = metric.score(whole)};
  for (int draw = 0; draw < resamples; ++draw) {
    const Random random = Random().fork(draw);
    Statistics total;
    for (std::size_t i = 0; i < sentences.size(); ++i) total += sentences[random.below(sentences.size(), i)];
    result.resampled.push_back(metric.score(total));
  }
  return result;
}

Bootstrap bootstrap_of_mean(std::span<const double> sentence_scores, int resamples) {
  const std::size_t count = sentence_scores.size();
  Bootstrap result{.score = mean_of(sentence_scores)};
  for (int draw = 0; draw < resamples; ++draw) {
    const Random random = Random().fork(draw);
    double total = 0;
    for (std::size_t i = 0; i < count; ++i) total += sentence_scores[random.below(count, i)];
    result.resampled.push_back(total / count);
  }
  return result;
}

Bootstrap mean_bootstrap(std::span<const Bootstrap> seeds) {
  Bootstrap mean{.resampled = std::vector<double>(seeds.front().resampled.size())};
  for (const Bootstrap& seed : seeds) {
    mean.score += seed.score / seeds.size();
    for (std::size_t draw = 0; draw < mean.resampled.size(); ++draw)
      mean.resampled[draw] += seed.resampled[draw] / seeds.size();
  }
  return mean;
}

Interval score_interval(const Bootstrap& system) { return percentile_interval(system.resampled); }

Interval difference_interval(const Bootstrap& a, const Bootstrap& b) {
  return percentile_interval(differences_of_draws(a, b));
}

double paired_bootstrap_p_value(const Bootstrap& a, const Bootstrap& b, PValueTail tail) {
  const std::vector<double> differences = differences_of_draws(a, b);
  std::vector<double> gaps = differences;
  for (double& gap : gaps) gap = std::abs(gap);
  // sacreBLEU counts only the resamples whose centred gap exceeds the observed one. Identical systems have
  // none, so it calls them different. Here ties count too, within rounding.
  const double threshold = mean_of(gaps) + std::abs(a.score - b.score) - 1e-9;
  const auto as_large = std::ranges::count_if(gaps, [&](double gap) { return gap >= threshold; });
  const double empirical = (as_large + 1.0) / (gaps.size() + 1.0);
  if (as_large > 0 || tail == PValueTail::empirical) return empirical;

  const double mean = mean_of(differences);
  const double scale = standard_deviation(differences) * std::numbers::sqrt2;
  return std::min(empirical,
                  (std::erfc((threshold - mean) / scale) + std::erfc((threshold + mean) / scale)) / 2);
}

double welch_p_value(std::span<const double> a, std::span<const double> b) {
  const double gap = std::abs(mean_of(a) - mean_of(b));
  const double variance = variance_of_mean(a) + variance_of_mean(b);
  if (gap < 1e-9) return 1;
  if (variance == 0) return 0;
  const auto share = [&](std::span<const double> side) {
    return side.size() < 2 ? 0 : std::pow(variance_of_mean(side) / variance, 2) / (side.size() - 1);
  };
  const boost::math::students_t distribution(1 / (share(a) + share(b)));
  return 2 * cdf(distribution, -gap / std::sqrt(variance));
}

// Seeds and sentences are crossed random effects. The degrees of freedom are Satterthwaite's.
JointEstimate joint_estimate(std::span<const Bootstrap> a, std::span<const Bootstrap> b) {
  Bootstrap gap = mean_bootstrap(a);
  if (!b.empty()) {
    const Bootstrap other = mean_bootstrap(b);
    gap = {gap.score - other.score, differences_of_draws(gap, other)};
  }
  double variance = std::pow(standard_deviation(gap.resampled), 2);
  double noise = 0;  // half the variance of that variance
  for (const std::span<const Bootstrap> seeds : {a, b}) {
    if (seeds.size() < 2) continue;
    std::vector<double> scores;
    for (const Bootstrap& seed : seeds) scores.push_back(seed.score);
    variance += std::max(0.0, variance_of_mean(scores) - variance_from_sentences(seeds) / seeds.size());
    noise += std::pow(variance_of_mean(scores), 2) / (seeds.size() - 1);
  }
  constexpr double negligible = 1e-18;
  if (variance < negligible) return {{gap.score, gap.score}, gap.score * gap.score < negligible ? 1.0 : 0.0};
  constexpr double many = 1e6;
  const boost::math::students_t distribution(
      std::clamp(variance * variance / std::max(noise, 1e-300), 1.0, many));
  const double deviation = std::sqrt(variance);
  const double margin = deviation * quantile(distribution, 1 - significance_level / 2);
  return {
      a.size() < 2 && b.size() < 2 ? score_interval(gap) : Interval{gap.score - margin, gap.score + margin},
      2 * cdf(distribution, -std::abs(gap.score) / deviation)};
}

std::vector<double> holm_adjusted(std::span<const double> p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t test) { return p_values[test]; });
  std::vector<double> adjusted(order.size());
  double largest = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    largest = std::max(largest, p_values[order[rank]] * (order.size() - rank));
    adjusted[order[rank]] = std::min(largest, 1.0);
  }
  return adjusted;
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double standard_deviation(std::span<const double> values) {
  if (values.size() < 2) return 0;
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (values.size() - 1));
}

}  // namespace tolk
