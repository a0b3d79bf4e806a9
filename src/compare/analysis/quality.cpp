#include <algorithm>
#include <numeric>

#include "base/jobs.h"
#include "compare/analysis/analysis.h"

namespace tolk {
namespace {

// One figure of one system, for each of its seeds.
using Seeds = std::vector<Bootstrap>;

ScoreEstimate estimate_of(const Seeds& seeds) {
  ScoreEstimate estimate{.score = mean_bootstrap(seeds).score, .interval = joint_estimate(seeds).interval};
  for (const Bootstrap& seed : seeds) estimate.by_seed.push_back(seed.score);
  return estimate;
}

// The score on the longest sentences in percent of that on the shortest. None if a seed has under 5 there.
Seeds share_kept(const Seeds& shortest, Seeds longest) {
  const auto share = [](double part, double whole) { return 100 * part / std::max(whole, 1.0); };
  for (std::size_t seed = 0; seed < longest.size(); ++seed) {
    if (shortest[seed].score < 5) return {};
    longest[seed].score = share(longest[seed].score, shortest[seed].score);
    std::ranges::transform(longest[seed].resampled, shortest[seed].resampled, longest[seed].resampled.begin(),
                           share);
  }
  return longest;
}

// Fills in BLEU by length, and returns share_kept().
Seeds score_by_length(const Metric& bleu, const TestSet& test,
                      const std::vector<std::vector<Statistics>>& seeds, SystemResults& system) {
  std::vector<Seeds> buckets;
  for (const LengthBucket& bucket : test.lengths) {
    buckets.emplace_back();
    for (const std::vector<Statistics>& all : seeds) {
      std::vector<Statistics> sentences;
      for (const int line : bucket.lines) sentences.push_back(all[line]);
      buckets.back().push_back(bootstrap(bleu, sentences));
    }
    system.bleu_by_length.push_back(estimate_of(buckets.back()));
  }
  Seeds kept = buckets.size() < 2 ? Seeds() : share_kept(buckets.front(), buckets.back());
  if (!kept.empty()) system.bleu_kept = estimate_of(kept);
  return kept;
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

// The test of each pair. There is none where one of its systems lacks the figure.
std::vector<std::optional<Difference>> test_pairs(std::span<const Seeds> systems,
                                                  const TestResults& results) {
  // Holm's correction multiplies p by up to the number of pairs. With many pairs, even the smallest empirical
  // p would then not be significant, and enough resamples to mend that would make the cost grow with the
  // fourth power of the number of systems.
  const PValueTail tail =
      results.pairs.size() > most_pairs_with_empirical_p ? PValueTail::normal : PValueTail::empirical;
  std::vector<std::optional<Difference>> differences;
  std::vector<double> p_values;
  for (const PairResults& pair : results.pairs) {
    const Seeds& first = systems[pair.first];
    const Seeds& second = systems[pair.second];
    differences.emplace_back();
    if (first.empty() || second.empty()) continue;
    const Bootstrap first_mean = mean_bootstrap(first);
    const Bootstrap second_mean = mean_bootstrap(second);
    const JointEstimate joint = joint_estimate(first, second);
    Difference difference{.gap = first_mean.score - second_mean.score,
                          .interval = joint.interval,
                          .p_value = paired_bootstrap_p_value(first_mean, second_mean, tail)};
    if (first.size() > 1 || second.size() > 1) {
      difference.seed_p_value = welch_p_value(estimate_of(first).by_seed, estimate_of(second).by_seed);
      difference.joint_p_value = joint.p_value;
    }
    p_values.push_back(std::max(difference.p_value, difference.joint_p_value.value_or(0)));
    differences.back() = difference;
  }
  const std::vector<double> adjusted = holm_adjusted(p_values);
  std::size_t next = 0;
  for (std::optional<Difference>& difference : differences) {
    if (!difference) continue;
    difference->adjusted_p_value = adjusted[next++];
    // sacreBLEU's p is close to a one-sided one. The interval makes the test two-sided.
    difference->significant = results.sentences >= fewest_sentences_to_test &&
                              difference->adjusted_p_value < significance_level &&
                              (difference->interval.low > 0 || difference->interval.high < 0);
  }
  return differences;
}

}  // namespace

void score_and_test_significance(const TestSet& test, std::span<const SeedOutputs> outputs,
                                 BleuTokenizer tokenizer, int threads, TestResults& results,
                                 std::span<const std::vector<SeedScores>> outside) {
  const std::array<std::unique_ptr<Metric>, first_outside_index> metrics = {make_bleu(tokenizer), make_chrf(),
                                                                            make_ter()};
  const int systems = outputs.size();
  results.sentences = test.sources.size();
  results.lengths = test.lengths;
  results.unspaced = usual_bleu_tokenizer_of_text(test.references.front()) != BleuTokenizer::v13a;
  results.resamples = default_resamples;
  for (const auto& metric : metrics) results.signatures.push_back(metric->signature(test.references.size()));

  ForEachMetric<std::vector<Seeds>> bootstraps(metrics.size() + outside.size(), std::vector<Seeds>(systems));
  std::vector<Seeds> kept(systems);
  run_jobs(threads, systems * bootstraps.size(), [&](int /*worker*/, std::size_t job) {
    const std::size_t metric = job / systems;
    const std::size_t system = job % systems;
    Seeds& seeds = bootstraps[metric][system];
    if (metric >= metrics.size()) {
      for (const std::vector<double>& scores : outside[metric - metrics.size()][system])
        seeds.push_back(bootstrap_of_mean(scores));
      return;
    }
    std::vector<std::vector<Statistics>> statistics;
    for (const std::vector<std::string>& lines : outputs[system])
      seeds.push_back(bootstrap(
          *metrics[metric], statistics.emplace_back(metrics[metric]->statistics(lines, test.references))));
    if (metric == bleu_index)
      kept[system] = score_by_length(*metrics[metric], test, statistics, results.systems[system]);
  });
  for (const std::vector<Seeds>& metric : bootstraps) {
    for (int system = 0; system < systems; ++system)
      results.systems[system].scores.push_back(estimate_of(metric[system]));
  }

  results.pairs = pairs_by_rank(results, outputs);
  for (const std::vector<Seeds>& metric : bootstraps) {
    std::size_t pair = 0;
    for (const auto& difference : test_pairs(metric, results))
      results.pairs[pair++].differences.push_back(difference.value_or(Difference()));
  }
  std::size_t pair = 0;
  for (const auto& difference : test_pairs(kept, results)) results.pairs[pair++].bleu_kept = difference;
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
