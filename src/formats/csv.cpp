#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "formats/lines.h"
#include "formats/table.h"

namespace tolk {
namespace {

// The rarest in text first, since a tie goes to the first.
constexpr std::string_view csv_separators = "\t;,";

// How many of the first lines have `separator` outside quotation marks.
int lines_separated_by(char separator, std::span<const std::string> lines) {
  constexpr std::size_t enough = 100;
  int count = 0;
  bool quoted = false;
  for (const std::string& line : lines.first(std::min(lines.size(), enough))) {
    bool found = false;
    bool may_open = true;  // a mark inside a cell, as in 5" disk, is text
    for (const char character : line) {
      if (character == '"' && (quoted || may_open)) {
        quoted = !quoted;
        may_open = true;
      } else if (!quoted && character != ' ') {
        found = found || character == separator;
        may_open = csv_separators.find(character) != std::string_view::npos;
      }
    }
    count += found ? 1 : 0;
  }
  return count;
}

class CsvParser {
 public:
  CsvParser(std::string name, std::span<const std::string> lines) : name_(std::move(name)), lines_(lines) {
    // Excel's way to name the separator.
    if (!lines.empty() && lines.front().starts_with("sep=") && lines.front().size() == 5) {
      separator_ = lines.front().back();
      line_ = 1;
    } else {
      separator_ =
          std::ranges::max(csv_separators, {}, [&](char one) { return lines_separated_by(one, lines); });
    }
  }

  bool done() const { return line_ == lines_.size(); }

  TableRow row() {
    rest_ = lines_[line_++];
    TableRow row = {.line = line_};
    row.cells.push_back(cell());
    while (!rest_.empty()) {
      rest_.remove_prefix(1);
      row.cells.push_back(cell());
    }
    return row;
  }

 private:
  // Stops at the separator or at the line's end.
  std::string cell() {
    const std::size_t start = rest_.find_first_not_of(' ');
    if (start == std::string_view::npos || rest_[start] != '"') return std::string(take_until(separator_));
    rest_.remove_prefix(start + 1);
    const std::size_t opened = line_;
    std::string text = quoted_text(opened);
    if (take_until(separator_).find_first_not_of(' ') != std::string_view::npos) {
      throw Error(
          "{}, line {}: text follows the quotation mark that closes a cell{}. Put the whole cell in "
          "quotation "
          "marks, and double those inside it",
          name_, line_, opened == line_ ? "" : fmt::format(" from line {}", opened));
    }
    return text;
  }

  std::string quoted_text(std::size_t opened) {
    std::string text;
    while (true) {
      text += take_until('"');
      if (rest_.empty()) {
        if (done()) {
          throw Error(
              "{}, line {}: a cell opens with a quotation mark that is never closed. Close it, or see "
              "whether "
              "the file was cut short",
              name_, opened);
        }
        text += '\n';
        rest_ = lines_[line_++];
        continue;
      }
      rest_.remove_prefix(1);
      if (!rest_.starts_with('"')) return text;
      text += '"';
      rest_.remove_prefix(1);
    }
  }

  std::string_view take_until(char end) {
    const std::string_view taken = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string name_;
  std::span<const std::string> lines_;
  char separator_ = ',';
  std::size_t line_ = 0;  // the number of the line that `rest_` ends
  std::string_view rest_;
};

}  // namespace

Table read_csv(const std::filesystem::path& path, const std::string& encoding) {
  const std::vector<std::string> lines = read_lines(path, encoding);
  Table table = {.name = path.string()};
  for (CsvParser parser(table.name, lines); !parser.done();) {
    if (TableRow row = parser.row(); row.filled_width() > 0) table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace tolk
