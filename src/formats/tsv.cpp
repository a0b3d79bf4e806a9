#include "formats/tsv.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "formats/header.h"
#include "formats/table.h"

namespace tolk {
namespace {

// A tab inside a sentence moves the rest of its row to the right.
void warn_of_stray_tabs(const std::string& name, std::span<const TableRow> rows, std::size_t width) {
  const auto too_wide = [&](const TableRow& row) { return row.filled_width() > width; };
  const auto row = std::ranges::find_if(rows, too_wide);
  if (row == rows.end()) return;
  log::warn(
      "{}, line {}: this row has more than the first row's {} columns ({} such in all). If a sentence "
      "holds a tab, it is cut there: replace the tab with a space",
      name, row->line, width, std::ranges::count_if(rows, too_wide));
}

// Empties the row, so that a large corpus is not held twice.
TextPair take_pair(const std::string& name, TableRow& row, Columns columns) {
  const std::vector<std::string> cells = std::move(row.cells);
  if (const int needed = std::max(columns.source, columns.target); std::ssize(cells) < needed) {
    throw Error(
        "{}, line {}: there is no column {}, as this row has {}. Separate columns with tabs and keep "
        "each pair on one line, or remove the row. For one sentence a line, give two files",
        name, row.line, needed, cells.size() == 1 ? "no tab" : fmt::format("only {}", cells.size()));
  }
  return {cells[columns.source - 1], cells[columns.target - 1]};
}

}  // namespace

TextPairs read_tsv(const std::filesystem::path& path, const ReadOptions& options,
                   std::optional<Columns> columns) {
  Table table = read_tab_separated(path, options.encoding);
  std::vector<TableRow>& rows = table.rows;
  if (columns && std::min(columns->source, columns->target) < 1) {
    throw Error("{}: columns count from 1, but {} and {} were asked for", table.name, columns->source,
                columns->target);
  }
  std::span<TableRow> body = rows;
  if (const auto first = std::ranges::find_if(rows, &TableRow::fills_several_cells); first != rows.end()) {
    const std::vector<std::string_view> cells(first->cells.begin(), first->cells.end());
    if (is_header(cells, options.languages)) {
      const std::string place = fmt::format("{}, line {}", table.name, first->line);
      if (!columns) columns = header_columns(cells, options.languages, place);
      log::info("{} is the header: the pairs below it are read from columns {} and {}", place,
                columns->source, columns->target);
      body = {first + 1, rows.end()};
    }
    warn_of_stray_tabs(table.name, body, cells.size());
  }

  TextPairs pairs;
  for (TableRow& row : body) pairs.push_back(take_pair(table.name, row, columns.value_or(Columns{})));
  return pairs;
}

}  // namespace tolk
