#include "formats/table.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/error.h"
#include "base/log.h"
#include "formats/byte_source.h"
#include "formats/lines.h"
#include "text/unicode.h"

namespace tolk {
namespace {

std::vector<std::string> split_at_tabs(std::string_view row) {
  std::vector<std::string> cells;
  for (std::size_t tab = 0; (tab = row.find('\t')) != std::string_view::npos; row.remove_prefix(tab + 1)) {
    cells.emplace_back(row.substr(0, tab));
  }
  cells.emplace_back(row);
  return cells;
}

bool in_quotes(std::string_view cell) {
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
}

bool has_doubled_quotes(std::string_view cell) {
  return in_quotes(cell) && cell.substr(1, cell.size() - 2).find("\"\"") != std::string_view::npos;
}

void warn_of_spreadsheet_quotes(const std::string& name, std::span<const TableRow> rows) {
  // A spreadsheet leaves no quotation mark in a cell without putting the whole cell in quotes.
  const auto typed = [](std::string_view cell) {
    return cell.find('"') != std::string_view::npos && !in_quotes(cell);
  };
  if (std::ranges::any_of(rows, [&](const TableRow& row) { return std::ranges::any_of(row.cells, typed); }))
    return;

  const auto all_quoted = [](const TableRow& row) { return std::ranges::all_of(row.cells, in_quotes); };
  const auto doubled = [](const TableRow& row) { return std::ranges::any_of(row.cells, has_doubled_quotes); };
  const auto row = std::ranges::all_of(rows, all_quoted) ? rows.begin() : std::ranges::find_if(rows, doubled);
  if (row == rows.end()) return;
  log::warn(
      "{}, line {}: a spreadsheet seems to have added quotation marks, and they are read as text. Save the "
      "file without quoting",
      name, row->line);
}

}  // namespace

std::size_t TableRow::filled_width() const {
  return cells.rend() - std::find_if_not(cells.rbegin(), cells.rend(), is_blank);
}

bool TableRow::fills_several_cells() const {
  return std::ssize(cells) - std::ranges::count_if(cells, is_blank) > 1;
}

Table read_table(const std::filesystem::path& path, const std::string& encoding) {
  const std::string extension = format_extension(path);
  if (extension == ".csv") return read_csv(path, encoding);
  if (extension == ".tsv" || extension == ".tab" || extension == ".txt")
    return read_tab_separated(path, encoding);
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json")
    return read_json_lines(path, encoding);
  throw Error("{}: the name does not tell a format that tolk reads. Save the table as .csv, .tsv or .jsonl",
              path.string());
}

Table read_tab_separated(const std::filesystem::path& path, const std::string& encoding) {
  LineReader reader(path, encoding);
  Table table = {.name = reader.name()};
  while (const auto text = reader.next()) {
    if (!is_blank(*text)) table.rows.push_back({reader.line_number(), split_at_tabs(*text)});
  }
  warn_of_spreadsheet_quotes(table.name, table.rows);
  return table;
}

}  // namespace tolk
