#include <algorithm>
#include <string>

#include "formats/pairs.h"
#include "fuzz/fuzz.h"

namespace tolk {
namespace {

std::string quoted_csv_row(const TableRow& row) {
  std::string line;
  for (const std::string& cell : row.cells) {
    line += line.empty() ? "\"" : ",\"";
    for (const char character : cell) {
      // The reader drops a CR before each LF.
      if (character == '\n') line += '\r';
      line.append(character == '"' ? 2 : 1, character);
    }
    line += '"';
  }
  return line + '\n';
}

}  // namespace

FUZZ_TARGET(csv, bytes) {
  const Table table = read_table(fuzz_file("in.csv", bytes), "");
  std::string written = "sep=,\n";
  for (const TableRow& row : table.rows) written += quoted_csv_row(row);
  const Table again = read_table(fuzz_file("again.csv", written), "");
  fuzz_check(std::ranges::equal(table.rows, again.rows, {}, &TableRow::cells, &TableRow::cells),
             "a table that is written out reads back the same");
  read_pair_file(fuzz_file("in.csv", bytes));
}

}  // namespace tolk
