#include "render/table.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/printable.h"
#include "render/display.h"

namespace tolk {
namespace {

// The column's best value as formatted, so that values which look equal tie. Empty if none stands out.
std::string best_of_column(const ReportTable& table, std::size_t column) {
  const TableColumn& kind = table.columns[column];
  std::vector<double> numbers;
  for (const std::vector<TableCell>& row : table.rows) {
    if (row[column].number) numbers.push_back(*row[column].number);
  }
  if (kind.best == BestValue::none || numbers.empty()) return "";
  const std::string lowest = formatted_number(std::ranges::min(numbers), *kind.decimals);
  const std::string highest = formatted_number(std::ranges::max(numbers), *kind.decimals);
  if (lowest == highest) return "";
  return kind.best == BestValue::highest ? highest : lowest;
}

std::string csv_text(const std::string& text) {
  // Without the apostrophe, a spreadsheet would run such a cell as a formula.
  std::string field = (text.find_first_of("=+-@") == 0 ? "'" : "") + printable(text);
  if (field.find_first_of(",;\"") == std::string::npos) return field;
  return '"' + replace_each(field, {{"\"", "\"\""}}) + '"';
}

std::string csv_number(std::optional<double> number) {
  if (!number) return "";
  std::string text = fmt::format("{:.4f}", *number);
  if (text.ends_with(".0000")) text.resize(text.size() - 5);
  return text;
}

}  // namespace

void ReportTable::drop_empty_columns() {
  for (std::ptrdiff_t column = std::ssize(columns) - 1; column >= 0; --column) {
    if (std::ranges::any_of(rows,
                            [&](const auto& row) { return row[column].number || !row[column].text.empty(); }))
      continue;
    columns.erase(columns.begin() + column);
    for (std::vector<TableCell>& row : rows) row.erase(row.begin() + column);
  }
}

std::string formatted_number(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  if (text.find_first_not_of("-0.") == std::string::npos && text.front() == '-') text.erase(0, 1);
  const int first_digit = text.front() == '-' ? 1 : 0;
  for (int place = static_cast<int>(std::min(text.find('.'), text.size())) - 3; place > first_digit;
       place -= 3)
    text.insert(place, ",");
  return text;
}

std::vector<std::vector<FormattedCell>> formatted_rows(const ReportTable& table) {
  std::vector<std::vector<FormattedCell>> rows(table.rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const std::optional<int> decimals = table.columns[column].decimals;
    const std::string best = best_of_column(table, column);
    rows.front().push_back({.text = table.columns[column].heading, .numeric = decimals.has_value()});
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      const TableCell& cell = table.rows[row][column];
      FormattedCell formatted{.text = cell.number ? formatted_number(*cell.number, *decimals) : cell.text,
                              .numeric = decimals.has_value()};
      if (cell.margin) formatted.margin = " ± " + formatted_number(*cell.margin, *decimals);
      formatted.mark = cell.mark;
      if (formatted.text.empty()) formatted.text = "–";
      formatted.best = formatted.text == best;
      rows[row + 1].push_back(formatted);
    }
  }
  return rows;
}

std::string table_as_csv(const ReportTable& table) {
  std::vector<std::string> lines(table.rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const bool margins =
        std::ranges::any_of(table.rows, [&](const auto& row) { return row[column].margin.has_value(); });
    const std::string comma = column == 0 ? "" : ",";
    const std::string& heading = table.columns[column].heading;
    lines.front() += comma + csv_text(heading) + (margins ? ',' + csv_text(heading + " margin") : "");
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      const TableCell& cell = table.rows[row][column];
      lines[row + 1] += comma + csv_text(cell.text) + csv_number(cell.number) +
                        (margins ? ',' + csv_number(cell.margin) : "");
    }
  }
  std::string csv;
  for (const std::string& line : lines) csv += line + '\n';
  return csv;
}

}  // namespace tolk
