#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "formats/documents/document.h"
#include "formats/io/xml.h"
#include "formats/xliff/segments.h"
#include "formats/xliff/spans.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr std::string_view note_author = "tolk";

std::string xliff_markup(const Segment& spans, std::string_view line_end) {
  std::string markup;
  for (const Span& span : spans) {
    for (const char byte : span.native ? span.text : xml_escaped(span.text))
      markup += byte == '\n' && !span.native ? line_end : std::string_view(&byte, 1);
  }
  return markup;
}

// A draft is stale if a machine or a fuzzy match made it. One that a translator left for review is not.
bool is_stale(const XliffSegment& segment) {
  if (segment.state != XliffSegment::State::draft) return segment.state == XliffSegment::State::waiting;
  const XmlNode& status = segment.status != nullptr ? *segment.status : *segment.target;
  const std::string_view qualifier = status.attribute("state-qualifier");
  return qualifier == "mt-suggestion" || qualifier == "leveraged-mt" || qualifier == "fuzzy-match" ||
         status.attribute("origin") == "mt" || status.attribute("comment").ends_with(xliff_review_substate) ||
         status.attribute("subState") == xliff_review_substate;
}

std::optional<Skipped> reason_to_skip(const XliffSegment& segment, bool redo) {
  if (segment.locked || !has_content(*segment.source)) return Skipped::locked;
  if (segment.target == nullptr) return std::nullopt;
  if (!has_content(*segment.target))
    return segment.state == XliffSegment::State::approved ? std::optional(Skipped::locked) : std::nullopt;
  if (!is_stale(segment)) return Skipped::translated;
  // Many tools start a target as a copy of its source.
  const bool is_copy = segment.state == XliffSegment::State::waiting &&
                       xliff_text(*segment.target) == xliff_text(*segment.source);
  return redo || is_copy ? std::nullopt : std::optional(Skipped::stale);
}

bool is_unconfirmed_match(const XliffSegment& segment) {
  const XmlNode& status = segment.status != nullptr ? *segment.status : *segment.target;
  return segment.state == XliffSegment::State::draft &&
         (status.attribute("state-qualifier") == "exact-match" || status.attribute("origin") == "tm");
}

// A file may lack states, or have wrong ones, so a target counts as reviewed unless it says that a machine
// or a memory made it.
bool may_be_reviewed(const XliffSegment& segment) {
  if (segment.target == nullptr || !has_content(*segment.target)) return false;
  return segment.state == XliffSegment::State::waiting
             ? xliff_text(*segment.target) != xliff_text(*segment.source)
             : !is_stale(segment) && !is_unconfirmed_match(segment);
}

// What a unit takes over from the groups around it.
struct Inherited {
  bool preserves_space = false;
  std::string size_unit;
  DocumentUnit::Width width = {.of_all = true};

  Inherited within(const XmlNode& element) const {
    Inherited own = *this;
    own.preserves_space = tolk::preserves_space(element, preserves_space);
    if (!element.attribute("size-unit").empty()) own.size_unit = element.attribute("size-unit");
    const auto read = [](std::string_view text, std::size_t& limit) {
      std::from_chars(text.data(), text.data() + text.size(), limit);
    };
    if (own.size_unit == "char") read(element.attribute("maxwidth"), own.width.characters);
    if (own.size_unit == "byte") read(element.attribute("maxwidth"), own.width.bytes);
    read(element.attribute("maxbytes"), own.width.bytes);
    // In version 2 a restriction is "most" or "least,most", and holds for its own element alone.
    for (const auto& [name, value] : element.attributes) {
      if (element.name == "unit" && name.ends_with(":sizeRestriction"))
        read(std::string_view(value).substr(value.find(',') + 1), own.width.characters);
    }
    return own;
  }
};

// Collects the changes to one unit, which are found in another order than they stand in.
class UnitEditor {
 public:
  // `is_match` says whether the translations will come from a memory.
  UnitEditor(const XmlNode& unit, std::string_view markup, bool redo, bool is_match, DocumentSink& sink)
      : unit_(unit),
        redo_(redo),
        is_match_(is_match),
        markup_(markup),
        sink_(sink),
        line_end_(markup.find("\r\n") < markup.size() ? "\r\n" : "\n") {}

  void translate_version_2() {
    for (const XliffSegment& segment : count_skipped(xliff_segments(unit_))) {
      if (!needs_translation(segment)) continue;
      const std::string tag = with_attribute(start_tag(*segment.status), "state", "translated");
      replace_tag(*segment.status, with_attribute(tag, "subState", xliff_review_substate));
      const Content content = {{.source = segment.source}};
      if (segment.target != nullptr) {
        fill(*segment.target, start_tag(*segment.target), content);
      } else {
        insert_after(*segment.source, new_target_tag(*segment.source), content);
      }
    }
    if (!edits_.empty()) add_note_of_version_2();
  }

