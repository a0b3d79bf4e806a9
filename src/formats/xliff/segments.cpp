#include "formats/xliff/segments.h"

#include <algorithm>
#include <map>

#include "text/unicode.h"

namespace tolk {
namespace {

using SegmentState = XliffSegment::State;
using NodesById = std::map<std::string_view, const XmlNode*>;

SegmentState state_of(const XmlNode& element) {
  const std::string_view state = element.attribute("state");
  // In version 2 the default state of a segment is "initial".
  if ((state.empty() && element.name == "segment") || state == "new" || state == "needs-translation" ||
      state == "initial")
    return SegmentState::waiting;
  if (state == "final" || state == "signed-off" || state == "reviewed") return SegmentState::approved;
  const bool draft = state.starts_with("needs-") || element.attribute("subState") == xliff_review_substate;
  return draft ? SegmentState::draft : SegmentState::translated;
}

// Trados, memoQ and Phrase each have an attribute of this name.
bool is_locked(const XmlNode& element) {
  return std::ranges::any_of(element.attributes, [](const auto& attribute) {
    const auto& [name, value] = attribute;
    return (name == "locked" || name.ends_with(":locked")) && (value == "true" || value == "locked");
  });
}

// memoQ and Phrase say in attributes of their own whether a translator has confirmed a unit.
bool is_unconfirmed(const XmlNode& unit) {
  const std::string_view status = unit.attribute("mq:status");
  const bool confirmed = status.ends_with("Confirmed") || status == "Proofread" ||
                         status == "Ackknowledged";  // memoQ's spelling
  return (!status.empty() && !confirmed) || unit.attribute("m:confirmed") == "0";
}

// The <mrk mtype="seg"> elements below `parent`, which may be null, appended to `found`.
std::vector<const XmlNode*> segment_elements(const XmlNode* parent, std::vector<const XmlNode*> found = {}) {
  if (parent == nullptr) return found;
  for (const XmlNode& node : parent->children) {
    if (node.name == "mrk" && node.attribute("mtype") == "seg") {
      found.push_back(&node);
    } else if (wraps_text(node)) {
      found = segment_elements(&node, std::move(found));
    }
  }
  return found;
}

// Removes the node from `nodes`, so that two segments with the same id do not share it.
const XmlNode* take_node(NodesById& nodes, std::string_view id) {
  const auto taken = nodes.extract(id);
  return taken ? taken.mapped() : nullptr;
}

// In version 1, the unit's own attributes can overrule its target's state.
SegmentState state_of_unit(const XmlNode& unit) {
  const XmlNode* target = unit.child("target");
  const SegmentState state = target != nullptr ? state_of(*target) : SegmentState::translated;
  if (state != SegmentState::translated && state != SegmentState::draft) return state;
  if (unit.attribute("approved") == "yes") return SegmentState::translated;
  return is_unconfirmed(unit) ? SegmentState::draft : state;
}

std::vector<XliffSegment> segments_of_version_1(const XmlNode& unit) {
  const XmlNode* target = unit.child("target");
  XliffSegment whole = {.source = unit.child("source"),
                        .target = target,
                        .state = state_of_unit(unit),
                        .locked = is_locked(unit)};
  if (whole.source == nullptr) return {};
  const std::vector<const XmlNode*> sources = segment_elements(unit.child("seg-source"));
  NodesById targets;
  for (const XmlNode* node : segment_elements(target)) targets.emplace(node->attribute("mid"), node);
  if (sources.empty() || (targets.empty() && target != nullptr && has_content(*target))) return {whole};

  NodesById statuses;
  if (const XmlNode* list = unit.child("sdl:seg-defs")) {
    for (const XmlNode& status : list->children) {
      if (status.name == "sdl:seg") statuses.emplace(status.attribute("id"), &status);
    }
  }
  std::vector<XliffSegment> segments(sources.size(), whole);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    XliffSegment& segment = segments[index];
    segment.source = sources[index];
    segment.target = take_node(targets, segment.source->attribute("mid"));
    segment.status = take_node(statuses, segment.source->attribute("mid"));
    if (segment.status == nullptr) continue;
    segment.locked = segment.locked || is_locked(*segment.status);
    if (const std::string_view level = segment.status->attribute("conf"); !level.empty()) {
      segment.state =
          level == "Draft" || level.starts_with("Rejected") ? SegmentState::draft : SegmentState::translated;
    }
  }
  return segments;
}

}  // namespace

bool XliffScope::open(const XmlNode& element) {
  const bool is_root = translatable_.empty();
  if (is_root)
    is_version_2_ = element.attribute("version").starts_with('2') || !element.attribute("srcLang").empty();
  translatable_.push_back(is_translatable(element));
  return is_version_2_ ? is_root : element.name == "file" && translatable_.size() == 2;
}

Languages XliffScope::languages_of(const XmlNode& element) const {
  return {std::string(element.attribute(is_version_2_ ? "srcLang" : "source-language")),
          std::string(element.attribute(target_language_name()))};
}

bool XliffScope::is_translatable(const XmlNode& element) const {
  const std::string_view own = element.attribute("translate");
  return own.empty() ? translatable_.empty() || translatable_.back() : own != "no";
}

std::vector<XliffSegment> xliff_segments(const XmlNode& unit) {
  if (unit.name == "trans-unit") return segments_of_version_1(unit);
  std::vector<XliffSegment> segments;
  for (const XmlNode& node : unit.children) {
    if (node.name != "segment" || node.child("source") == nullptr) continue;
    segments.push_back({.source = node.child("source"),
                        .target = node.child("target"),
                        .status = &node,
                        .state = state_of(node)});
  }
  return segments;
}

bool wraps_text(const XmlNode& element) {
  return element.name == "g" || element.name == "pc" || element.name == "mrk";
}

bool is_line_break(const XmlNode& element) {
  return element.attribute("ctype") == "lb" || element.attribute("subType") == "xlf:lb";
}

std::string xliff_text(const XmlNode& element) {
  std::string text;
  for (const XmlNode& node : element.children) {
    // Trados keeps the text that a reviewer struck out.
    if (node.attribute("mtype") == "x-sdl-deleted") continue;
    if (node.is_text()) text += node.text;
    if (wraps_text(node)) text += xliff_text(node);
    if (is_line_break(node)) text += '\n';
  }
  return text;
}

bool has_content(const XmlNode& element) {
  return std::ranges::any_of(element.children, [](const XmlNode& node) {
    return node.is_text() ? !is_blank(node.text) : !wraps_text(node) || has_content(node);
  });
}

}  // namespace tolk
