#include "formats/xliff/spans.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "formats/xliff/segments.h"
#include "text/characters.h"
#include "text/markup/choices.h"
#include "text/markup/dialects.h"
#include "text/markup/tags.h"
#include "text/sentences.h"
#include "text/unicode.h"

namespace tolk {
namespace {

bool keeps_its_order(const XmlNode& element) {
  const std::string_view reorder = element.attribute("canReorder");
  return reorder == "no" || reorder == "firstNo" || element.name == "it";
}

bool is_protected(const XmlNode& element) {
  const std::string_view type = element.attribute("mtype");
  return element.attribute("translate") == "no" || type == "protected" || type == "x-sdl-deleted";
}

// The markup that a code stands for in the original file, as far as the element tells it.
std::string original_of(const XmlNode& element) {
  if (!wraps_text(element) && !element.children.empty()) return element.children.front().text;
  for (const std::string_view name : {"equiv-text", "disp", "dispStart", "equiv"}) {
    if (!element.attribute(name).empty()) return std::string(element.attribute(name));
  }
  return "";
}

Span::Style style_of(const XmlNode& element) {
  if (element.name == "mrk" || element.name == "sm") return Span::Style::other;
  const std::string original = original_of(element);
  if (original.size() > 2 && original.starts_with('<')) return tag_span(original).style;
  const std::string_view type = element.attribute(element.attribute("ctype").empty() ? "subType" : "ctype");
  if (type.empty()) return Span::Style::unknown;
  return tag_style(fold_case(type.substr(type.find_last_of("-:_") + 1)));
}

// What an element that holds no text to translate is, without its markup.
Span code_of(const XmlNode& element) {
  const std::string& name = element.name;
  const std::string original = original_of(element);
  std::string_view id = element.attribute("id");
  if (is_line_break(element) || original.starts_with("<br") || id.starts_with("LINE_BREAK"))
    return {.kind = Span::Kind::standalone};
  if (name == "x" && (id.starts_with("START_") || id.starts_with("CLOSE_"))) {
    // Angular's START_LINK_1 is closed by CLOSE_LINK.
    const Span::Kind kind = id.starts_with("START_") ? Span::Kind::opening : Span::Kind::closing;
    id = id.substr(0, id.find_last_not_of("_0123456789") + 1);
    return {.kind = kind,
            .name = "x" + std::string(id.substr(std::string_view("START").size())),
            .style = style_of(element)};
  }
  for (const std::string_view link : {"rid", "startRef"}) {
    if (!element.attribute(link).empty()) id = element.attribute(link);
  }
  const std::string pair = "#" + std::string(id);
  if (name == "bpt" || name == "bx" || name == "sc" || name == "sm")
    return {.kind = Span::Kind::opening, .name = pair, .style = style_of(element)};
  if (name == "ept" || name == "ex" || name == "ec" || name == "em")
    return {.kind = Span::Kind::closing, .name = pair};
  if (name == "it" || (wraps_text(element) && element.children.empty())) return {.kind = Span::Kind::marker};
  // The program fills in a %s by its place, whatever the code's id.
  return {.kind = Span::Kind::placeholder,
          .reads_as = std::string(stands_for_number(original) ? plural_sample : ""),
          .ordered = original.size() > 1 && (original.starts_with('%') || original == "{}") &&
                     takes_next_argument(original)};
}

class SpanReader {
 public:
  explicit SpanReader(std::string_view markup) : markup_(markup) {}

  std::map<const XmlNode*, Segment> sources;

  void find_sources(const XmlNode& parent, bool preserve) {
    for (const XmlNode& node : parent.children) {
      if (node.name == "source" || node.attribute("mtype") == "seg") {
        Segment& spans = sources[&node];
        add_content(node, preserves_space(node, preserve), spans);
      } else if (node.name == "segment" || node.name == "ignorable" || node.name == "seg-source" ||
                 wraps_text(node)) {
        find_sources(node, preserves_space(node, preserve));
      }
    }
  }

  Segment content_of(const XmlNode& element, bool inherited) {
    Segment spans;
    add_content(element, preserves_space(element, inherited), spans);
    return spans;
  }

 private:
  void add_code(Span span, const XmlNode& element, std::size_t begin, std::size_t end, Segment& spans) const {
    span.text = markup_.substr(begin, end - begin);
    span.native = true;
    span.ordered = span.ordered || keeps_its_order(element);
    spans.push_back(std::move(span));
  }

  void add_content(const XmlNode& parent, bool preserve, Segment& spans) {
    for (const XmlNode& node : parent.children) {
      if (node.name == "sm" && is_protected(node)) protecting_.emplace(node.attribute("id"));
      if (!protecting_.empty() && node.is_text()) {
        spans.push_back({.kind = Span::Kind::placeholder, .text = node.text});
      } else if (node.is_text()) {
        add_text(node.text, preserve, spans);
      } else if (!protecting_.empty() || is_protected(node)) {
        add_code({.kind = Span::Kind::placeholder}, node, node.begin, node.end, spans);
      } else if (wraps_text(node) && !node.children.empty()) {
        add_code({.kind = Span::Kind::opening, .style = style_of(node)}, node, node.begin, node.content_begin,
                 spans);
        add_content(node, preserves_space(node, preserve), spans);
        add_code({.kind = Span::Kind::closing}, node, node.content_end, node.end, spans);
      } else {
        add_code(code_of(node), node, node.begin, node.end, spans);
      }
      if (node.name == "em") protecting_.erase(std::string(node.attribute("startRef")));
    }
  }

  // Without xml:space="preserve", a line break and the indent after it are one space, or none in Chinese. A
  // blank line stays, since only a person would have put it there.
  static void add_text(std::string_view text, bool preserve, Segment& spans) {
    constexpr std::string_view spaces = " \t\n";
    for (std::size_t at = 0; !preserve && (at = text.find('\n')) < text.size();) {
      const std::size_t begin = text.find_last_not_of(spaces, at) + 1;
      const std::size_t end = std::min(text.find_first_not_of(spaces, at), text.size());
      const std::string_view run = text.substr(begin, end - begin);
      const bool is_unspaced_text = is_unspaced(last_character(text.substr(0, begin))) &&
                                    is_unspaced(first_character(text.substr(end)));
      append_text(spans, text.substr(0, begin));
      append_text(spans, std::ranges::count(run, '\n') > 1 ? run : is_unspaced_text ? "" : " ");
      text.remove_prefix(end);
    }
    append_text(spans, text);
  }

  std::string_view markup_;
  std::set<std::string> protecting_;  // the ids of each <sm translate="no"> whose <em> has not come yet
};

}  // namespace

std::map<const XmlNode*, Segment> xliff_spans(const XmlNode& unit, std::string_view markup, bool inherited) {
  SpanReader reader(markup);
  reader.find_sources(unit, preserves_space(unit, inherited));
  return std::move(reader.sources);
}

Segment xliff_content(const XmlNode& element, std::string_view markup, bool inherited) {
  return SpanReader(markup).content_of(element, inherited);
}

bool preserves_space(const XmlNode& element, bool inherited) {
  const std::string_view own = element.attribute("xml:space");
  return own.empty() ? inherited : own == "preserve";
}

}  // namespace tolk
