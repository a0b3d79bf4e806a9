#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tolk {

struct ChartPoint {
  double x = 0;
  double y = 0;
  double margin = 0;  // drawn as an error bar above and below
};

struct ChartSeries {
  std::string name;
  int style = 0;  // picks the colour, marker and dashes, so that a series looks the same in every chart
  std::vector<ChartPoint> points;
  std::vector<std::vector<ChartPoint>> further_lines;  // drawn thin, such as the curves of other seeds
};

struct ChartCategory {
  std::string label;
  std::string detail;  // in small print below the label
};

// A line chart.
struct Chart {
  std::string id;  // names its SVG file
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<ChartCategory> categories;  // if there are any, each x is an index into them
  bool y_from_zero = false;
  std::optional<double> chance;  // the y of guessing, drawn as a dashed line
  std::vector<ChartSeries> series;
};

// An SVG with a white background, which can be a file or part of a page. At least one series must have a
// point.
std::string chart_as_svg(const Chart& chart);

}  // namespace tolk
