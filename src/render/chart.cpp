#include "render/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "render/display.h"
#include "render/html.h"
#include "render/table.h"

namespace tolk {
namespace {

// The picture is narrow, so that its text is still legible when it is fitted to a phone.
constexpr double chart_width = 440;
constexpr double plot_left = 56;
constexpr double plot_right = chart_width - 22;
constexpr double plot_top = 42;
constexpr double plot_bottom = 262;
constexpr double letter_width = 7.2;  // generous, since the reader's font is unknown

// Converters to PDF know little CSS, so every colour is an attribute. In a page, assets/chart.css overrides
// them for dark mode. The series have Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array<std::string_view, 8> series_colours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                            "#e69f00", "#56b4e9", "#222222", "#8c8c8c"};
constexpr int chart_colours = series_colours.size();
constexpr std::string_view dim_text = R"(class="dim" fill="#57606a")";
constexpr std::string_view axis_line = R"(class="axis" stroke="#57606a")";
constexpr std::string_view grid_line = R"(class="grid" stroke="#e1e5ea")";

// Seven shapes and eight colours make 56 styles before one repeats.
constexpr std::array<std::string_view, 7> marker_shapes = {
    "m-4,0a4,4 0 1 0 8,0a4,4 0 1 0 -8,0",
    "m-3.6,-3.6h7.2v7.2h-7.2z",
    "m0,-5.2l5,8.6h-10z",
    "m0,-5.4l5,5.4l-5,5.4l-5,-5.4z",
    "m0,5.2l5,-8.6h-10z",
    "m-1.6,-5h3.2v3.4h3.4v3.2h-3.4v3.4h-3.2v-3.4h-3.4v-3.2h3.4z",
    "m0,-2.2l2.6,-2.6l2.2,2.2l-2.6,2.6l2.6,2.6l-2.2,2.2l-2.6,-2.6l-2.6,2.6l-2.2,-2.2l2.6,-2.6l-2.6,-2.6l2.2,-"
    "2.2z"};
constexpr std::array<std::string_view, 3> line_dashes = {"none", "7 3", "2 3"};

// Maps the values from `low` to `high` to the SVG coordinates from `from` to `to`.
struct ChartAxis {
  double low = 0;
  double high = 1;
  double step = 1;
  double from = 0;
  double to = 0;

  double operator()(double value) const { return from + (value - low) / (high - low) * (to - from); }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (int tick = 0; tick <= std::lround((high - low) / step); ++tick) values.push_back(low + tick * step);
    return values;
  }