  void translate_version_1() {
    const std::vector<XliffSegment> segments = count_skipped(xliff_segments(unit_));
    const XmlNode* target = unit_.child("target");
    if (std::ranges::none_of(segments, [&](const XliffSegment& one) { return needs_translation(one); }))
      return;
    const bool target_has_marks = std::ranges::any_of(segments, [&](const XliffSegment& segment) {
      return segment.target != nullptr && segment.target != target;
    });
    const XmlNode& source = *unit_.child("source");
    const XmlNode* segmented = unit_.child("seg-source");
    if (target_has_marks || (target != nullptr && segments[0].source != &source && has_content(*target))) {
      if (!fill_marks(segments)) return;
      replace_tag(*target, marked_for_review(start_tag(*target)));
      unmark_reviewed(segments);
    } else {
      const Content content =
          segments[0].source == &source ? Content{{.source = &source}} : marks_anew(segments);
      if (target != nullptr) {
        fill(*target, marked_for_review(start_tag(*target)), content);
      } else {
        insert_after(segmented != nullptr ? *segmented : source, marked_for_review(new_target_tag(source)),
                     content);
      }
    }
    if (unit_.attribute("approved") == "yes")
      replace_tag(unit_, with_attribute(start_tag(unit_), "approved", "no"));
    if (!replace_note(unit_, "from"))
      insert_after(target != nullptr      ? *target
                   : segmented != nullptr ? *segmented
                                          : source,
                   note_tag("from"), {{.is_note = true}});
  }

  // Nothing if the unit stays as it is.
  std::optional<DocumentUnit> result(const Inherited& inherited) {
    if (edits_.empty()) return std::nullopt;
    std::ranges::stable_sort(edits_, {}, &Edit::begin);
    std::map<const XmlNode*, Segment> sources = xliff_spans(unit_, markup_, inherited.preserves_space);
    DocumentUnit unit = {.line = unit_.line, .width = inherited.within(unit_).width};
    Content parts;
    std::size_t written = 0;
    for (const Edit& edit : edits_) {
      parts.push_back({std::string(between(std::exchange(written, edit.end), edit.begin))});
      for (const Part& part : edit.content) {
        parts.push_back(part);
        if (part.source == nullptr) continue;
        if (unit.sources.empty()) unit.line = part.source->line;
        unit.sources.push_back({.spans = std::move(sources[part.source]), .in_document = true});
      }
    }
    parts.push_back({std::string(markup_.substr(written))});
    unit.write = [parts = std::move(parts), end = line_end_](std::span<const Segment> translations,
                                                             const ReviewNote& note) {
      std::string markup;
      auto translation = translations.begin();
      for (const Part& part : parts) {
        markup += part.markup;
        if (part.source != nullptr) markup += xliff_markup(*translation++, end);
        if (part.is_note) markup += xml_escaped(note.text);
      }
      return markup;
    };
    return unit;
  }

 private:
  // Some markup, and then the translation of an element's content, or the note, or neither.
  struct Part {
    std::string markup;
    const XmlNode* source = nullptr;
    bool is_note = false;
  };
  using Content = std::vector<Part>;

  struct Edit {
    std::size_t begin;
    std::size_t end;
    Content content;
  };

  std::string marked_for_review(std::string_view target_tag) const {
    return with_attribute(with_attribute(target_tag, "state", "needs-review-translation"), "state-qualifier",
                          is_match_ ? "exact-match" : "mt-suggestion");
  }

  bool needs_translation(const XliffSegment& segment) const { return !reason_to_skip(segment, redo_); }

  std::vector<XliffSegment> count_skipped(std::vector<XliffSegment> segments) {
    for (const XliffSegment& segment : segments) {
      if (const std::optional<Skipped> reason = reason_to_skip(segment, redo_)) sink_.skip(*reason);
    }
    return segments;
  }

  // Such as <target>, with the prefix that the unit has.
  std::string new_tag(std::string_view name) const {
    const std::string_view own = name_in_tag(start_tag(unit_));
    return fmt::format("<{}{}>", own.substr(0, own.size() - unit_.name.size()), name);
  }

  std::string note_tag(std::string_view attribute) const {
    return with_attribute(new_tag("note"), attribute, note_author);
  }

