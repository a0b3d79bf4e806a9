#include <fmt/core.h>

#include <algorithm>

#include "inspect/attention/attention_labels.h"
#include "inspect/attention/attention_output.h"
#include "render/display.h"
#include "render/html.h"
#include "text/sentences.h"

namespace tolk {
namespace {

constexpr int heat_margin = 16;
constexpr int heat_cell_size = 16;
constexpr int heat_line = 20;
constexpr int heat_letter = 8;  // a generous width for one column of text
constexpr std::string_view heat_ink = "#08458c";

// An SVG that grows to hold what is drawn. Its background is always white, since it is meant for print.
class HeatMapSvg {
 public:
  void line(std::string_view text, std::string_view attributes = "") {
    label(heat_margin, top_ + heat_line / 2, printable(text), attributes);
    widen_to(heat_margin + heat_letter * display_width(text));
    top_ += heat_line;
  }

  void gap() { top_ += heat_line; }

  void maps(const AttentionPanel& panel) {
    const std::vector<std::string> rows = attention_labels(panel.rows);
    const std::vector<std::string> columns = attention_labels(panel.columns);
    const float darkest = largest_weight(panel);
    line(attention_kind(panel).title, R"( font-weight="bold")");
    line(fmt::format("Each row looks at the columns. The darkest cell is {:.0f}%.", 100 * darkest));
    if (panel.partial()) line(partial_rows_note);

    const int left = heat_letter * (widest_label(rows) + 1);
    const int above = heat_line + heat_letter * (widest_label(columns) + 1);
    int x = heat_margin;
    for (std::size_t index = 0; index < panel.maps.size(); ++index) {
      const AttentionMap& map = panel.maps[index];
      const std::string title = attention_map_title(map);
      label(x + left, top_ + heat_line / 2, title, R"( fill="#57606a")");
      grid(x + left, top_ + above, rows, columns, map, darkest);
      x += left + std::max<int>(heat_cell_size * columns.size(), heat_letter * title.size()) + heat_margin;
      widen_to(x - heat_margin);
      if (index + 1 < panel.maps.size() && panel.maps[index + 1].layer == map.layer) continue;
      x = heat_margin;
      top_ += above + heat_cell_size * static_cast<int>(rows.size()) + heat_margin;
    }
  }

  void bars(std::span<const ContextShift> shifts) {
    constexpr int full_bar = 400;
    const std::vector<std::string> labels = attention_labels(shifts);
    const int x = heat_margin + heat_letter * (widest_label(labels) + 1);
    for (std::size_t word = 0; word < shifts.size(); ++word, top_ += heat_line) {
      const int length = static_cast<int>(full_bar * shifts[word].shift / longest_bar(shifts));
      label(x - heat_letter, top_ + heat_line / 2, labels[word], R"( text-anchor="end")");
      body_ += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}"/>)", x, top_ + 2, length,
                           heat_cell_size, heat_ink);
      label(x + length + heat_letter, top_ + heat_line / 2, fmt::format("{:.0f}%", 100 * shifts[word].shift));
      widen_to(x + length + 6 * heat_letter);
    }
  }

  std::string file() const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}")"
        R"( font-family="sans-serif" font-size="12" fill="#1c2128">)"
        "\n"
        R"(<rect width="{0}" height="{1}" fill="#fff"/>)"
        "\n{2}</svg>\n",
        right_ + heat_margin, top_, body_);
  }

 private:
  static float largest_weight(const AttentionPanel& panel) {
    float most = 0;
    for (const AttentionMap& map : panel.maps) {
      for (const std::vector<float>& row : map.weights) most = std::max(most, std::ranges::max(row));
    }
    return most;
  }

  void widen_to(int x) { right_ = std::max(right_, x); }

  // `y` is the middle of the line.
  void label(int x, int y, std::string_view text, std::string_view attributes = "") {
    body_ += fmt::format("<text x=\"{}\" y=\"{}\"{}>{}</text>\n", x, y + 4, attributes,
                         bidi_isolated(escape_html(text)));
  }

  void grid(int x, int y, std::span<const std::string> rows, std::span<const std::string> columns,
            const AttentionMap& map, float darkest) {
    constexpr int size = heat_cell_size;
    body_ += fmt::format("<g transform=\"translate({} {})\">\n", x, y);
    for (int column = 0; column < std::ssize(columns); ++column) {
      // A lone character stays upright.
      const int middle = column * size + size / 2;
      if (display_width(columns[column]) <= (has_unspaced_character(columns[column]) ? 2 : 1)) {
        label(middle, -size / 2 - 2, columns[column], R"( text-anchor="middle")");
      } else {
        label(4, middle, columns[column], R"svg( transform="rotate(-90)")svg");
      }
    }
    for (int row = 0; row < std::ssize(rows); ++row) {
      label(-4, row * size + size / 2, rows[row], R"( text-anchor="end")");
    }
    body_ += fmt::format("<g fill=\"{}\">\n", heat_ink);
    for (int row = 0; row < std::ssize(rows); ++row) {
      for (int column = 0; column < std::ssize(columns); ++column) {
        const float shade = map.weights[row][column] / darkest;
        if (shade < 0.005F) continue;
        body_ += fmt::format(R"(<rect x="{0}" y="{1}" width="{2}" height="{2}" fill-opacity="{3:.2f}"/>)",
                             column * size, row * size, size, shade);
      }
      body_ += '\n';
    }
    body_ += fmt::format("</g>\n<rect width=\"{}\" height=\"{}\" fill=\"none\" stroke=\"#b8c0c9\"/>\n</g>\n",
                         size * columns.size(), size * rows.size());
  }

  std::string body_;
  int top_ = heat_margin;  // where the next thing is drawn
  int right_ = 0;
};

}  // namespace

std::string attention_svg(const AttentionView& view) {
  HeatMapSvg picture;
  picture.line(view.source);
  if (view.target) picture.line(*view.target);
  picture.gap();
  if (!view.context.empty()) {
    picture.line(no_attention_note);
    picture.line(context_explanation);
    picture.bars(view.context);
    picture.gap();
  }
  for (const AttentionPanel& panel : view.panels) picture.maps(panel);
  return picture.file();
}

}  // namespace tolk