  std::string label(double value) const {
    if (value == 0) return "0";
    if (high >= 10'000 && step >= 1000) return formatted_number(value / 1000) + 'k';
    return formatted_number(value, std::max(0, -static_cast<int>(std::floor(std::log10(step) + 1e-9))));
  }
};

// An axis that covers `low` to `high`, with its ends and ticks at round values.
ChartAxis round_axis(double low, double high, double from, double to) {
  if (high - low < 1e-6) high = low + 1;
  const double rough = (high - low) / 6;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * power;
  for (const double factor : {5, 2, 1}) {
    if (factor * power >= rough) step = factor * power;
  }
  return {std::floor(low / step + 1e-9) * step, std::ceil(high / step - 1e-9) * step, step, from, to};
}

// Text that would be wider than `room` is set smaller, never cut.
std::string svg_text(double x, double y, std::string_view text, std::string_view attributes, double size = 13,
                     double room = chart_width - 24) {
  size = std::min(size, 13 * room / (letter_width * std::max<double>(1, display_width(text))));
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" font-size=\"{:.3g}\" {}>{}</text>\n", x, y, size,
                     attributes, escape_html(bidi_isolated(text)));
}

std::string dimmed(std::string_view attributes) { return fmt::format("{} {}", attributes, dim_text); }

// Opens a group whose lines and markers have the series' colour.
std::string series_group(const ChartSeries& series) {
  return fmt::format(R"(<g class="s{0}" fill="{1}" stroke="{1}">)", series.style % chart_colours,
                     series_colours[series.style % chart_colours]);
}

std::string svg_segment(double x1, double y1, double x2, double y2, std::string_view attributes) {
  return fmt::format("<path d=\"M{:.1f},{:.1f}L{:.1f},{:.1f}\" {}/>\n", x1, y1, x2, y2, attributes);
}

std::string svg_marker(const ChartSeries& series, double x, double y, std::string_view tip) {
  return fmt::format("<path d=\"M{:.1f},{:.1f}{}\" stroke=\"none\"><title>{}</title></path>\n", x, y,
                     marker_shapes[series.style % marker_shapes.size()], escape_html(tip));
}

std::string series_stroke(const ChartSeries& series) {
  return fmt::format(R"(fill="none" stroke-width="1.8" stroke-linejoin="round" stroke-dasharray="{}")",
                     line_dashes[series.style / chart_colours % line_dashes.size()]);
}

// Draws a chart from the top down, since its height depends on its labels and its legend.
class ChartPainter {
 public:
  explicit ChartPainter(const Chart& chart) : chart_(chart) {
    std::vector<double> xs = {0};
    std::vector<double> ys;
    if (chart.y_from_zero) ys.push_back(0);
    if (chart.chance) ys.push_back(*chart.chance);
    const auto cover = [&](const std::vector<ChartPoint>& points) {
      for (const ChartPoint& point : points) {
        xs.push_back(point.x);
        ys.insert(ys.end(), {std::max(0.0, point.y - point.margin), point.y + point.margin});
      }
    };
    for (const ChartSeries& series : chart.series) {
      cover(series.points);
      std::ranges::for_each(series.further_lines, cover);
    }
    x_ = chart.categories.empty() ? round_axis(0, std::ranges::max(xs), plot_left, plot_right)
                                  : ChartAxis{-0.5, chart.categories.size() - 0.5, 1, plot_left, plot_right};
    y_ = round_axis(std::ranges::min(ys), std::ranges::max(ys), plot_bottom, plot_top);
  }

  std::string paint() {
    body_ += svg_text(12, 24, chart_.title, R"(font-weight="bold")", 14);
    paint_y_axis();
    chart_.categories.empty() ? paint_x_ticks() : paint_categories();
    body_ += svg_text((plot_left + plot_right) / 2, bottom_ += 20, chart_.x_label,
                      dimmed(R"(text-anchor="middle")"), 13, 390);
    for (int place = 0; place < std::ssize(chart_.series); ++place) paint_series(chart_.series[place], place);
    paint_legend();
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"tolk-chart\" viewBox=\"0 0 {0} {1}\" "
        "width=\"{2}\" height=\"{3}\" role=\"img\" aria-label=\"{4}\" font-family=\"sans-serif\" "
        "fill=\"#1c2128\">\n<rect class=\"back\" fill=\"#fff\" stroke=\"#e1e5ea\" x=\"0.5\" y=\"0.5\" "
        "width=\"{5}\" height=\"{6}\" rx=\"8\"/>\n{7}</svg>\n",
        chart_width, bottom_, 1.25 * chart_width, 1.25 * bottom_, escape_html(chart_.title), chart_width - 1,
        bottom_ - 1, body_);
  }

 private:
  void paint_y_axis() {
    for (const double tick : y_.ticks()) {
      body_ += svg_segment(plot_left, y_(tick), plot_right, y_(tick), tick == y_.low ? axis_line : grid_line);
      body_ += svg_text(plot_left - 5, y_(tick) + 4, y_.label(tick), R"(text-anchor="end")", 12);
    }
    body_ += svg_text(-(plot_top + plot_bottom) / 2, 16, chart_.y_label,
                      dimmed(R"x(transform="rotate(-90)" text-anchor="middle")x"));
    if (!chart_.chance) return;
    const double level = y_(*chart_.chance);
    body_ += svg_segment(plot_left, level, plot_right, level,
                         fmt::format(R"({} stroke-dasharray="4 4")", axis_line));
    body_ += svg_text(plot_right, level - 4, "chance", dimmed(R"(text-anchor="end")"), 12);
  }

  void paint_x_ticks() {
    bottom_ += 18;
    for (const double tick : x_.ticks()) {
      body_ += svg_segment(x_(tick), plot_bottom, x_(tick), plot_bottom + 4, axis_line);
      body_ += svg_text(x_(tick), bottom_, x_.label(tick), R"(text-anchor="middle")", 12);
    }
  }

