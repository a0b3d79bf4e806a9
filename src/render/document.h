#pragma once

#include <string>
#include <vector>

#include "render/chart.h"
#include "render/table.h"

// render/ turns tables, charts and text into HTML, Markdown, SVG, CSV, LaTeX and terminal output. Its code
// knows nothing of translation. Start here: a ReportDocument is a report's content, apart from its look.
// Every string in it is plain text, which each output format escapes. For a page of another kind, see html.h.
namespace tolk {

struct HighlightedSpan {
  std::string text;
  bool highlighted = false;
};

struct ExampleRow {
  std::string label;
  std::string note;  // in small print beside the label
  std::vector<HighlightedSpan> spans;
};

// Several texts in one box, one below the other, for the reader to compare.
struct TextExample {
  std::string title;
  std::vector<ExampleRow> rows;
};

// The members are shown in this order.
struct ReportSection {
  std::string heading;
  std::string lead;  // an opening sentence that stands out
  std::vector<std::string> paragraphs;
  std::vector<std::string> warnings;
  std::vector<Chart> charts;
  std::vector<ReportTable> tables;
  std::vector<TextExample> examples;
};

struct ReportDocument {
  std::string title;
  std::vector<ReportSection> sections;
  std::vector<ReportSection> summary;  // what a terminal shows in place of the sections
  int reload_seconds = 0;              // as in HtmlPage
};

std::string document_as_html(const ReportDocument& document);
// Charts become links to charts/ID.svg, which the caller must write.
std::string document_as_markdown(const ReportDocument& document);
std::string document_for_terminal(const ReportDocument& document);

}  // namespace tolk
