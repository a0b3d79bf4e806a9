#include "formats/tsv.h"

#include <algorithm>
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

// A title fills one cell, so only the first row that fills more can be the header.
bool fills_several_cells(const std::string& row) {
  return std::ranges::count_if(split_at_tabs(row), [](std::string_view cell) { return !is_blank(cell); }) > 1;
}

}  // namespace

TextPairs read_tsv(const std::filesystem::path& path, const ReadOptions& options,
                   std::optional<Columns> columns) {
  LineReader reader(path, options.encoding);
  std::vector<std::string> rows;
  while (auto row = reader.next()) rows.push_back(std::move(*row));
  const auto place = [&](auto row) {
    return fmt::format("{}, line {}", reader.name(), row - rows.begin() + 1);
  };

  auto body = rows.begin();
  const auto header = std::ranges::find_if(rows, fills_several_cells);
  if (header != rows.end() && is_header(split_at_tabs(*header), options.languages)) {
    const Cells names = split_at_tabs(*header);
    if (!columns) columns = header_columns(names, options.languages, place(header));
    log::info("{} is the header: the pairs below it are read from columns {} and {}", place(header),
              columns->source, columns->target);
    body = header + 1;
  }

  const auto [source, target] = columns.value_or(Columns{});
  if (source < 1 || target < 1)
    throw Error("{}: columns count from 1, so {} is none", reader.name(), std::min(source, target));
  TextPairs pairs;
  for (auto row = body; row != rows.end(); ++row) {
    if (is_blank(*row)) continue;
    const Cells cells = split_at_tabs(*row);
    if (std::ssize(cells) < std::max(source, target)) {
      throw Error(
          "{}: there is no column {}, as this row has {}. Put a tab between source and target, or remove the "
          "row. For one sentence a line, give two files",
          place(row), std::max(source, target),
          cells.size() == 1 ? "no tab" : fmt::format("only {}", cells.size()));
    }
    pairs.push_back({std::string(cells[source - 1]), std::string(cells[target - 1])});
  }
  return pairs;
}

}  // namespace tolk