  void paint_categories() {
    const double room = x_(1) - x_(0);
    double widest = 0;
    for (const ChartCategory& category : chart_.categories)
      widest = std::max(widest, letter_width * display_width(category.label));
    const bool upright = widest > 1.2 * room;
    const double depth = std::min(std::ceil(widest), 140.0);
    for (int place = 0; place < std::ssize(chart_.categories); ++place) {
      const auto& [label, detail] = chart_.categories[place];
      if (upright) {
        body_ += svg_text(-bottom_ - 6, x_(place) + 4, label,
                          R"x(transform="rotate(-90)" text-anchor="end")x", 12, depth);
      } else {
        body_ += svg_text(x_(place), bottom_ + 18, label, R"(text-anchor="middle")", 12, room - 2);
        body_ += svg_text(x_(place), bottom_ + 33, detail, dimmed(R"(text-anchor="middle")"), 11);
      }
    }
    bottom_ += upright ? depth + 4 : 33;
  }

  void paint_line(const std::vector<ChartPoint>& points, std::string_view attributes) {
    body_ += fmt::format("<polyline {} points=\"", attributes);
    for (const ChartPoint& point : points) body_ += fmt::format("{:.1f},{:.1f} ", x_(point.x), y_(point.y));
    body_ += "\"/>\n";
  }

  // Over categories each series stands a little aside, so that the error bars do not hide each other.
  void paint_series(ChartSeries series, double place) {
    const auto has_margin = [](const ChartPoint& point) { return point.margin > 0; };
    if (!chart_.categories.empty() && std::ranges::any_of(series.points, has_margin)) {
      for (ChartPoint& point : series.points) point.x += 0.4 * ((place + 0.5) / chart_.series.size() - 0.5);
    }
    body_ += series_group(series) + '\n';
    for (const std::vector<ChartPoint>& points : series.further_lines)
      paint_line(points, R"(fill="none" stroke-width="0.9" stroke-opacity="0.7")");
    paint_line(series.points, series_stroke(series));
    // A dense curve gets a few markers, the last of them at its end.
    const std::size_t count = series.points.size();
    const std::size_t every = count > 12 && chart_.categories.empty() ? count / 5 : 1;
    for (std::size_t i = (count - 1) % every; i < count; i += every) {
      const auto [x, y, margin] = series.points[i];
      if (margin > 0)
        body_ += svg_segment(x_(x), y_(std::max(0.0, y - margin)), x_(x), y_(y + margin), R"(fill="none")");
      body_ += svg_marker(series, x_(x), y_(y), series.name + ": " + formatted_number(y, 2));
    }
    body_ += "</g>\n";
  }

  void paint_legend() {
    constexpr double key_width = 32;
    double widest = 0;
    for (const ChartSeries& series : chart_.series)
      widest = std::max(widest, letter_width * display_width(series.name));
    const int columns = std::clamp(static_cast<int>((chart_width - 24) / (key_width + widest + 4)), 1, 4);
    const double column_width = (chart_width - 24) / columns;
    bottom_ += 4;
    for (std::size_t i = 0; i < chart_.series.size(); ++i) {
      const ChartSeries& series = chart_.series[i];
      const double x = 12 + (i % columns) * column_width;
      if (i % columns == 0) bottom_ += 19;
      body_ += fmt::format("{}{}{}</g>\n", series_group(series),
                           svg_segment(x, bottom_ - 4, x + 26, bottom_ - 4, series_stroke(series)),
                           svg_marker(series, x + 13, bottom_ - 4, series.name));
      body_ += svg_text(x + key_width, bottom_, series.name, R"(class="name")", 13, column_width - key_width);
    }
    bottom_ += 13;
  }

  const Chart& chart_;
  ChartAxis x_;
  ChartAxis y_;
  std::string body_;
  double bottom_ = plot_bottom;  // the lower edge of what has been drawn
};

}  // namespace

std::string chart_as_svg(const Chart& chart) { return ChartPainter(chart).paint(); }

}  // namespace tolk
