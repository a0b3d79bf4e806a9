#include "formats/tsv.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/error.h"
#include "base/log.h"
#include "formats/header.h"
#include "formats/lines.h"
#include "text/unicode.h"

namespace tolk {
namespace {

using Cells = std::vector<std::string_view>;

Cells split_at_tabs(std::string_view row) {
  Cells cells;
  for (std::size_t tab = 0; (tab = row.find('\t')) != std::string_view::npos; row.remove_prefix(tab + 1)) {
    cells.push_back(row.substr(0, tab));
  }
  cells.push_back(row);
  return cells;
}

// Without empty cells at the end, which editors add and remove freely.
std::size_t filled_width(Cells cells) {
  while (!cells.empty() && is_blank(cells.back())) cells.pop_back();
  return cells.size();
}

bool in_quotes(std::string_view cell) {
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
}

bool has_doubled_quotes(std::string_view cell) {
  return in_quotes(cell) && cell.substr(1, cell.size() - 2).find("\"\"") != std::string_view::npos;
}

struct Row {
  std::size_t line;
  std::string text;

  Cells cells() const { return split_at_tabs(text); }
};

// A title fills one cell, so only the first row that fills more can be the header.
bool fills_several_cells(const Row& row) {
  return std::ranges::count_if(row.cells(), [](std::string_view cell) { return !is_blank(cell); }) > 1;
}

void warn_of_spreadsheet_quotes(const std::string& name, std::span<const Row> rows) {
  // A spreadsheet leaves no quotation mark in a cell without putting the whole cell in quotes.
  const auto typed = [](std::string_view cell) {
    return cell.find('"') != std::string_view::npos && !in_quotes(cell);
  };
  if (std::ranges::any_of(rows, [&](const Row& row) { return std::ranges::any_of(row.cells(), typed); }))
    return;

  const auto all_quoted = [](const Row& row) { return std::ranges::all_of(row.cells(), in_quotes); };
  const auto doubled = [](const Row& row) { return std::ranges::any_of(row.cells(), has_doubled_quotes); };
  const auto row = std::ranges::all_of(rows, all_quoted) ? rows.begin() : std::ranges::find_if(rows, doubled);
  if (row == rows.end()) return;
  log::warn(
      "{}, line {}: a spreadsheet seems to have added quotation marks, and they are read as text. Save the "
      "file without quoting",
      name, row->line);
}

// A tab inside a sentence moves the rest of its row to the right.
void warn_of_stray_tabs(const std::string& name, std::span<const Row> rows, std::size_t width) {
  const auto too_wide = [&](const Row& row) { return filled_width(row.cells()) > width; };
  const auto row = std::ranges::find_if(rows, too_wide);
  if (row == rows.end()) return;
  log::warn(
      "{}, line {}: this row has more than the first row's {} columns ({} such in all). If a sentence "
      "holds a tab, it is cut there: replace the tab with a space",
      name, row->line, width, std::ranges::count_if(rows, too_wide));
}

TextPair pair_in_row(const std::string& name, const Row& row, Columns columns) {
  const Cells cells = row.cells();
  if (const int needed = std::max(columns.source, columns.target); std::ssize(cells) < needed) {
    throw Error(
        "{}, line {}: there is no column {}, as this row has {}. Separate columns with tabs and keep "
        "each pair on one line, or remove the row. For one sentence a line, give two files",
        name, row.line, needed, cells.size() == 1 ? "no tab" : fmt::format("only {}", cells.size()));
  }
  return {std::string(cells[columns.source - 1]), std::string(cells[columns.target - 1])};
}

}  // namespace

TextPairs read_tsv(const std::filesystem::path& path, const ReadOptions& options,
                   std::optional<Columns> columns) {
  LineReader reader(path, options.encoding);
  if (columns && std::min(columns->source, columns->target) < 1) {
    throw Error("{}: columns count from 1, but {} and {} were asked for", reader.name(), columns->source,
                columns->target);
  }
  std::vector<Row> rows;
  while (auto text = reader.next()) {
    if (!is_blank(*text)) rows.push_back({reader.line_number(), std::move(*text)});
  }
  warn_of_spreadsheet_quotes(reader.name(), rows);

  std::span<const Row> body = rows;
  if (const auto first = std::ranges::find_if(rows, fills_several_cells); first != rows.end()) {
    const Cells cells = first->cells();
    if (is_header(cells, options.languages)) {
      const std::string place = fmt::format("{}, line {}", reader.name(), first->line);
      if (!columns) columns = header_columns(cells, options.languages, place);
      log::info("{} is the header: the pairs below it are read from columns {} and {}", place,
                columns->source, columns->target);
      body = {first + 1, rows.end()};
    }
    warn_of_stray_tabs(reader.name(), body, cells.size());
  }

  TextPairs pairs;
  for (const Row& row : body) pairs.push_back(pair_in_row(reader.name(), row, columns.value_or(Columns{})));
  return pairs;
}

}  // namespace tolk
