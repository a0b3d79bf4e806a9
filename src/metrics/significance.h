#pragma once

#include <span>
#include <vector>

#include "metrics/metric.h"

// Confidence intervals and significance tests. Paired bootstrap resampling allows for the choice of test
// sentences, the spread over seeds for luck in training, and Holm's correction for multiple comparisons.
// compare/analysis/quality.cpp combines the three.
namespace tolk {

inline constexpr int default_resamples = 1000;
inline constexpr double significance_level = 0.05;

// A system's score on a test set, and on resamples: sets of the same size, drawn from it with replacement.
struct Bootstrap {
  double score = 0;
  std::vector<double> resampled;
};

// The resamples depend only on the number of sentences, so all systems get the same ones and can be paired.
Bootstrap bootstrap(const Metric& metric, std::span<const Statistics> sentences,
                    int resamples = default_resamples);

// The same for a metric that is the mean of its sentences' scores, such as COMET.
Bootstrap bootstrap_of_mean(std::span<const double> sentence_scores, int resamples = default_resamples);

// The mean over one system's seeds, resample by resample.
Bootstrap mean_bootstrap(std::span<const Bootstrap> seeds);

// A 95% confidence interval, from the percentiles of the resamples.
struct Interval {
  double low = 0;
  double high = 0;

  double margin() const { return (high - low) / 2; }
};

Interval score_interval(const Bootstrap& system);
// The interval of a's score minus b's.
Interval difference_interval(const Bootstrap& a, const Bootstrap& b);

// How p is estimated when no resample's gap is as extreme as the observed one.
enum class PValueTail {
  empirical,  // 1 / (resamples + 1), as in sacreBLEU
  normal      // the tail of a normal distribution fitted to the resamples, if that is smaller
};

// sacreBLEU's paired bootstrap test (--paired-bs), except that identical systems get p = 1.
double paired_bootstrap_p_value(const Bootstrap& a, const Bootstrap& b,
                                PValueTail tail = PValueTail::empirical);

// Welch's two-sided t-test of equal means. One side may be a single value, which is then taken as exact.
double welch_p_value(std::span<const double> a, std::span<const double> b);

// An estimate whose uncertainty comes from the choice of sentences and of seeds together.
struct JointEstimate {
  Interval interval;
  double p_value = 1;  // of a two-sided t-test against 0
};

// The mean score of a's seeds minus that of b's, or a's alone if b has none. A side with one seed adds only
// the sentences' uncertainty. If neither side has more, the interval is the bootstrap's own.
JointEstimate joint_estimate(std::span<const Bootstrap> a, std::span<const Bootstrap> b = {});

// Holm's correction for multiple comparisons, which bounds the family-wise error rate.
std::vector<double> holm_adjusted(std::span<const double> p_values);

double mean_of(std::span<const double> values);
// The sample standard deviation, or 0 for a single value.
double standard_deviation(std::span<const double> values);

}  // namespace tolk
