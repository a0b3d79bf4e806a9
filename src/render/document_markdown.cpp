#include <fmt/core.h>

#include "base/printable.h"
#include "render/display.h"
#include "render/document.h"

namespace tolk {
namespace {

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (std::string_view("\\`*_[]>|~$#").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return replace_each(escaped, {{"&", "&amp;"}, {"<", "&lt;"}});
}

// A paragraph may start with a user's text, which Markdown must not take for a list or a block of code.
std::string markdown_paragraph(std::string_view text) {
  if (text.empty()) return "";
  std::string line = markdown_text(text.substr(text.find_first_not_of(' ')));
  const std::size_t place = line.find_first_not_of("0123456789");
  if (place != std::string::npos && std::string_view("-+.)").find(line[place]) != std::string_view::npos)
    line.insert(place, "\\");
  return line + "\n\n";
}

std::string markdown_table(const ReportTable& table) {
  std::string markdown = "### " + markdown_text(table.title) + "\n\n";
  const std::vector<std::vector<FormattedCell>> rows = formatted_rows(table);
  for (const std::vector<FormattedCell>& row : rows) {
    for (const FormattedCell& cell : row)
      markdown += fmt::format("| {0}{1}{0}{2} ", cell.best ? "**" : "", markdown_text(cell.text),
                              cell.margin + cell.mark);
    markdown += "|\n";
    if (&row != &rows.front()) continue;
    for (const FormattedCell& cell : row) markdown += cell.numeric ? "|--:" : "|---";
    markdown += "|\n";
  }
  return markdown + '\n' + markdown_paragraph(table.note);
}

// Highlights use <ins>, since asterisks do not work on a word without spaces around it.
std::string markdown_example(const TextExample& example) {
  std::string markdown = fmt::format("| {} | | |\n|---|---|---|\n", markdown_text(example.title));
  for (const ExampleRow& row : example.rows) {
    markdown += fmt::format("| {} | {} | ", markdown_text(row.label), markdown_text(row.note));
    for (const HighlightedSpan& span : row.spans)
      markdown += span.highlighted ? "<ins>" + markdown_text(span.text) + "</ins>" : markdown_text(span.text);
    markdown += " |\n";
  }
  return markdown + '\n';
}

}  // namespace

std::string document_as_markdown(const ReportDocument& document) {
  std::string markdown = "# " + markdown_text(document.title) + "\n\n";
  for (const ReportSection& section : document.sections) {
    markdown += "## " + markdown_text(section.heading) + "\n\n" + markdown_paragraph(section.lead);
    for (const std::string& paragraph : section.paragraphs) markdown += markdown_paragraph(paragraph);
    for (const std::string& warning : section.warnings)
      markdown += "> **Warning:** " + markdown_text(warning) + "\n\n";
    for (const Chart& chart : section.charts)
      markdown += fmt::format("![{}](charts/{}.svg)\n\n", markdown_text(chart.title), chart.id);
    for (const ReportTable& table : section.tables) markdown += markdown_table(table);
    for (const TextExample& example : section.examples) markdown += markdown_example(example);
  }
  markdown.pop_back();
  return markdown;
}

}  // namespace tolk
