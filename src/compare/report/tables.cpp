#include "compare/report/report.h"

#include <fmt/format.h>

#include "compare/analysis/analysis.h"
#include "compare/report/common.h"
#include "render/display.h"

namespace tolk {
namespace {

// A cell together with its column, so that each heading stands beside its value below.
struct HeadedCell {
  std::string heading;
  TableCell cell;
  std::optional<int> decimals;
  BestValue best = BestValue::none;
};

using SystemRow = std::vector<HeadedCell>;

// Gives `table` a row for each system that has `cells`, after its name. All rows must have the same headings.
ReportTable with_system_rows(ReportTable table, const Results& results,
                             const std::function<SystemRow(int system)>& cells) {
  for (int system = 0; system < std::ssize(results.systems); ++system) {
    SystemRow row = cells(system);
    if (row.empty()) continue;
    row.insert(row.begin(), {"System", results.systems[system].name});
    table.rows.emplace_back();
    for (const auto& [heading, cell, decimals, best] : row) {
      if (table.rows.size() == 1) table.columns.push_back({heading, decimals, best});
      table.rows.back().push_back(cell);
    }
  }
  table.drop_empty_columns();
  if (table.columns.size() < 2) table.rows.clear();
  return table;
}

// Outside metrics often run from 0 to 1.
int decimals_of(int metric) { return metric < first_outside_index ? 2 : 4; }

HeadedCell metric_cell(const Results& results, int metric, TableCell cell) {
  return {results.metrics[metric], std::move(cell), decimals_of(metric),
          metric == ter_index ? BestValue::lowest : BestValue::highest};
}

std::string interval_in_words(const Results& results) {
  return fmt::format(
      "± gives half the width of the 95% confidence interval{}.",
      most_seeds(results) > 1 ? ", over sentences and seeds" : " over sentences, for one seed");
}

// No speed is set in bold if another program disturbed any timing.
BestValue if_undisturbed(const Results& results, BestValue best) {
  return any_timing_was_disturbed(results) ? BestValue::none : best;
}

TableCell with_margin(const ScoreEstimate& estimate) { return {estimate.score, estimate.interval.margin()}; }

// Appends a score for each of `groups`, such as length buckets, under the heading "NAME (n=COUNT)".
SystemRow group_cells(const std::vector<NamedCount>& groups, const std::vector<double>& scores,
                      SystemRow row = {}) {
  for (std::size_t i = 0; i < scores.size(); ++i)
    row.push_back(
        {fmt::format("{} (n={})", groups[i].name, groups[i].count), scores[i], 1, BestValue::highest});
  return row;
}

TableCell words_cell(std::vector<std::string> words) {
  for (std::string& word : words) word = bidi_isolated(word);
  return fmt::format("{}", fmt::join(words, ", "));
}

std::string finding_in_words(const Results& results, const PairResults& pair) {
  if (pair.identical) return "identical";
  std::vector<std::string> better;
  std::vector<std::string> worse;
  for (int metric = 0; metric < std::ssize(results.metrics); ++metric) {
    const Difference& difference = pair.differences[metric];
    if (difference.significant)
      ((difference.gap > 0) == (metric != ter_index) ? better : worse).emplace_back(results.metrics[metric]);
  }
  if (worse.empty()) return better.empty() ? "no clear difference" : "better in " + listed(better);
  return (better.empty() ? "" : "better in " + listed(better) + ", ") + "worse in " + listed(worse);
}

}  // namespace

ReportTable summary_table(const Results& results, const TestResults& test) {
  const BestValue fastest = if_undisturbed(results, BestValue::highest);
  const std::string note =
      interval_in_words(results) +
      (fastest == BestValue::none ? " The best score is bold." : " The best value of a column is bold.");
  return with_system_rows({"summary", "Quality and cost", note}, results, [&](int system) -> SystemRow {
    const SystemFacts& facts = results.systems[system];
    const ForEachMetric<ScoreEstimate>& scores = test.systems[system].scores;
    const auto training = field_of(facts.training_speed, &TrainingSpeed::tokens_per_second);
    const auto translation = field_of(test.systems[system].cost, &TranslationCost::sentences_per_second);
    return {metric_cell(results, bleu_index, with_margin(scores[bleu_index])),
            metric_cell(results, chrf_index, scores[chrf_index].score),
            metric_cell(results, ter_index, test.unspaced ? TableCell() : scores[ter_index].score),
            {"Parameters, millions", facts.model ? facts.model->parameters / 1e6 : TableCell(), 2},
            {"Training, tokens/s", training, 0, fastest},
            {"Translation, sentences/s", translation, 1, fastest}};
  });
}

ReportTable main_table(const Results& results, const TestResults& test) {
  const auto converged = [&](int system) { return results.systems[system].converged.value_or(true); };
  const std::string note = fmt::format(
      "On {} {} sentences. {} †: significantly below the best in that column (p < {}, with Holm's "
      "correction).{}",
      formatted_number(test.sentences), results.protocol.on_valid ? "validation" : "test",
      interval_in_words(results), significance_level,
      systems_where(results, std::not_fn(converged)).empty() ? "" : " ‡: not converged at this budget.");
  return with_system_rows({"main", "Translation quality", note}, results, [&](int system) {
    const std::optional<ModelFacts>& model = results.systems[system].model;
    SystemRow row = {{"Size (M)", model ? model->parameters / 1e6 : TableCell(), 2}};
    for (int metric = 0; metric < std::ssize(results.metrics); ++metric) {
      if (metric == ter_index) continue;
      const ScoreEstimate& score = test.systems[system].scores[metric];
      HeadedCell& cell = row.emplace_back(
          metric_cell(results, metric, metric == bleu_index ? with_margin(score) : score.score));
      cell.decimals = decimals_of(metric) - 1;
      if (is_clearly_better(test, metric, ranking(test, metric).front(), system)) cell.cell.mark = "†";
      if (metric == bleu_index && !converged(system)) cell.cell.mark += "‡";
    }
    return row;
  });
}

std::string outcome_of(const Trial& trial, const TuningOutcome& tuning) {
  if (&trial == &tuning.trials[tuning.chosen]) return "chosen";
  if (trial.diverged) return "diverged";
  return trial.stages.size() < tuning_stages.size() ? "dropped" : "lost";
}

ReportTable tuning_table(const Results& results) {
  ReportTable table{.id = "tuning",
                    .title = "What was tried",
                    .note =
                        "The best validation result by each share of the budget, with the recipe's "
                        "validation beam and one seed. "
                        "A + marks a value that was added since the best lay at the edge.",
                    .columns = {{"System"}, {"Values"}},
                    .naming_columns = 2};
  for (const double share : tuning_stages) table.columns.push_back({fmt::format("At {}%", 100 * share), 2});
  table.columns.insert(table.columns.end(), {{"By"}, {"Outcome"}});
  for (const SystemFacts& system : results.systems) {
    if (!system.tuning) continue;
    const TuningOutcome& tuning = *system.tuning;
    for (const Trial& trial : tuning.trials) {
      std::vector<TableCell>& row = table.rows.emplace_back();
      row = {system.name, trial.label()};
      row.back().mark = trial.beyond_grid ? "+" : "";
      for (const Standing& standing : trial.stages)
        row.emplace_back(tuning.criterion == "loss" ? standing.loss : standing.score);
      row.resize(2 + tuning_stages.size());
      row.emplace_back(tuning.criterion);
      row.emplace_back(outcome_of(trial, tuning));
    }
  }
  return table;
}

ReportTable scores_table(const Results& results, const TestResults& test) {
  const std::string note = fmt::format(
      "On {} sentences. {} A lower TER is better.{} Two systems whose "
      "intervals overlap may still differ, since they share the same hard sentences.",
      formatted_number(test.sentences), interval_in_words(results),
      test.unspaced ? " TER counts words between spaces, so it says little about this language." : "");
  return with_system_rows({"scores", "Scores", note}, results, [&](int system) {
    SystemRow row;
    for (int metric = 0; metric < std::ssize(results.metrics); ++metric)
      row.push_back(metric_cell(results, metric, with_margin(test.systems[system].scores[metric])));
    return row;
  });
}

ReportTable seeds_table(const Results& results, const TestResults& test) {
  const char* note = "Here ± gives the standard deviation over seeds.";
  return with_system_rows({"seeds", "Spread over seeds", note}, results, [&](int system) {
    const auto& scores = test.systems[system].scores;
    SystemRow row;
    if (scores[bleu_index].by_seed.size() < 2) return row;
    for (int metric = 0; metric < std::ssize(results.metrics); ++metric)
      row.push_back(
          metric_cell(results, metric, {scores[metric].score, standard_deviation(scores[metric].by_seed)}));
    row.push_back({"BLEU of each seed", fmt::format("{:.2f}", fmt::join(scores[bleu_index].by_seed, ", "))});
    return row;
  });
}

ReportTable differences_table(const Results& results, const TestResults& test) {
  ReportTable table{
      .id = "differences",
      .title = "Every pair of systems",
      .note = fmt::format(
          "p is that of a paired bootstrap test with {} resamples, as in sacreBLEU.{} An adjusted p takes "
          "the larger of that and, where there are seeds, the p of a t-test over sentences and seeds "
          "together, and corrects it "
          "by Holm's method for the number of pairs ({}). A system is called better if that is below {} and "
          "the 95% interval of the gap leaves out 0.",
          formatted_number(test.resamples),
          test.pairs.size() > most_pairs_with_empirical_p
              ? " Where no resample has so large a gap, p is read "
                "from a normal distribution that is fitted to them."
              : "",
          test.pairs.size(), significance_level),
      .columns =
          {{"System"}, {"Against"}, {"BLEU gap", 2}, {"Finding"}, {"BLEU p", 4}, {"BLEU p with seeds", 4}},
      .naming_columns = 2};
  for (const std::string& metric : results.metrics) table.columns.push_back({metric + " adjusted p", 4});
  for (const PairResults& pair : test.pairs) {
    const Difference& bleu = pair.differences[bleu_index];
    table.rows.push_back({results.systems[pair.first].name,
                          results.systems[pair.second].name,
                          {bleu.gap, bleu.interval.margin()},
                          finding_in_words(results, pair),
                          bleu.p_value,
                          bleu.joint_p_value});
    for (const Difference& difference : pair.differences)
      table.rows.back().emplace_back(difference.adjusted_p_value);
  }
  table.drop_empty_columns();
  return table;
}

ReportTable fairness_table(const Results& results) {
  const char* note =
      "The vocabulary and the tokens are the target's. Training time is as the run logged it, without "
      "validation.";
  return with_system_rows({"fairness", "What each system was given", note}, results, [&](int system) {
    const SystemFacts& facts = results.systems[system];
    if (!facts.model) return SystemRow();
    return SystemRow{{"Architecture", facts.model->architecture},
                     {"Parameters", field_of(facts.model, &ModelFacts::parameters), 0},
                     {"Vocabulary", field_of(facts.model, &ModelFacts::target_vocabulary), 0},
                     {"Training pairs", field_of(facts.data, &DataFacts::pairs), 0},
                     {"Tokens seen", field_of(facts.log, &RunLog::tokens), 0},
                     {"Epochs", field_of(facts.log, &RunLog::epochs), 1},
                     {"Training time, s", field_of(facts.log, &RunLog::seconds), 0},
                     {"Processor time, s", field_of(facts.log, &RunLog::cpu_seconds), 0},
                     {"Converged", std::string(!facts.converged   ? ""
                                               : *facts.converged ? "yes"
                                                                  : "no")},
                     {"Beam", static_cast<double>(facts.model->decoding.beam), 0}};
  });
}

ReportTable training_cost_table(const Results& results) {
  const char* note =
      "The speed now comes from a few seconds of updates, made here for every system alike. The logged "
      "figures are the run's own, wherever it was made. Tokens are target tokens.";
  return with_system_rows({"training-cost", "Training", note}, results, [&](int system) -> SystemRow {
    const SystemFacts& facts = results.systems[system];
    if (!facts.log || facts.log->seconds <= 0) return {};
    const RunLog& log = *facts.log;
    const std::optional<double> speed = field_of(facts.training_speed, &TrainingSpeed::tokens_per_second);
    return {{"Speed now, tokens/s", speed, 0, if_undisturbed(results, BestValue::highest)},
            {"Time at that speed, s", speed ? log.tokens / *speed : TableCell(), 0,
             if_undisturbed(results, BestValue::lowest)},
            {"Logged speed, tokens/s", log.tokens / log.seconds, 0},
            {"Logged time, s", log.seconds, 0},
            {"Logged threads", log.threads, 0},
            {"Logged peak memory, MB", log.peak_memory_mb, 0}};
  });
}

ReportTable translation_cost_table(const Results& results, const TestResults& test) {
  const char* note =
      "Speed is that of the whole test set in batches, without loading the model. Latency is the median time "
      "for one sentence alone, over up to 21 of all lengths.";
  return with_system_rows({"translation-cost", "Translation", note}, results, [&](int system) -> SystemRow {
    const std::optional<TranslationCost>& cost = test.systems[system].cost;
    if (!cost) return {};
    return {{"Sentences/s", cost->sentences_per_second, 1, if_undisturbed(results, BestValue::highest)},
            {"Source words/s", cost->words_per_second, 0, if_undisturbed(results, BestValue::highest)},
            {"Latency, ms", cost->latency_ms, 1, if_undisturbed(results, BestValue::lowest)},
            {"Peak memory, MB", cost->peak_memory_mb, 0, BestValue::lowest}};
  });
}

ReportTable length_table(const Results& results, const TestResults& test) {
  const std::string note =
      "n counts the sentences. Kept is the BLEU of the longest in percent of that of the shortest. " +
      interval_in_words(results);
  return with_system_rows({"bleu-by-length", "BLEU by words in the source", note}, results, [&](int system) {
    const SystemResults& own = test.systems[system];
    SystemRow row = group_cells(length_counts(test), std::vector<double>(own.bleu_by_length.size()));
    for (std::size_t bucket = 0; bucket < row.size(); ++bucket)
      row[bucket].cell = with_margin(own.bleu_by_length[bucket]);
    row.push_back({"Kept, %", own.bleu_kept ? with_margin(*own.bleu_kept) : TableCell(), 0});
    return row;
  });
}

ReportTable errors_table(const Results& results, const TestResults& test) {
  const char* note =
      "The ratio is of output words to reference words. A word is repeated each time that it comes again "
      "beyond its count in the reference. It is dropped if the reference has it and the output lacks it, "
      "be it for a synonym. A short sentence has under two thirds of its reference's words.";
  return with_system_rows({"errors", "Length, repeats and omissions", note}, results, [&](int system) {
    const ErrorProfile& errors = test.systems[system].errors;
    return SystemRow{{"Length ratio", errors.length_ratio, 3},
                     {"Repeated words, %", errors.repeated_words, 1, BestValue::lowest},
                     {"Dropped words, %", errors.dropped_words, 1, BestValue::lowest},
                     {"Short sentences, %", errors.short_sentences, 1, BestValue::lowest},
                     {"Stopped by a limit, %", test.systems[system].stopped_sentences, 1, BestValue::lowest},
                     {"Same as reference, %", errors.exact_sentences, 1, BestValue::highest}};
  });
}

ReportTable frequency_table(const Results& results, const TestResults& test) {
  const std::string note = fmt::format(
      "The F1 of output words against reference words, in percent, by how often a word occurs in {}. "
      "n counts the reference's words.",
      results.frequencies_from
          ? "the training targets of " + name_in_prose(results, *results.frequencies_from)
          : "the reference, since no training data is at hand");
  return with_system_rows(
      {"accuracy-by-frequency", "Word accuracy by frequency", note}, results,
      [&](int system) { return group_cells(test.frequencies, test.systems[system].errors.f1_by_frequency); });
}

ReportTable error_words_table(const Results& results, const TestResults& test) {
  return with_system_rows({"error-words", "The words most often at fault"}, results, [&](int system) {
    const ErrorProfile& errors = test.systems[system].errors;
    return SystemRow{{"Repeated", words_cell(errors.most_repeated)},
                     {"Dropped", words_cell(errors.most_dropped)}};
  });
}

ReportTable contrastive_table(const Results& results, const ContrastiveFacts& set) {
  const bool variants = set.sentences < set.pairs;
  std::string note = "n counts the pairs. Chance is 50%.";
  if (variants) {
    note += fmt::format(
        " To beat all variants, one of the {} right translations must score above each of its wrong ones; "
        "chance is {:.1f}% there.",
        formatted_number(set.sentences), set.sentence_chance);
  }
  return with_system_rows({"contrastive", "Right translation preferred, %", note}, results, [&](int system) {
    const std::optional<ContrastiveScores>& scores = results.systems[system].contrastive;
    if (!scores) return SystemRow();
    SystemRow row = group_cells({{"All pairs", set.pairs}}, {scores->pairs});
    if (variants) row.push_back({"Beats all variants", scores->sentences, 1, BestValue::highest});
    return set.categories.size() > 1 ? group_cells(set.categories, scores->by_category, row) : row;
  });
}

ReportTable origins_table(const Results& results) {
  return with_system_rows({"systems", "Where the systems came from"}, results, [&](int system) {
    return SystemRow{{"Given as", results.systems[system].origin},
                     {"Set by --match", fmt::format("{}", fmt::join(results.systems[system].matched, ", "))}};
  });
}

ReportTable signatures_table(const Results& results, const TestResults& test) {
  ReportTable table{.id = "signatures",
                    .title = "Signatures",
                    .note = "These scores equal those of sacreBLEU with the same settings.",
                    .columns = {{"Metric"}, {"Signature"}}};
  for (std::size_t metric = 0; metric < test.signatures.size(); ++metric)
    table.rows.push_back({results.metrics[metric], test.signatures[metric]});
  return table;
}

}  // namespace tolk
