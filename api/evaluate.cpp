#include "arguments.h"
#include "base/error.h"
#include "metrics/named_metrics.h"
#include "metrics/significance.h"
#include "tolk/tolk.h"

namespace tolk {
namespace {

void check_parallel_text(const std::vector<std::string>& lines, std::string_view name,
                         std::size_t hypotheses) {
  check_text(lines, name);
  if (lines.size() == hypotheses) return;
  throw UsageError("there are {} hypotheses, but {} has {} lines. Give one for each", hypotheses, name,
                   lines.size());
}

}  // namespace

std::vector<MetricScore> evaluate_translations(const std::vector<std::string>& hypotheses,
                                               const std::vector<std::vector<std::string>>& references,
                                               const EvaluateOptions& options) {
  if (hypotheses.empty() || references.empty())
    throw UsageError("there is nothing to score. Give hypotheses, and at least one reference");
  check_text(hypotheses, "hypotheses");
  for (std::size_t index = 0; index < references.size(); ++index)
    check_parallel_text(references[index], fmt::format("references[{}]", index), hypotheses.size());
  if (options.baseline) check_parallel_text(*options.baseline, "baseline", hypotheses.size());
  const auto tokenizer =
      static_cast<BleuTokenizer>(place_of_choice(options.tokenize, bleu_tokenizer_names, "tokenize"));
  const int resamples = options.significance || options.baseline ? default_resamples : 0;

  std::vector<MetricScore> scores;
  for (const std::string& key : options.metrics) {
    const auto kind = static_cast<MetricKind>(place_of_choice(key, metric_keys, "a metric"));
    const std::unique_ptr<Metric> metric =
        make_metric(kind, tokenizer, options.lowercase, references.front());
    const auto measure = [&](const std::vector<std::string>& lines) {
      return bootstrap(*metric, metric->statistics(lines, references), resamples);
    };
    const Bootstrap own = measure(hypotheses);
    MetricScore& score =
        scores.emplace_back(MetricScore{key, own.score, metric->signature(references.size())});
    if (resamples == 0) continue;
    const Interval interval = score_interval(own);
    score.interval = {interval.low, interval.high};
    if (options.baseline) score.p_value = paired_bootstrap_p_value(own, measure(*options.baseline));
  }
  return scores;
}

}  // namespace tolk
