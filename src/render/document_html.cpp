#include <fmt/core.h>

#include "render/assets.h"
#include "render/document.h"
#include "render/html.h"

namespace tolk {
namespace {

std::string html_paragraph(std::string_view kind, const std::string& text) {
  return text.empty() ? "" : fmt::format("<p class=\"{}\">{}</p>\n", kind, escape_html(text));
}

std::string html_row(const std::vector<FormattedCell>& row, bool headings) {
  std::string html = "<tr>";
  for (const FormattedCell& cell : row) {
    html +=
        fmt::format("<{0} class=\"{1}{2}\">{3}{4}{5}</{0}>", headings || &cell == &row.front() ? "th" : "td",
                    cell.numeric ? "number" : "text", cell.best ? " best" : "",
                    cell.numeric && !headings ? cell.text : isolated_html(cell.text),
                    cell.margin.empty() ? "" : "<span class=\"aside\">" + cell.margin + "</span>",
                    cell.mark.empty() ? "" : "<sup>" + escape_html(cell.mark) + "</sup>");
  }
  return html + "</tr>\n";
}

std::string html_table(const ReportTable& table) {
  const std::vector<std::vector<FormattedCell>> rows = formatted_rows(table);
  std::string body;
  for (std::size_t row = 1; row < rows.size(); ++row) body += html_row(rows[row], false);
  return fmt::format(
      "<h3>{}</h3>\n<div class=\"scroll\" tabindex=\"0\"><table "
      "id=\"{}\">\n<thead>{}</thead>\n<tbody>\n{}</tbody></table></div>\n{}",
      escape_html(table.title), escape_html(table.id), html_row(rows.front(), true), body,
      html_paragraph("note", table.note));
}

std::string html_example(const TextExample& example) {
  std::string html = fmt::format("<div class=\"exhibit\"><h3>{}</h3><dl>\n", escape_html(example.title));
  for (const ExampleRow& row : example.rows) {
    html += fmt::format(R"(<dt>{} <span class="aside">{}</span></dt><dd dir="auto">)",
                        isolated_html(row.label), escape_html(row.note));
    for (const HighlightedSpan& span : row.spans)
      html += span.highlighted ? "<mark>" + escape_html(span.text) + "</mark>" : escape_html(span.text);
    html += "</dd>\n";
  }
  return html + "</dl></div>\n";
}

std::string html_section(const ReportSection& section) {
  std::string html = html_paragraph("lead", section.lead);
  for (const std::string& paragraph : section.paragraphs) html += html_paragraph("text", paragraph);
  for (const std::string& warning : section.warnings)
    html += html_paragraph("warning", "Warning: " + warning);
  std::string charts;
  for (const Chart& chart : section.charts) charts += chart_as_svg(chart);
  if (!charts.empty()) html += "<div class=\"charts\">\n" + charts + "</div>\n";
  for (const ReportTable& table : section.tables) html += html_table(table);
  for (const TextExample& example : section.examples) html += html_example(example);
  return html;
}

}  // namespace

std::string document_as_html(const ReportDocument& document) {
  std::string links;
  std::string sections;
  for (std::size_t place = 0; place < document.sections.size(); ++place) {
    const std::string heading = escape_html(document.sections[place].heading);
    links += fmt::format("<a href=\"#part-{}\">{}</a>\n", place + 1, heading);
    sections += fmt::format("<section id=\"part-{}\">\n<h2>{}</h2>\n{}</section>\n", place + 1, heading,
                            html_section(document.sections[place]));
  }
  const std::string style = fmt::format("{}{}", assets::report_css, assets::chart_css);
  return html_page(
      {.title = document.title,
       .style = style,
       .body = fmt::format("<h1>{}</h1>\n<nav>\n{}</nav>\n<main>\n{}</main>", escape_html(document.title),
                           document.sections.size() > 1 ? links : "", sections),
       .reload_seconds = document.reload_seconds});
}

}  // namespace tolk