  // Returns whether `parent` has a note from an earlier translation.
  bool replace_note(const XmlNode& parent, std::string_view attribute) {
    const auto note = std::ranges::find_if(parent.children, [&](const XmlNode& node) {
      return node.name == "note" && node.attribute(attribute) == note_author;
    });
    if (note != parent.children.end()) fill(*note, start_tag(*note), {{.is_note = true}});
    return note != parent.children.end();
  }

  // The schema wants <notes> after the modules' elements, and before all others.
  void add_note_of_version_2() {
    const XmlNode* notes = unit_.child("notes");
    if (notes != nullptr && replace_note(*notes, "category")) return;
    Content note = enclosed(note_tag("category"), {{.is_note = true}});
    if (notes != nullptr && notes->content_end < notes->end)
      return edits_.push_back({notes->content_end, notes->content_end, std::move(note)});
    const auto next = std::ranges::find_if(unit_.children, [](const XmlNode& node) {
      return node.name == "originalData" || node.name == "segment" || node.name == "ignorable";
    });
    Content content = enclosed(new_tag("notes"), std::move(note));
    content.back().markup += new_line_before(*next);
    edits_.insert(edits_.begin(), {next->begin, next->begin, std::move(content)});
  }

  // Returns whether there was any to fill.
  bool fill_marks(const std::vector<XliffSegment>& segments) {
    bool filled = false;
    for (const XliffSegment& segment : segments) {
      if (!needs_translation(segment)) continue;
      if (segment.target == nullptr) {
        sink_.warn(segment.source->line,
                   "the target has no <mrk> for this segment, so it is left untranslated.");
        continue;
      }
      fill(*segment.target, mrk_tag(*segment.target, segment, true), {{.source = segment.source}});
      mark_status(segment);
      filled = true;
    }
    return filled;
  }

  // A target with the <mrk> elements of the <seg-source>, and with what stands between them.
  Content marks_anew(const std::vector<XliffSegment>& segments) {
    const XmlNode& segmented = *unit_.child("seg-source");
    Content content;
    std::size_t copied = segmented.content_begin;
    for (const XliffSegment& segment : segments) {
      if (!needs_translation(segment)) continue;
      content.push_back(
          {std::string(between(copied, segment.source->begin)) + mrk_tag(*segment.source, segment, true),
           segment.source});
      copied = segment.source->content_end;
      mark_status(segment);
    }
    content.push_back({std::string(between(copied, segmented.content_end))});
    return content;
  }

  // The segments of a target share its state, so a machine's is told from a person's by a comment.
  std::string mrk_tag(const XmlNode& mrk, const XliffSegment& segment, bool is_draft) const {
    if (segment.status != nullptr) return std::string(start_tag(mrk));
    std::string_view own = mrk.attribute("comment");
    if (own.ends_with(xliff_review_substate)) own.remove_suffix(xliff_review_substate.size());
    const std::string comment = fmt::format("{} {}", trim(own), is_draft ? xliff_review_substate : "");
    return with_attribute(start_tag(mrk), "comment", trim(comment));
  }

  // A segment that a person has accepted would be stale again once its target is a draft.
  void unmark_reviewed(const std::vector<XliffSegment>& segments) {
    for (const XliffSegment& segment : segments) {
      if (may_be_reviewed(segment) && !needs_translation(segment) &&
          segment.target->attribute("comment").ends_with(xliff_review_substate))
        replace_tag(*segment.target, mrk_tag(*segment.target, segment, false));
    }
  }

  void mark_status(const XliffSegment& segment) {
    if (segment.status == nullptr) return;
    const std::string draft = with_attribute(start_tag(*segment.status), "conf", "Draft");
    replace_tag(*segment.status, is_match_
                                     ? with_attribute(with_attribute(draft, "origin", "tm"), "percent", "100")
                                     : with_attribute(draft, "origin", "mt"));
  }

  std::string new_target_tag(const XmlNode& source) const {
    const std::string tag = new_tag("target");
    const std::string_view spaces = source.attribute("xml:space");
    return spaces.empty() ? tag : with_attribute(tag, "xml:space", spaces);
  }

  void replace_tag(const XmlNode& element, std::string tag) {
    edits_.push_back({element.begin, element.content_begin, {{std::move(tag)}}});
  }

  void fill(const XmlNode& element, std::string_view tag, Content content) {
    const std::string_view old = between(element.content_begin, element.content_end);
    const bool only_comments = old.find("<!--") < old.size() && !has_content(element) &&
                               std::ranges::all_of(element.children, &XmlNode::is_text);
    if (only_comments) content.insert(content.begin(), {std::string(trim(old))});
    edits_.push_back({element.begin, element.end, enclosed(tag, std::move(content))});
  }

