#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/jobs.h"
#include "base/output.h"
#include "command.h"
#include "formats/tables/scored_file.h"
#include "metrics/named_metrics.h"
#include "metrics/significance.h"
#include "read_options.h"
#include "text/unicode.h"

namespace tolk {
namespace {

using Texts = std::vector<std::vector<std::string>>;

// One metric's results.
struct ScoreColumn {
  std::string_view key;
  std::unique_ptr<Metric> metric;
  std::string signature;
  std::vector<Bootstrap> scores;  // for each hypothesis file
  std::vector<std::vector<double>> sentence_scores;
};

// The metrics of --metric, each once, in the order given.
std::vector<MetricKind> chosen_metrics(const Arguments& arguments) {
  std::vector<MetricKind> kinds;
  for (const int position : arguments.choices("metric")) {
    const auto kind = static_cast<MetricKind>(position);
    if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
  }
  return kinds.empty() ? std::vector{MetricKind::bleu, MetricKind::chrf} : kinds;
}

// Reads the references, then the hypotheses. The first reference sets the number and order of the sentences.
Texts read_aligned(const std::vector<std::string>& references, const std::vector<std::string>& hypotheses,
                   ReadOptions options, BleuTokenizer tokenizer) {
  if (std::ranges::count(references, "-") + std::ranges::count(hypotheses, "-") > 1)
    throw UsageError("standard input (-) can be read only once");
  std::vector<ScoredFile> files;
  for (const std::string& path : references) files.push_back(read_scored_file(path, options));
  options.drafts = true;
  for (const std::string& path : hypotheses) files.push_back(read_scored_file(path, options));

  const ScoredFile& first = files.front();
  if (first.texts.empty()) throw Error("{} is empty, so there is nothing to score", first.name);
  const bool tokens_are_expected = tokenizer == BleuTokenizer::none && first.looks_tokenised();
  for (ScoredFile& file : files) {
    file.warn_of_unusual_text(tokens_are_expected);
    file.match_sources(first.sources);
    if (file.texts.size() != first.texts.size()) {
      throw Error(
          "the line counts differ: {} has {} and the reference {} has {}; every file needs one line for "
          "each sentence, even an empty one",
          file.name, file.described_count(), first.name, first.described_count());
    }
  }
  Texts texts;
  for (ScoredFile& file : files) texts.push_back(std::move(file.texts));
  return texts;
}

void fill_scores(std::vector<ScoreColumn>& columns, std::span<const std::vector<std::string>> hypotheses,
                 References references, int resamples, int threads) {
  const int jobs = columns.size() * hypotheses.size();
  const int workers = std::min(threads, jobs);
  for (ScoreColumn& column : columns) {
    column.scores.resize(hypotheses.size());
    column.sentence_scores.resize(hypotheses.size());
  }
  run_shares(workers, [&](int worker) {
    for (int job = worker; job < jobs; job += workers) {
      ScoreColumn& column = columns[job / hypotheses.size()];
      const std::size_t file = job % hypotheses.size();
      const std::vector<Statistics> sentences = column.metric->statistics(hypotheses[file], references);
      column.scores[file] = bootstrap(*column.metric, sentences, resamples);
      for (const Statistics& sentence : sentences)
        column.sentence_scores[file].push_back(column.metric->sentence_score(sentence));
    }
  });
}

// The cells after a score: its confidence interval, and the paired bootstrap test against the first file.
std::string significance_cells(const ScoreColumn& column, std::size_t file) {
  const std::string margin = fmt::format("± {:5.2f}  ", score_interval(column.scores[file]).margin());
  if (file == 0) return margin + "baseline  ";
  const double p = paired_bootstrap_p_value(column.scores[file], column.scores.front());
  return margin + fmt::format("{:7.4f}{}  ", p, p < significance_level ? '*' : ' ');
}

// File names come last, where their width cannot upset the columns.
std::string scores_as_table(const std::vector<ScoreColumn>& columns, const std::vector<std::string>& files,
                            bool significance) {
  std::string table;
  for (const ScoreColumn& column : columns)
    table += fmt::format("{:>6}  {}", column.metric->name(), significance ? " 95% CI        p   " : "");
  table += "file\n";
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (const ScoreColumn& column : columns) {
      table += fmt::format("{:6.2f}  ", column.scores[file].score);
      if (significance) table += significance_cells(column, file);
    }
    table += printable(files[file]) + '\n';
  }
  table += '\n';
  for (const ScoreColumn& column : columns)
    table += fmt::format("{:>6}  {}\n", column.metric->name(), column.signature);
  if (significance && files.size() > 1) {
    table += fmt::format(
        "\n* differs from the first file at p < {}, by a paired bootstrap test with {} resamples.\n",
        significance_level, default_resamples);
  }
  return table;
}

// No heading comes first, so that each line stands beside its sentence.
std::string sentence_scores_as_lines(const std::vector<ScoreColumn>& columns) {
  std::string text;
  const std::vector<std::vector<double>>& files = columns.front().sentence_scores;
  for (std::size_t line = 0; line < files.front().size(); ++line) {
    for (std::size_t file = 0; file < files.size(); ++file) {
      for (const ScoreColumn& column : columns)
        text += fmt::format("{:.4f}\t", column.sentence_scores[file][line]);
    }
    text.back() = '\n';
  }
  return text;
}

std::string scores_as_json(const std::vector<ScoreColumn>& columns, const std::vector<std::string>& files,
                           bool significance, bool sentences) {
  nlohmann::ordered_json list;
  for (std::size_t file = 0; file < files.size(); ++file) {
    list[file]["file"] = files[file];
    for (const ScoreColumn& column : columns) {
      const Bootstrap& scores = column.scores[file];
      auto& entry = list[file][std::string(column.key)];
      entry = {{"score", scores.score}, {"signature", column.signature}};
      if (sentences) entry["sentences"] = column.sentence_scores[file];
      if (!significance) continue;
      const Interval interval = score_interval(scores);
      entry["mean"] = mean_of(scores.resampled);
      entry["ci"] = interval.margin();
      entry["interval"] = {interval.low, interval.high};
      entry["p_value"] = nullptr;
      if (file > 0) entry["p_value"] = paired_bootstrap_p_value(scores, column.scores.front());
    }
  }
  // A file's name need not be UTF-8.
  return list.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

void run_evaluate(const Arguments& arguments) {
  const int threads = arguments.threads();
  const BleuTokenizer tokenizer = arguments.choice("tokenize", BleuTokenizer::v13a);
  const std::vector<std::string>& files = arguments.positionals();
  const Texts texts = read_aligned(arguments.texts("reference"), files, read_options(arguments), tokenizer);
  const References references = std::span(texts).first(texts.size() - files.size());

  std::vector<ScoreColumn> columns;
  for (const MetricKind kind : chosen_metrics(arguments)) {
    ScoreColumn& column = columns.emplace_back();
    column.key = metric_keys[static_cast<int>(kind)];
    column.metric = make_metric(kind, tokenizer, arguments.flag("lowercase"), references.front());
    column.signature = column.metric->signature(references.size());
  }
  const bool significance = arguments.flag("significance");
  const bool sentences = arguments.flag("sentences");
  const bool json = arguments.flag("json");
  if (sentences && significance && !json)
    throw UsageError("--sentences prints no totals, which --significance is about. Add --json to get both.");
  fill_scores(columns, std::span(texts).last(files.size()), references, significance ? default_resamples : 0,
              threads);

  Output output;
  output.write(json        ? scores_as_json(columns, files, significance, sentences)
               : sentences ? sentence_scores_as_lines(columns)
                           : scores_as_table(columns, files, significance));
  output.close();
}

}  // namespace

Command evaluate_command() {
  return {
      .name = "evaluate",
      .summary = "Score translations against references with BLEU, chrF or TER.",
      .usage = "--reference FILE HYPOTHESIS... [OPTIONS]",
      .description =
          "A file holds plain, untokenised text with one sentence a line, and - is standard input. Of a file "
          "of pairs (.tsv, .csv, .jsonl, .tmx, .xlf, .po), the targets are taken. "
          "Scores and signatures equal sacreBLEU's.",
      .example = "tolk evaluate --reference test.de lstm.de transformer.de",
      .positionals = {.name = "HYPOTHESIS", .max = Positionals::unlimited},
      .options = with_read_options(
          {{.name = "reference",
            .letter = 'r',
            .value = "FILE",
            .help = "A reference translation.",
            .required = true,
            .repeated = true},
           {.name = "metric",
            .letter = 'm',
            .choices = metric_keys,
            .help = "What to measure (default: bleu and chrf).",
            .repeated = true},
           {.name = "tokenize",
            .choices = bleu_tokenizer_names,
            .help =
                "How BLEU finds words (default: 13a). Use zh for Chinese, and char for Japanese or Thai."},
           {.name = "lowercase", .help = "Ignore case in BLEU and chrF, as TER always does."},
           {.name = "significance",
            .help =
                "Add 95% confidence intervals, and test each file against the first by paired bootstrap."},
           {.name = "sentences",
            .help =
                "Print a line for each sentence: each metric's score of the first file, then of the next."},
           {.name = "json", .help = "Print JSON, with unrounded scores."},
           threads_option()}),
      .run = run_evaluate};
}

}  // namespace tolk
