#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tolk {

// Which value of a column is set in bold.
enum class BestValue { none, highest, lowest };

struct TableColumn {
  std::string heading;
  std::optional<int> decimals;  // none in a column of text
  BestValue best = BestValue::none;
};

// Text, a number, or nothing. The constructors are implicit, so that a row reads as a list of its values.
struct TableCell {
  TableCell() = default;
  TableCell(std::string words) : text(std::move(words)) {}
  TableCell(double value, std::optional<double> plus_minus = {}) : number(value), margin(plus_minus) {}
  TableCell(std::optional<double> value) : number(value) {}

  std::string text;
  std::optional<double> number;
  std::optional<double> margin;
  std::string mark;  // follows the value, such as "†", and is explained by the table's note
};

struct ReportTable {
  std::string id;  // names its CSV and LaTeX files
  std::string title;
  std::string note;
  std::vector<TableColumn> columns;
  std::vector<std::vector<TableCell>> rows;
  int naming_columns = 1;  // the first ones, which say what a row is about

  // Removes each column in which no row has a value.
  void drop_empty_columns();
};

// A cell with its number turned into text, as HTML, Markdown, LaTeX and the terminal show it.
struct FormattedCell {
  std::string text;
  std::string margin;  // such as " ± 1.4"
  std::string mark;
  bool numeric = false;
  bool best = false;  // of its column
};

// The row of headings, followed by the rows of the table.
std::vector<std::vector<FormattedCell>> formatted_rows(const ReportTable& table);

// Such as "1,234.5". A value that rounds to zero has no minus sign.
std::string formatted_number(double value, int decimals = 0);

// Margins get columns of their own, and fractions get four decimals.
std::string table_as_csv(const ReportTable& table);

// For the booktabs package, to fit a column of a two-column article. Columns and rows that would not fit
// go on in further panels below. These two are in table_latex.cpp.
std::string table_as_latex(const ReportTable& table);
// The same in a `table` environment, with the title and the note as its caption.
std::string table_as_latex_float(const ReportTable& table);

}  // namespace tolk
