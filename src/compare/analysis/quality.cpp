#include <algorithm>
#include <numeric>

#include "base/jobs.h"
#include "compare/analysis/analysis.h"

namespace tolk {
namespace {

// Fills in one metric of one system, and returns its bootstrap resamples.
Bootstrap score_system(const Metric& metric, int index, const TestSet& test, const SeedOutputs& outputs,
                       int resamples, SystemResults& system) {
  std::vector<Bootstrap> seeds;
  ScoreEstimate& estimate = system.scores[index];
  if (index == bleu_index) system.bleu_by_length.assign(test.lengths.size(), 0);
  for (const std::vector<std::string>& lines : outputs) {
    const std::vector<Statistics> sentences = metric.statistics(lines, test.references);
    seeds.push_back(bootstrap(metric, sentences, resamples));
    estimate.by_seed.push_back(seeds.back().score);
    if (index != bleu_index) continue;
    for (std::size_t bucket = 0; bucket < test.lengths.size(); ++bucket) {
      Statistics total;
      for (const int line : test.lengths[bucket].lines) total += sentences[line];
      system.bleu_by_length[bucket] += metric.score(total) / outputs.size();
    }
  }
  Bootstrap mean = mean_bootstrap(seeds);
  estimate.score = mean.score;
  estimate.interval = score_interval(mean);
  return mean;
}

std::vector<PairResults> pairs_by_rank(const TestResults& results, std::span<const SeedOutputs> outputs) {
  const std::vector<int> order = ranking(results, bleu_index);
  std::vector<PairResults> pairs;
  for (auto first = order.begin(); first != order.end(); ++first) {
    for (auto second = first + 1; second != order.end(); ++second)
      pairs.push_back({.first = *first, .second = *second, .identical = outputs[*first] == outputs[*second]});
  }
  return pairs;
}

// A difference must be significant both over sentences and over seeds, so the larger p-value counts.
void test_significance(int metric, std::span<const Bootstrap> bootstraps, TestResults& results) {
  // Holm's correction multiplies p by up to the number of pairs. With many pairs, even the smallest empirical
  // p would then not be significant, and enough resamples to mend that would make the cost grow with the
  // fourth power of the number of systems.
  const PValueTail tail =
      results.pairs.size() > most_pairs_with_empirical_p ? PValueTail::normal : PValueTail::empirical;
  std::vector<double> p_values;
  for (PairResults& pair : results.pairs) {
    const ScoreEstimate& first = results.systems[pair.first].scores[metric];
    const ScoreEstimate& second = results.systems[pair.second].scores[metric];
    Difference& difference = pair.differences[metric];
    difference.gap = first.score - second.score;
    difference.interval = difference_interval(bootstraps[pair.first], bootstraps[pair.second]);
    difference.p_value = paired_bootstrap_p_value(bootstraps[pair.first], bootstraps[pair.second], tail);
    if (first.by_seed.size() > 1 || second.by_seed.size() > 1)
      difference.seed_p_value = welch_p_value(first.by_seed, second.by_seed);
    p_values.push_back(std::max(difference.p_value, difference.seed_p_value.value_or(0)));
  }
  const std::vector<double> adjusted = holm_adjusted(p_values);
  for (std::size_t pair = 0; pair < adjusted.size(); ++pair) {
    Difference& difference = results.pairs[pair].differences[metric];
    difference.adjusted_p_value = adjusted[pair];
    // sacreBLEU's p is close to a one-sided one. The interval makes the test two-sided.
    difference.significant = results.sentences >= fewest_sentences_to_test &&
                             adjusted[pair] < significance_level &&
                             (difference.interval.low > 0 || difference.interval.high < 0);
  }
}

}  // namespace

void score_and_test_significance(const TestSet& test, std::span<const SeedOutputs> outputs,
                                 BleuTokenizer tokenizer, int threads, TestResults& results) {
  const ForEachMetric<std::unique_ptr<Metric>> metrics = {make_bleu(tokenizer), make_chrf(), make_ter()};
  const int systems = outputs.size();
  results.sentences = test.sources.size();
  results.lengths = test.lengths;
  results.unspaced = usual_bleu_tokenizer_of_text(test.references.front()) != BleuTokenizer::v13a;
  results.resamples = default_resamples;

  ForEachMetric<std::vector<Bootstrap>> bootstraps;
  bootstraps.fill(std::vector<Bootstrap>(systems));
  const int jobs = systems * metrics.size();
  const int workers = std::min(threads, jobs);
  run_shares(workers, [&](int worker) {
    for (int job = worker; job < jobs; job += workers) {
      const int metric = job / systems;
      const int system = job % systems;
      bootstraps[metric][system] = score_system(*metrics[metric], metric, test, outputs[system],
                                                results.resamples, results.systems[system]);
    }
  });

  results.pairs = pairs_by_rank(results, outputs);
  for (int metric = 0; metric < std::ssize(metrics); ++metric) {
    results.signatures[metric] = metrics[metric]->signature(test.references.size());
    test_significance(metric, bootstraps[metric], results);
  }
}

std::vector<int> ranking(const TestResults& results, int metric) {
  std::vector<int> order(results.systems.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int system) {
    return (metric == ter_index ? 1 : -1) * results.systems[system].scores[metric].score;
  });
  return order;
}

}  // namespace tolk
