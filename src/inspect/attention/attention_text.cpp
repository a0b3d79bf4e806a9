#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "inspect/attention/attention_labels.h"
#include "inspect/attention/attention_output.h"
#include "render/display.h"
#include "text/characters.h"

namespace tolk {
namespace {

struct HeatShade {
  float from;
  std::string_view cell;
};

// A cell is two columns wide: about square, and room for a Chinese character above it.
constexpr std::array<HeatShade, 5> heat_shades = {
    {{0, " ."}, {0.05F, "░░"}, {0.1F, "▒▒"}, {0.25F, "▓▓"}, {0.5F, "██"}}};
constexpr int heat_cell_width = 2;
constexpr std::size_t heat_columns_in_a_block = 24;

std::string_view heat_cell(float weight) {
  std::string_view cell = "  ";
  for (const HeatShade& shade : heat_shades) {
    if (weight > shade.from) cell = shade.cell;
  }
  return cell;
}

std::string heat_label(std::string_view label, int width) {
  return std::string(std::max(0, width - display_width(label)), ' ') + bidi_isolated(label);
}

// The characters of a label, each with its accents.
std::vector<std::string> heat_letters(std::string_view label) {
  std::vector<std::string> letters;
  for_each_character(label, [&](int, std::string_view character) {
    if (letters.empty() || display_width(character) > 0) letters.emplace_back();
    letters.back() += character;
  });
  return letters;
}

// The column labels, which are written downwards and end just above their columns.
std::string heat_header(std::span<const std::string> labels, int indent) {
  std::vector<std::vector<std::string>> columns;
  std::size_t height = 0;
  for (const std::string& label : labels)
    height = std::max(height, columns.emplace_back(heat_letters(label)).size());
  std::string text;
  for (std::size_t left = height; left > 0; --left) {
    text.append(indent, ' ');
    for (const std::vector<std::string>& letters : columns) {
      text += heat_label(left <= letters.size() ? letters[letters.size() - left] : "", heat_cell_width);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

// Names the two tokens that a row attends to most. Special tokens are left out: they often get the most
// weight, which the map shows already.
std::string most_attended_text(std::span<const float> weights, const AttentionPanel& panel,
                               std::span<const std::string> labels) {
  std::vector<std::pair<float, std::size_t>> ranked;
  for (std::size_t column = 0; column < weights.size(); ++column) {
    if (!panel.columns[column].is_special && weights[column] >= 0.005F)
      ranked.emplace_back(-weights[column], column);
  }
  std::ranges::sort(ranked);
  std::string text;
  for (std::size_t rank = 0; rank < std::min<std::size_t>(2, ranked.size()); ++rank) {
    const std::size_t column = ranked[rank].second;
    text += fmt::format("  {} {:.0f}%", bidi_isolated(labels[column]), 100 * weights[column]);
  }
  return text;
}

// A wide map is cut into blocks of columns, one below the other.
std::string heat_map_text(const AttentionPanel& panel, const AttentionMap& map) {
  const std::vector<std::string> rows = attention_labels(panel.rows);
  const std::vector<std::string> columns = attention_labels(panel.columns);
  const int width = widest_label(rows);
  const std::size_t blocks = (columns.size() - 1) / heat_columns_in_a_block + 1;
  const AttentionKindText& kind = attention_kind(panel);
  std::string text = fmt::format("\n{}, {}\n{}\n", kind.title, attention_map_title(map), kind.explanation);
  if (panel.partial()) text += fmt::format("{}\n", partial_rows_note);
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t first = columns.size() * block / blocks;
    const std::size_t end = columns.size() * (block + 1) / blocks;
    text += '\n' + heat_header(std::span(columns).subspan(first, end - first), width + 1);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      text += heat_label(rows[row], width) + ' ';
      for (std::size_t column = first; column < end; ++column) text += heat_cell(map.weights[row][column]);
      if (block + 1 == blocks) text += most_attended_text(map.weights[row], panel, columns);
      text += '\n';
    }
  }
  return text;
}

std::string context_bars_text(std::span<const ContextShift> shifts) {
  constexpr int full_bar = 50;
  const std::vector<std::string> labels = attention_labels(shifts);
  const int width = widest_label(labels);
  const float longest = longest_bar(shifts);
  std::string text = fmt::format("\n{}\n{}\n\n", no_attention_note, context_explanation);
  for (std::size_t word = 0; word < shifts.size(); ++word) {
    text += fmt::format("{} {:3.0f}% ", heat_label(labels[word], width), 100 * shifts[word].shift);
    for (long cell = std::lround(full_bar * shifts[word].shift / longest); cell > 0; --cell) text += "█";
    text += '\n';
  }
  return text;
}

}  // namespace

std::string attention_text(const AttentionView& view) {
  std::string text = fmt::format("Text:        {}\n", bidi_isolated(printable(view.source)));
  if (view.target) text += fmt::format("Translation: {}\n", bidi_isolated(printable(*view.target)));
  if (!view.context.empty()) text += context_bars_text(view.context);
  for (const AttentionPanel& panel : view.panels) {
    for (const AttentionMap& map : panel.maps) text += heat_map_text(panel, map);
  }
  if (view.panels.empty()) return text;
  text += "\nEach row looks at the columns. Over";
  for (const HeatShade& shade : heat_shades)
    text += fmt::format(" {:.0f}% {} ", 100 * shade.from, shade.cell);
  text.back() = '\n';
  return text;
}

}  // namespace tolk
