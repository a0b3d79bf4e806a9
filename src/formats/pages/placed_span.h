#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/extent.h"
#include "text/markup/span.h"

// This folder parses HTML and Markdown for documents/. Start with PlacedSpan: html_spans.h and
// markdown_spans.h each turn a page into a list of them.
namespace tolk {

// How a page wrote the text that a translation replaces.
struct OriginalText {
  std::string bytes;
  std::string text;                                           // unescaped, and without its codes
  std::map<std::string, std::string, std::less<>> spellings;  // such as "&mdash;" for "—", and "\*" for "*"
};

// Writes a translation in the syntax of its place. Returns nothing if that would change the page's structure.
using WriteText = std::optional<std::string> (*)(const Segment& translation, const OriginalText& original);

// A span with its place in the page. Lists of them are in the page's order, and a gap is a boundary.
struct PlacedSpan {
  Extent extent;
  // The text of a text span is unescaped. That of a code is empty, unless a translation must have other bytes
  // than the page has there.
  Span span;
  WriteText write = nullptr;      // of a text span
  std::vector<PlacedSpan> inner;  // of a code: the texts in it, such as an image's description
};

struct PageWarning {
  std::size_t offset = 0;
  std::string message;
};

struct PageSpans {
  std::vector<PlacedSpan> spans;
  std::vector<PageWarning> warnings;
  std::vector<Extent> languages;  // the values with which the page names its own language
};

inline PlacedSpan placed_code(Extent extent, Span::Kind kind, std::string name = "") {
  return {extent, {.kind = kind, .name = std::move(name), .native = true}};
}

inline PlacedSpan placed_text(Extent extent, std::string_view text, WriteText write) {
  return {extent, {.text = std::string(text)}, write};
}

}  // namespace tolk
