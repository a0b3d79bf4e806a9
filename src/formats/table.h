#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// Files of rows and columns. What the columns mean is for the caller to find out.
namespace tolk {

struct TableRow {
  std::size_t line = 0;  // where it starts, from 1
  std::vector<std::string> cells;

  // Without blank cells at the end, which editors add and remove freely.
  std::size_t filled_width() const;
  // A title fills one cell, so only a row that fills more can be a header.
  bool fills_several_cells() const;
};

struct Table {
  std::string name;                              // for messages
  std::vector<TableRow> rows;                    // without the blank ones; a header is a row like any other
  std::optional<std::vector<std::string>> keys;  // of JSON Lines, whose columns are named without a header
};

// In the format that the extension names. `encoding` is as for LineReader, here and below.
Table read_table(const std::filesystem::path& path, const std::string& encoding);

// One row a line. Quotation marks are text, with a warning if a spreadsheet seems to have added them.
Table read_tab_separated(const std::filesystem::path& path, const std::string& encoding);

// Quoted as in RFC 4180, and separated by commas, semicolons or tabs.
Table read_csv(const std::filesystem::path& path, const std::string& encoding);

// One object a line. Each key is a column, and what is nested gets a path, such as `translation.en`.
Table read_json_lines(const std::filesystem::path& path, const std::string& encoding);

}  // namespace tolk
