#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <sstream>
#include <utility>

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
constexpr double mark_width = 4.5;  // of each character, as a superscript
// In lines of text: a page holds 57, and a panel's heading and rules take up to 6.
constexpr int page_lines = 54;
constexpr int heading_lines = 6;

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
  std::vector<int> lines = {0};    // at most so many, for each of them. The heading's are not counted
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
  double marks = 0;
  for (const auto& row : std::span(rows).subspan(1)) {
    column.width = std::max(column.width, latex_width(row[index].text + row[index].margin));
    double width = 0;
    for_each_character(row[index].mark, [&](UChar32, std::string_view) { width += mark_width; });
    marks = std::max(marks, width);
  }
  column.width += marks;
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
    const std::string mark = cell.mark.empty() ? "" : "\\textsuperscript{" + latex_text(cell.mark) + '}';
    // Every number leaves room for the marks, so that the decimal points line up.
    text += heading.numeric && marks > 0 ? fmt::format("\\makebox[{}pt][l]{{{}}}", marks, mark) : mark;
    column.cells.push_back(text + latex_text(cell.margin));
    // Ragged lines are taken to be two thirds full.
    column.lines.push_back(wrapped ? static_cast<int>(std::ceil(1.5 * latex_width(cell.text) / column.width))
                                   : 1);
  }
  stack_heading(heading, column);
  return column;
}

std::string latex_row(const std::vector<LatexColumn>& columns, std::size_t row) {
  std::string latex;
  for (const LatexColumn& column : columns)
    latex += (&column == &columns.front() ? "" : " & ") + column.cells[row];
  // After \raggedright, two backslashes would end a line of the cell, and not the row.
  return latex + (columns.back().format.starts_with('p') ? " \\tabularnewline\n" : " \\\\\n");
}

struct LatexPanels {
  std::vector<std::string> tabulars;
  int lines = 0;  // of them all

  // Adds one tabular, or several if the rows would not fit on a page.
  void add(const std::vector<LatexColumn>& columns) {
    std::string head = "\\begin{tabular}{@{}";
    for (const LatexColumn& column : columns) head += column.format;
    head += "@{}}\n\\toprule\n" + latex_row(columns, 0) + "\\midrule\n";
    std::string body;
    int height = heading_lines;
    const auto finish = [&] {
      tabulars.push_back(head + std::exchange(body, "") + "\\bottomrule\n\\end{tabular}");
      lines += std::exchange(height, heading_lines);
    };
    for (std::size_t row = 1; row < columns.front().cells.size(); ++row) {
      int row_lines = 1;
      for (const LatexColumn& column : columns) row_lines = std::max(row_lines, column.lines[row]);
      if (!body.empty() && height + row_lines > page_lines) finish();
      body += latex_row(columns, row);
      height += row_lines;
    }
    finish();
  }

  // One box if that fits on a page, and else a paragraph for each panel, between which a page can end.
  std::string joined() const {
    if (tabulars.size() == 1) return tabulars.front();
    if (lines > page_lines) return fmt::format("{}\\par", fmt::join(tabulars, "\\par\\medskip\\noindent\n"));
    return fmt::format("\\begin{{tabular}}{{@{{}}l@{{}}}}\n{}\n\\end{{tabular}}",
                       fmt::join(tabulars, " \\\\\n\\noalign{\\medskip}\n"));
  }
};

std::string latex_box(const ReportTable& table) {
  const FormattedRows rows = formatted_rows(table);
  const std::size_t naming = table.naming_columns;
  // Every panel repeats the naming columns, so they leave room for the widest of the others.
  double name_width = widest_text;
  for (std::size_t index = naming; index < table.columns.size(); ++index) {
    const double room = page_column_width - latex_column(rows, index, widest_text).width;
    name_width = std::min(name_width, std::floor(room / std::max<std::size_t>(naming, 1) - column_gap));
  }
  LatexPanels panels;
  std::vector<LatexColumn> panel;
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    LatexColumn column = latex_column(rows, index, index < naming ? name_width : widest_text);
    double width = column.width;
    for (const LatexColumn& earlier : panel) width += earlier.width + column_gap;
    if (panel.size() > naming && width > page_column_width) {
      panels.add(panel);
      panel.resize(naming);
    }
    panel.push_back(std::move(column));
  }
  panels.add(panel);
  return fmt::format("{{\\footnotesize\\setlength{{\\tabcolsep}}{{{}pt}}%\n{}}}\n", column_gap / 2,
                     panels.joined());
}

std::string latex_comment(const ReportTable& table) {
  return fmt::format("% {}. Needs \\usepackage{{booktabs}}.\n", printable(table.title));
}

}  // namespace

std::string table_as_latex(const ReportTable& table) { return latex_comment(table) + latex_box(table); }

std::string table_as_latex_float(const ReportTable& table) {
  return fmt::format(
      "{}\\begin{{table}}\n\\centering\n{}\\caption{{{}. {}}}\n\\label{{tab:{}}}\n\\end{{table}}\n",
      latex_comment(table), latex_box(table), latex_text(table.title), latex_text(table.note), table.id);
}

}  // namespace tolk
