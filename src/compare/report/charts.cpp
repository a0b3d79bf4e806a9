#include "compare/report/report.h"

#include <algorithm>

#include "compare/report/common.h"

namespace tolk {
namespace {

constexpr const char* length_axis = "Words in the source (n sentences)";

using ChartPoints = std::vector<ChartPoint>;

// Adds a series to `chart` for each system that has points.
Chart with_system_series(Chart chart, const Results& results,
                         const std::function<ChartPoints(int system)>& points) {
  for (int system = 0; system < std::ssize(results.systems); ++system) {
    ChartSeries series{results.systems[system].name, system, points(system)};
    if (!series.points.empty()) chart.series.push_back(std::move(series));
  }
  return chart;
}

// A chart over `groups`, such as length buckets. `values` gives a system's value in each, or none at all.
Chart group_chart(Chart chart, const Results& results, const std::vector<NamedCount>& groups,
                  const std::function<std::vector<double>(int system)>& values) {
  chart.y_from_zero = true;
  for (const NamedCount& group : groups)
    chart.categories.push_back({group.name, "n=" + std::to_string(group.count)});
  return with_system_series(chart, results, [&](int system) {
    ChartPoints points;
    for (const double value : values(system)) points.push_back({static_cast<double>(points.size()), value});
    return points;
  });
}

using CurveX = std::function<double(const SystemFacts&, const CurvePoint&)>;

Chart curve_chart(Chart chart, const Results& results, Curve RunLog::*curve, const CurveX& x) {
  for (int system = 0; system < std::ssize(results.systems); ++system) {
    const SystemFacts& facts = results.systems[system];
    ChartSeries series{facts.name, system};
    for (const RunLog& log : facts.seed_logs) {
      ChartPoints& points = series.points.empty() ? series.points : series.further_lines.emplace_back();
      for (const CurvePoint& point : thinned(log.*curve)) points.push_back({x(facts, point), point.value});
    }
    if (!series.points.empty()) chart.series.push_back(std::move(series));
  }
  return chart;
}

Chart quality_against(Chart frame, const Results& results, const TestResults& test,
                      const SystemMeasure& speed) {
  frame.y_label = "BLEU, with its 95% interval";
  return with_system_series(frame, results, [&](int system) -> ChartPoints {
    const ScoreEstimate& bleu = test.systems[system].scores[bleu_index];
    if (!speed(system)) return {};
    return {{*speed(system), bleu.score, bleu.interval.margin()}};
  });
}

}  // namespace

std::vector<Chart> learning_charts(const Results& results) {
  // Seconds that were logged on different machines would mislead. If every run's speed was measured here,
  // time is computed from that speed instead.
  const bool rescaled = std::ranges::any_of(results.systems, logged_speed_disagrees) &&
                        std::ranges::all_of(results.systems, [](const SystemFacts& system) {
                          return !system.log || system.training_speed;
                        });
  const std::string seconds_label =
      rescaled ? "Seconds of training, at the speed measured now" : "Seconds of training";
  const CurveX updates = [](const SystemFacts&, const CurvePoint& point) { return point.update; };
  const CurveX seconds = [&](const SystemFacts& system, const CurvePoint& point) {
    return rescaled ? point.tokens / system.training_speed->tokens_per_second : point.seconds;
  };
  return {curve_chart({"bleu-by-updates", "Validation BLEU against updates", "Updates", "BLEU"}, results,
                      &RunLog::validation_bleu, updates),
          curve_chart({"bleu-by-seconds", "Validation BLEU against time", seconds_label, "BLEU"}, results,
                      &RunLog::validation_bleu, seconds),
          curve_chart(
              {"validation-loss-by-updates", "Validation loss against updates", "Updates", "Nats a token"},
              results, &RunLog::validation_loss, updates),
          curve_chart(
              {"validation-loss-by-seconds", "Validation loss against time", seconds_label, "Nats a token"},
              results, &RunLog::validation_loss, seconds),
          curve_chart({"loss-by-updates", "Training loss against updates", "Updates", "Nats a token"},
                      results, &RunLog::loss, updates),
          curve_chart({"loss-by-seconds", "Training loss against time", seconds_label, "Nats a token"},
                      results, &RunLog::loss, seconds)};
}

Chart quality_against_translation_speed(const Results& results, const TestResults& test) {
  return quality_against(
      {"quality-by-speed", "Quality against translation speed", "Sentences a second"}, results, test,
      measure_of(test.systems, &SystemResults::cost, &TranslationCost::sentences_per_second));
}

Chart quality_against_training_speed(const Results& results, const TestResults& test) {
  return quality_against(
      {"quality-by-training-speed", "Quality against training speed", "Target tokens a second"}, results,
      test, measure_of(results.systems, &SystemFacts::training_speed, &TrainingSpeed::tokens_per_second));
}

Chart bleu_by_length_chart(const Results& results, const TestResults& test) {
  Chart chart =
      group_chart({"bleu-by-length", "BLEU by source length", length_axis, "BLEU, with its 95% interval"},
                  results, length_counts(test), [&](int /*system*/) { return std::vector<double>(); });
  return with_system_series(chart, results, [&](int system) {
    ChartPoints points;
    for (const ScoreEstimate& bleu : test.systems[system].bleu_by_length)
      points.push_back({static_cast<double>(points.size()), bleu.score, bleu.interval.margin()});
    return points;
  });
}

Chart speed_by_length_chart(const Results& results, const TestResults& test) {
  const Chart chart{"speed-by-length", "Translation speed by source length", length_axis,
                    "Source words a second"};
  return group_chart(chart, results, length_counts(test), [&](int system) {
    return test.systems[system].cost.value_or(TranslationCost{}).words_per_second_by_length;
  });
}

Chart frequency_chart(const Results& results, const TestResults& test) {
  if (test.frequencies.size() < 2) return {};
  const char* axis = results.frequencies_from ? "Occurrences in training (n words)"
                                              : "Occurrences in the reference (n words)";
  return group_chart({"accuracy-by-frequency", "Word accuracy by frequency", axis, "F1, %"}, results,
                     test.frequencies,
                     [&](int system) { return test.systems[system].errors.f1_by_frequency; });
}

Chart contrastive_chart(const Results& results, const ContrastiveFacts& set) {
  if (set.categories.size() < 2) return {};
  Chart chart{"contrastive", "Right translation preferred", "Category", "% of pairs"};
  chart.chance = 50;
  return group_chart(chart, results, set.categories, [&](int system) {
    return results.systems[system].contrastive.value_or(ContrastiveScores{}).by_category;
  });
}

}  // namespace tolk
