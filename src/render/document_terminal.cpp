#include <algorithm>

#include "base/printable.h"
#include "render/display.h"
#include "render/document.h"

namespace tolk {
namespace {

std::string terminal_paragraph(const std::string& text) {
  std::string paragraph;
  for (const std::string& line : wrapped_lines(text, 80)) paragraph += line + '\n';
  return paragraph.empty() ? "" : paragraph + '\n';
}

// The lines of one column, padded to one width. A heading that is wider than the cells is wrapped.
std::vector<std::string> terminal_column(const std::vector<std::vector<FormattedCell>>& rows,
                                         std::size_t column) {
  std::vector<std::string> cells;
  int width = 0;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    cells.push_back(bidi_isolated(printable(rows[row][column].text)) + rows[row][column].margin +
                    rows[row][column].mark);
    width = std::max(width, display_width(cells.back()));
  }
  std::vector<std::string> lines = wrapped_lines(rows.front()[column].text, std::max(width, 11));
  for (const std::string& line : lines) width = std::max(width, display_width(line));
  lines.emplace_back(width, '-');
  lines.insert(lines.end(), cells.begin(), cells.end());
  for (std::string& line : lines)
    line.insert(rows.front()[column].numeric ? 0 : line.size(), width - display_width(line), ' ');
  return lines;
}

std::string terminal_table(const ReportTable& table) {
  const std::vector<std::vector<FormattedCell>> rows = formatted_rows(table);
  std::vector<std::vector<std::string>> columns;
  std::size_t height = 0;
  for (std::size_t column = 0; column < table.columns.size(); ++column)
    height = std::max(height, columns.emplace_back(terminal_column(rows, column)).size());
  for (std::vector<std::string>& column : columns)
    column.insert(column.begin(), height - column.size(), std::string(display_width(column.back()), ' '));
  std::string text = printable(table.title) + '\n';
  for (std::size_t line = 0; line < height; ++line) {
    for (const std::vector<std::string>& column : columns) text += column[line] + "  ";
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text + '\n';
}

}  // namespace

std::string document_for_terminal(const ReportDocument& document) {
  std::string text;
  for (const ReportSection& section : document.summary) {
    text += terminal_paragraph(section.lead);
    for (const std::string& paragraph : section.paragraphs) text += terminal_paragraph(paragraph);
    for (const std::string& warning : section.warnings) text += terminal_paragraph("Warning: " + warning);
    for (const ReportTable& table : section.tables) text += terminal_table(table);
  }
  return text;
}

}  // namespace tolk
