#include "compare/report/report.h"

#include <fmt/core.h>

#include "base/counted.h"
#include "compare/protocol/names.h"
#include "render/display.h"

namespace tolk {
namespace {

using TestTable = ReportTable (*)(const Results&, const TestResults&);
using TestChart = Chart (*)(const Results&, const TestResults&);

// Adds each table and chart for each test set. With several, their titles and files name the set.
void add_for_each_test(ReportSection& section, const Results& results, const std::vector<TestTable>& tables,
                       const std::vector<TestChart>& charts = {}) {
  const std::vector<std::string> files = file_names_of(results.tests);
  for (std::size_t place = 0; place < files.size(); ++place) {
    const TestResults& test = results.tests[place];
    const auto labelled = [&](auto item) {
      if (files.size() == 1) return item;
      item.id += '.' + files[place];
      item.title += ": " + bidi_isolated(test.name);
      return item;
    };
    for (const TestTable table : tables) section.tables.push_back(labelled(table(results, test)));
    for (const TestChart chart : charts) section.charts.push_back(labelled(chart(results, test)));
  }
}

ReportSection verdict_section(const Results& results) {
  const std::vector<std::string> paragraphs = verdict(results);
  return {.heading = "Verdict",
          .lead = paragraphs.front(),
          .paragraphs = {paragraphs.begin() + 1, paragraphs.end()}};
}

ReportSection section_for_each_test(std::string heading, const Results& results,
                                    const std::vector<TestTable>& tables,
                                    const std::vector<TestChart>& charts = {}) {
  ReportSection section{.heading = std::move(heading)};
  add_for_each_test(section, results, tables, charts);
  return section;
}

ReportSection fairness_section(const Results& results) {
  ReportSection section{
      .heading = "Fairness", .warnings = fairness_warnings(results), .tables = {fairness_table(results)}};
  if (section.warnings.empty())
    section.paragraphs = {"No check of sizes, budgets, data or timings found a reason for doubt."};
  return section;
}

ReportSection methods_section(const Results& results) {
  ReportSection section = section_for_each_test("Methods", results, {main_table});
  section.paragraphs = {methods(results)};
  section.tables.push_back(tuning_table(results));
  return section;
}

ReportSection cost_section(const Results& results) {
  ReportSection section{
      .heading = "Cost",
      .paragraphs = {fmt::format("Each system was timed alone, in a process of its own, with {} on {}.",
                                 counted(results.threads, "thread"), results.processor)},
      .tables = {training_cost_table(results)}};
  add_for_each_test(section, results, {translation_cost_table},
                    {quality_against_translation_speed, quality_against_training_speed});
  return section;
}

ReportSection learning_section(const Results& results) {
  return {.heading = "Learning",
          .paragraphs =
              {"Each system's first seed has markers, and its other seeds are thin lines. Validation has its "
               "own sentences and beam, "
               "so its BLEU differs from the test's. Losses can be compared only between systems with one "
               "vocabulary."},
          .charts = learning_charts(results)};
}

ReportSection contrastive_section(const Results& results) {
  if (!results.contrastive) return {};
  const ContrastiveFacts& set = *results.contrastive;
  return {
      .heading = "Contrastive pairs",
      .paragraphs = {fmt::format(
          "How often each model gives a right translation a higher probability than a minimally wrong one, "
          "over the pairs of {}. Guessing gets 50%.",
          bidi_isolated(set.file))},
      .charts = {contrastive_chart(results, set)},
      .tables = {contrastive_table(results, set)}};
}

ReportSection examples_section(const Results& results) {
  ReportSection section{
      .heading = "Where the systems differ most",
      .paragraphs = {
          "The sentences with the widest gap in chrF, with the systems taking turns as the best. They are "
          "extremes, not a fair sample. Words that depart from the reference are marked."}};
  for (const TestResults& test : results.tests) {
    for (const ExampleSentence& example : test.examples) {
      TextExample box{.title = fmt::format("Line {} of {}", example.line, bidi_isolated(test.name)),
                      .rows = {{"Source", "", {{example.source}}}, {"Reference", "", {{example.reference}}}}};
      for (std::size_t system = 0; system < example.outputs.size(); ++system) {
        const ExampleOutput& output = example.outputs[system];
        box.rows.push_back(
            {results.systems[system].name, fmt::format("chrF {:.0f}", output.chrf), output.spans});
      }
      section.examples.push_back(std::move(box));
    }
  }
  return section;
}

ReportSection sources_section(const Results& results) {
  ReportSection section{
      .heading = "Sources",
      .paragraphs =
          {"Beside this report lie every translation (translations/), the test sets (test-sets/), the tables "
           "as CSV and LaTeX (tables/), the charts as SVG (charts/), and all figures unrounded "
           "(results.json)."},
      .tables = {origins_table(results)}};
  add_for_each_test(section, results, {signatures_table});
  return section;
}

void drop_empty_sections(std::vector<ReportSection>& sections) {
  for (ReportSection& section : sections) {
    std::erase_if(section.tables, [](const ReportTable& table) { return table.rows.empty(); });
    std::erase_if(section.charts, [](const Chart& chart) { return chart.series.empty(); });
  }
  std::erase_if(sections, [](const ReportSection& section) {
    return section.tables.empty() && section.charts.empty() && section.examples.empty() &&
           section.warnings.empty();
  });
}

}  // namespace

ReportDocument report_document(const Results& results) {
  ReportSection opening = verdict_section(results);
  const ReportSection fairness = fairness_section(results);
  const ReportSection summary = section_for_each_test("", results, {summary_table});
  ReportDocument document{
      .title = results.systems.size() == 1
                   ? "One translation system"
                   : fmt::format("{} translation systems compared", results.systems.size()),
      .summary = {summary, opening, {.warnings = fairness.warnings}}};

  opening.tables = summary.tables;
  if (const std::size_t count = fairness.warnings.size(); count > 0)
    opening.warnings = {fmt::format("read the {} under Fairness before you rely on this.",
                                    count == 1 ? "caveat" : fmt::format("{} caveats", count))};
  document.sections = {
      opening,
      fairness,
      section_for_each_test("Quality", results, {scores_table, seeds_table, differences_table}),
      methods_section(results),
      cost_section(results),
      section_for_each_test("Sentence length", results, {length_table},
                            {bleu_by_length_chart, speed_by_length_chart}),
      learning_section(results),
      contrastive_section(results),
      section_for_each_test("Errors", results, {frequency_table, errors_table, error_words_table},
                            {frequency_chart}),
      examples_section(results),
      sources_section(results)};
  drop_empty_sections(document.sections);
  return document;
}

}  // namespace tolk
