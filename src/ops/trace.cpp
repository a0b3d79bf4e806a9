#include "ops/trace.h"

#include <algorithm>

namespace tolk {

void append_rows(Vectors& to, Matrix rows) {
  for (int row = 0; row < rows.rows; ++row) to.emplace_back(rows[row], rows[row] + rows.cols);
}

void TracedGates::append(std::string_view letter, Matrix rows) {
  auto found = std::ranges::find_if(values, [&](const auto& value) { return value.first == letter; });
  append_rows(found == values.end() ? values.emplace_back(letter, Vectors{}).second : found->second, rows);
}

void Trace::add_stage(std::string name, Matrix vectors, std::optional<int> of_layer) {
  stages.push_back({std::move(name), of_layer});
  append_rows(stages.back().vectors, vectors);
}

std::size_t Trace::add_gates(std::string_view kind, bool reads_backwards, Matrix initial) {
  gates.push_back({std::string(kind), layer, reads_backwards});
  if (!initial.empty()) gates.back().initial.assign(initial[0], initial[0] + initial.cols);
  return gates.size() - 1;
}

}  // namespace tolk
