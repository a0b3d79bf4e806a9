#pragma once

#include <vector>
#include "compare/results.h"
#include "render/chart.h"
#include "render/document.h"
#include "render/table.h"

// report/ puts the Results into words, tables, charts and JSON. Start with report_document(), in report.cpp.
namespace tolk {

// What the report says, and in which order.
ReportDocument report_document(const Results& results);

// Paragraphs on which system is better, by how much, at what cost, and how sure that is. The first is the
// answer in one sentence.
std::vector<std::string> verdict(const Results& results);

// How the comparison was made, in a paragraph that a paper could quote.
std::string methods(const Results& results);

// Every reason to doubt that the comparison is fair, each in a sentence or two.
std::vector<std::string> fairness_warnings(const Results& results);

// results.json, whose keys docs/comparing.md lists. Keys may be added within a format, but none may change.
std::string results_as_json(const Results& results);

// The Results::files of a results.json. None if it is damaged, or is from a version that did not list them.
std::vector<std::string> files_named_in(std::string_view results_json);

// The report's charts. One for which no system has a value has no series.

// Validation BLEU, validation loss and training loss, each against updates and against seconds.
std::vector<Chart> learning_charts(const Results& results);

Chart quality_against_translation_speed(const Results& results, const TestResults& test);
Chart quality_against_training_speed(const Results& results, const TestResults& test);
Chart bleu_by_length_chart(const Results& results, const TestResults& test);
Chart speed_by_length_chart(const Results& results, const TestResults& test);
Chart frequency_chart(const Results& results, const TestResults& test);
Chart contrastive_chart(const Results& results, const ContrastiveFacts& set);

// The report's tables. One for which no system has a value has no rows.

ReportTable summary_table(const Results& results, const TestResults& test);
// For a paper: it fits one column, and its note is a whole caption.
ReportTable main_table(const Results& results, const TestResults& test);
ReportTable tuning_table(const Results& results);
ReportTable scores_table(const Results& results, const TestResults& test);
ReportTable seeds_table(const Results& results, const TestResults& test);
ReportTable differences_table(const Results& results, const TestResults& test);
ReportTable fairness_table(const Results& results);
ReportTable training_cost_table(const Results& results);
ReportTable translation_cost_table(const Results& results, const TestResults& test);
ReportTable length_table(const Results& results, const TestResults& test);
ReportTable errors_table(const Results& results, const TestResults& test);
ReportTable frequency_table(const Results& results, const TestResults& test);
ReportTable error_words_table(const Results& results, const TestResults& test);
ReportTable contrastive_table(const Results& results, const ContrastiveFacts& set);
ReportTable origins_table(const Results& results);
ReportTable signatures_table(const Results& results, const TestResults& test);

}  // namespace tolk
