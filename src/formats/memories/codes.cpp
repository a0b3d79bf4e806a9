#include <map>

#include "formats/memories/memories.h"
#include "formats/xliff/segments.h"

namespace tolk {
namespace {

using Identities = std::map<std::string, std::string>;  // of the openings so far, by their attribute i

// TMX ties a code to its translation by x, and an <ept> to its <bpt> by i, which may differ between
// languages.
std::string identity_of(const XmlNode& code, Identities& openings) {
  const std::string pair(code.attribute("i"));
  if (code.name == "ept" && openings.contains(pair)) return '/' + openings[pair];
  std::string identity = code.name + ' ';
  identity += code.attribute("x").empty() ? code.attribute("id") : code.attribute("x");
  if (identity.ends_with(' ')) identity += code.children.empty() ? pair : code.children.front().text;
  if (code.name == "bpt") openings[pair] = identity;
  return identity;
}

void add_tmx_spans(const XmlNode& parent, Identities& openings, Segment& spans) {
  for (const XmlNode& node : parent.children) {
    if (node.is_text()) {
      append_text(spans, node.text);
      continue;
    }
    Span code = {.kind = Span::Kind::placeholder, .name = identity_of(node, openings), .native = true};
    if (node.name == "hi" || node.name == "g") {
      spans.push_back(code);
      add_tmx_spans(node, openings, spans);
      code.name.insert(0, "/");
    } else {
      code.text = xliff_text(node);
    }
    spans.push_back(std::move(code));
  }
}

}  // namespace

Segment tmx_spans(const XmlNode& segment) {
  Identities openings;
  Segment spans;
  add_tmx_spans(segment, openings, spans);
  return spans;
}

Segment with_identities(Segment spans) {
  std::vector<std::string> open;
  for (Span& span : spans) {
    if (span.kind == Span::Kind::text) continue;
    // Every </g> looks the same.
    const bool is_end_tag = span.kind == Span::Kind::closing && span.text.starts_with("</") && !open.empty();
    if (span.kind == Span::Kind::opening && span.name.empty()) open.push_back(span.text);
    span.name = is_end_tag ? '/' + open.back() : span.text;
    if (is_end_tag) open.pop_back();
  }
  return spans;
}

}  // namespace tolk
