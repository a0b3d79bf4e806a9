#include "train/run/progress_page.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/progress.h"
#include "render/document.h"

namespace tolk {
namespace {

void add_curve(Chart& chart, const std::string& name, int style, const Curve& curve) {
  if (curve.empty()) return;
  ChartSeries& series = chart.series.emplace_back(ChartSeries{name, style});
  for (const CurvePoint& point : thinned(curve)) series.points.push_back({point.update, point.value});
}

}  // namespace

std::string progress_page(const std::string& name, const RunLog& log) {
  ReportSection section{
      .heading = log.finished ? "Finished" : "Not finished",
      .lead = fmt::format("{} updates and {:.1f} epochs, in {} of training.", formatted_number(log.updates),
                          log.epochs, clock_time(log.seconds)),
      .charts = {{"loss", "Loss", "Updates", "Nats a token"},
                 {"score", "Validation " + log.score_name, "Updates", log.score_name}}};
  add_curve(section.charts.front(), "training", 0, log.loss);
  add_curve(section.charts.front(), "validation", 1, log.validation_loss);
  add_curve(section.charts.back(), "validation", 1, log.validation_score);
  std::erase_if(section.charts, [](const Chart& chart) { return chart.series.empty(); });
  if (!log.validation_score.empty()) {
    const CurvePoint best = std::ranges::max(log.validation_score, {}, &CurvePoint::value);
    section.paragraphs.push_back(fmt::format("The highest validation {} is {:.2f}, at update {}.",
                                             log.score_name, best.value, formatted_number(best.update)));
  }
  if (!log.finished) section.paragraphs.emplace_back("This page reloads itself while the run trains.");
  return document_as_html(
      {.title = name, .sections = {section}, .reload_seconds = log.finished ? 0 : progress_page_seconds});
}

}  // namespace tolk
