#include "formats/pairs.h"
#include "fuzz/fuzz.h"

namespace tolk {

FUZZ_TARGET(json_lines, bytes) {
  const std::filesystem::path file = fuzz_file("in.jsonl", bytes);
  const Table table = read_table(file, "");
  for (const TableRow& row : table.rows)
    fuzz_check(row.keys.size() == row.cells.size(), "each cell has a key");
  fuzz_check(read_pair_file(file).size() == table.rows.size(), "each object gives a pair");
}

}  // namespace tolk
