#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "formats/lines.h"
#include "formats/table.h"
#include "text/unicode.h"

namespace tolk {
namespace {

using JsonRow = nlohmann::ordered_json;

JsonRow parse_json_row(const std::string& line, const LineReader& reader) {
  const auto refuse = [&](std::string_view cause) {
    return Error(
        R"({}, line {}: {}. Write one whole object a line, such as {{"text": "Hello", "label": "greeting"}})",
        reader.name(), reader.line_number(), cause);
  };
  const auto limit_depth = [&](int depth, JsonRow::parse_event_t, const JsonRow&) {
    constexpr int deepest = 32;
    if (depth > deepest) throw refuse("this is nested too deeply");
    return true;
  };
  JsonRow row = JsonRow::parse(line, limit_depth, /*allow_exceptions=*/false);
  if (!row.is_object())
    throw refuse(row.is_discarded() ? "this is not valid JSON" : "this is no JSON object");
  return row;
}

std::string json_cell(const JsonRow& value) {
  if (value.is_string()) return value.get<std::string>();
  // 1.0 is the number 1, and must be spelled like it.
  return value.is_number_float() ? fmt::format("{}", value.get<double>()) : value.dump();
}

// Gives each key a column when it is first seen.
class JsonColumns {
 public:
  void fill(TableRow& row, const JsonRow& nested, const std::string& prefix = "") {
    for (const auto& item : nested.items()) {
      const JsonRow& value = item.value();
      if (value.is_structured()) {
        fill(row, value, prefix + item.key() + ".");
        continue;
      }
      const auto [entry, is_new] = columns_.try_emplace(prefix + item.key(), keys_.size());
      if (is_new) keys_.push_back(entry->first);
      if (value.is_null()) continue;
      row.cells.resize(std::max(row.cells.size(), entry->second + 1));
      row.cells[entry->second] = json_cell(value);
    }
  }

  const std::vector<std::string>& keys() const { return keys_; }

 private:
  std::vector<std::string> keys_;
  std::unordered_map<std::string, std::size_t> columns_;
};

}  // namespace

Table read_json_lines(const std::filesystem::path& path, const std::string& encoding) {
  LineReader reader(path, encoding);
  Table table = {.name = reader.name()};
  JsonColumns columns;
  while (const auto line = reader.next()) {
    if (is_blank(*line)) continue;
    table.rows.push_back({.line = reader.line_number()});
    columns.fill(table.rows.back(), parse_json_row(*line, reader));
  }
  table.keys = columns.keys();
  return table;
}

}  // namespace tolk
