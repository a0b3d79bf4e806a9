#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <sstream>

#include "base/printable.h"
#include "render/display.h"
#include "render/table.h"
#include "text/characters.h"

namespace tolk {
namespace {

// In points, for \footnotesize in a 10-point article. A column of two is 229 wide there, and 219 at ACL.
constexpr double page_column_width = 216;
constexpr double column_gap = 6;
constexpr double widest_text = 76;  // a wider cell of text is wrapped

using FormattedRows = std::vector<std::vector<FormattedCell>>;

std::string latex_text(std::string_view text) {
  // Braces keep [ and * from being read as part of a \\ before them, and two hyphens from becoming a dash.
  static const std::map<std::string_view, std::string_view> commands = {{"\\", "\\textbackslash{}"},
                                                                        {"~", "\\textasciitilde{}"},
                                                                        {"^", "\\textasciicircum{}"},
                                                                        {"<", "\\textless{}"},
                                                                        {">", "\\textgreater{}"},
                                                                        {"|", "\\textbar{}"},
                                                                        {"`", "\\textasciigrave{}"},
                                                                        {"[", "{[}"},
                                                                        {"*", "{*}"},
                                                                        {"±", "$\\pm$"},
                                                                        {"†", "$\\dagger$"},
                                                                        {"‡", "$\\ddagger$"},
                                                                        {"–", "--"}};
  std::string escaped;
  for_each_character(printable(text), [&](UChar32 code, std::string_view bytes) {
    if (code == '-' && escaped.ends_with('-')) escaped += "{}";
    if (bytes.find_first_of("{}%&_#$") == 0) escaped += '\\';
    const auto command = commands.find(bytes);
    escaped += command == commands.end() ? bytes : command->second;
  });
  return escaped;
}

// An upper bound for Computer Modern, whose widths are known only to LaTeX.
double latex_width(std::string_view text) {
  double width = 0;
  for_each_character(text, [&](UChar32 code, std::string_view bytes) {
    const auto among = [&](std::string_view letters) {
      return letters.find(bytes) != std::string_view::npos;
    };
    width += among(" ,.:;'|!ilfjtr-()")                   ? 3.4
             : among("0123456789/")                       ? 4.9  // in bold
             : code >= 'a' && code <= 'z' && !among("mw") ? 4.8
             : among("MW") || code > 0x2FF                ? 8.8
                                                          : 7.3;
  });
  return width;
}

// Lets a line break after punctuation and within a long word, since names and paths have no hyphenation.
std::string breakable_latex(std::string_view text, double width) {
  std::string latex;
  std::string word;
  for_each_character(text, [&](UChar32 /*code*/, std::string_view bytes) {
    word += bytes;
    if (bytes.find_first_of(" -/|=_:") != 0 && latex_width(word) < width - 9) return;
    latex += latex_text(std::exchange(word, "")) + (bytes == " " ? "" : "\\allowbreak{}");
  });
  return latex + latex_text(word);
}

struct LatexColumn {
  std::string format;
  double width = 0;
  std::vector<std::string> cells;  // the heading first
};

// A heading's words are stacked, so that it is no wider than its longest word or the values below.
void stack_heading(const FormattedCell& heading, LatexColumn& column) {
  std::vector<std::string> lines;
  std::istringstream words(heading.text);
  for (std::string word; words >> word;) {
    if (!lines.empty() && latex_width(lines.back() + ' ' + word) <= column.width) {
      lines.back() += ' ' + word;
    } else {
      column.width = std::max(column.width, latex_width(lines.emplace_back(word)));
    }
  }
  for (std::string& line : lines) line = latex_text(line);
  column.cells.front() = lines.size() < 2
                             ? latex_text(heading.text)
                             : fmt::format("\\begin{{tabular}}[b]{{@{{}}{}@{{}}}}{}\\end{{tabular}}",
                                           heading.numeric ? 'r' : 'l', fmt::join(lines, "\\\\"));
}

LatexColumn latex_column(const FormattedRows& rows, std::size_t index, double text_width) {
  const FormattedCell& heading = rows.front()[index];
  LatexColumn column{.format = heading.numeric ? "r" : "l", .cells = {""}};
  for (const auto& row : std::span(rows).subspan(1))
    column.width = std::max(column.width, latex_width(row[index].text + row[index].margin + row[index].mark));
  const bool wrapped = !heading.numeric && column.width > text_width;
  if (wrapped) {
    column.width =
        rows.front().size() == 2 && index == 1 ? page_column_width - widest_text - column_gap : text_width;
    column.format = fmt::format("p{{{}pt}}", column.width);
  }
  for (const auto& row : std::span(rows).subspan(1)) {
    const FormattedCell& cell = row[index];
    std::string text =
        wrapped ? "\\raggedright " + breakable_latex(cell.text, column.width) : latex_text(cell.text);
    if (cell.best) text = "\\textbf{" + text + '}';
    if (!cell.mark.empty()) text += "\\textsuperscript{" + latex_text(cell.mark) + '}';
    column.cells.push_back(text + latex_text(cell.margin));
  }
  stack_heading(heading, column);
  return column;
}

std::string latex_panel(const std::vector<LatexColumn>& columns) {
  std::string latex = "\\begin{tabular}{@{}";
  for (const LatexColumn& column : columns) latex += column.format;
  latex += "@{}}\n\\toprule\n";
  for (std::size_t row = 0; row < columns.front().cells.size(); ++row) {
    for (const LatexColumn& column : columns)
      latex += (&column == &columns.front() ? "" : " & ") + column.cells[row];
    // After \raggedright, two backslashes would end a line of the cell, and not the row.
    latex += columns.back().format.starts_with('p') ? " \\tabularnewline\n" : " \\\\\n";
    if (row == 0) latex += "\\midrule\n";
  }
  return latex + "\\bottomrule\n\\end{tabular}";
}

std::string latex_box(const ReportTable& table) {
  const FormattedRows rows = formatted_rows(table);
  const std::size_t naming = table.naming_columns;
  // Every panel repeats the naming columns, so they leave room for the widest of the others.
  double name_width = widest_text;
  for (std::size_t index = naming; index < table.columns.size(); ++index) {
    const double room = page_column_width - latex_column(rows, index, widest_text).width;
    name_width = std::min(name_width, std::floor(room / std::max<std::size_t>(naming, 1) - column_gap));
  }
  std::vector<std::string> panels;
  std::vector<LatexColumn> panel;
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    LatexColumn column = latex_column(rows, index, index < naming ? name_width : widest_text);
    double width = column.width;
    for (const LatexColumn& earlier : panel) width += earlier.width + column_gap;
    if (panel.size() > naming && width > page_column_width) {
      panels.push_back(latex_panel(panel));
      panel.resize(naming);
    }
    panel.push_back(std::move(column));
  }
  panels.push_back(latex_panel(panel));
  const std::string all = panels.size() == 1
                              ? panels.front()
                              : fmt::format("\\begin{{tabular}}{{@{{}}l@{{}}}}\n{}\n\\end{{tabular}}",
                                            fmt::join(panels, " \\\\\n\\noalign{\\medskip}\n"));
  return fmt::format("{{\\footnotesize\\setlength{{\\tabcolsep}}{{{}pt}}%\n{}}}\n", column_gap / 2, all);
}

std::string latex_comment(const ReportTable& table) {
  return fmt::format("% {}. Needs \\usepackage{{booktabs}}.\n", printable(table.title));
}

}  // namespace

std::string table_as_latex(const ReportTable& table) { return latex_comment(table) + latex_box(table); }

std::string table_as_latex_float(const ReportTable& table) {
  return fmt::format("{}\\begin{{table}}\n\\centering\n{}\\caption{{{}. {}}}\n\\end{{table}}\n",
                     latex_comment(table), latex_box(table), latex_text(table.title), latex_text(table.note));
}

}  // namespace tolk