  // The line break and indent before an element that has a line of its own.
  std::string new_line_before(const XmlNode& element) const {
    const std::string_view indent =
        between(markup_.find_last_not_of(" \t", element.begin - 1), element.begin);
    return indent.starts_with('\n') ? std::string(line_end_).append(indent.substr(1)) : "";
  }

  void insert_after(const XmlNode& element, std::string_view tag, Content content) {
    content = enclosed(tag, std::move(content));
    content.front().markup.insert(0, new_line_before(element));
    edits_.push_back({element.end, element.end, std::move(content)});
  }

  static Content enclosed(std::string_view tag, Content content) {
    std::string opening(tag);
    if (opening.ends_with("/>")) opening.replace(opening.find_last_not_of(" />") + 1, std::string::npos, ">");
    content.insert(content.begin(), {std::move(opening)});
    content.push_back({fmt::format("</{}>", name_in_tag(tag))});
    return content;
  }

  std::string_view between(std::size_t begin, std::size_t end) const {
    return markup_.substr(begin, end - begin);
  }
  std::string_view start_tag(const XmlNode& element) const {
    return between(element.begin, element.content_begin);
  }

  const XmlNode& unit_;
  bool redo_;
  bool is_match_;
  std::string_view markup_;
  DocumentSink& sink_;
  std::string_view line_end_;
  std::vector<Edit> edits_;
};

class XliffDocumentReader : public XmlHandler {
 public:
  XliffDocumentReader(const DocumentOptions& options, DocumentSink& sink) : options_(options), sink_(sink) {}

  bool is_record(std::string_view name) const override { return name == scope_.unit_name(); }
  void start(const std::string& encoding, bool has_bom) override { sink_.encode_as(encoding, has_bom); }
  void other(std::string_view markup) override { sink_.keep(markup); }

  void open(const XmlNode& element, std::string_view start_tag) override {
    inherited_.push_back(inherited_.back().within(element));
    if (!scope_.open(element)) return sink_.keep(start_tag);
    const auto [source, named] = scope_.languages_of(element);
    check_source_language(source, element.line, options_, sink_);
    std::string language = options_.target_language;
    if (!takes_target_language(named, element.line, options_, sink_) &&
        !(named.empty() && scope_.is_version_2()))
      return sink_.keep(start_tag);
    if (language.empty()) {
      sink_.warn(element.line,
                 "neither the file nor the model names the target language, so trgLang says 'und'.");
      language = "und";
    }
    std::ranges::replace(language, '_', '-');
    sink_.keep(with_attribute(start_tag, scope_.target_language_name(), language));
  }

  void close() override {
    inherited_.pop_back();
    scope_.close();
  }

  void record(const XmlNode& unit, std::string_view markup) override {
    for (const XliffSegment& segment : xliff_segments(unit)) {
      if (may_be_reviewed(segment))
        sink_.reviewed(segment.target->line, xliff_text(*segment.source), xliff_text(*segment.target));
    }
    if (!scope_.is_translatable(unit)) {
      sink_.skip(Skipped::locked);
      return sink_.keep(markup);
    }
    std::optional<DocumentUnit> by_model = edited(unit, markup, false, sink_);
    if (!by_model) return sink_.keep(markup);
    // The states are written into the tags before it is known where the translations come from.
    DocumentSink counted_already;
    by_model->write = [model = std::move(by_model->write),
                       match = edited(unit, markup, true, counted_already)->write](
                          std::span<const Segment> translations, const ReviewNote& note) {
      return (note.is_match ? match : model)(translations, note);
    };
    sink_.translate(std::move(*by_model));
  }

 private:
  std::optional<DocumentUnit> edited(const XmlNode& unit, std::string_view markup, bool is_match,
                                     DocumentSink& sink) const {
    UnitEditor editor(unit, markup, options_.redo, is_match, sink);
    if (scope_.is_version_2()) {
      editor.translate_version_2();
    } else {
      editor.translate_version_1();
    }
    return editor.result(inherited_.back());
  }

  const DocumentOptions& options_;
  DocumentSink& sink_;
  XliffScope scope_;
  std::vector<Inherited> inherited_{1};
};

}  // namespace

void read_xliff_document(const std::filesystem::path& path, const DocumentOptions& options,
                         DocumentSink& sink) {
  XliffDocumentReader reader(options, sink);
  read_xml(path, options.encoding, "xliff", reader);
}

}  // namespace tolk
