#include "formats/pages/markdown_inlines.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formats/pages/markdown_writer.h"
#include "formats/pages/page_text.h"
#include "text/unicode.h"

namespace tolk {
namespace {

class InlineLocator {
 public:
  InlineLocator(std::string_view page, std::string_view masked, std::span<const PlacedSpan> foreign,
                std::span<const MarkdownEvent> events)
      : page_(page), masked_(masked), foreign_(foreign), events_(events) {}

  std::optional<std::vector<PlacedSpan>> run(std::size_t from) && {
    at_ = start_of_block(from);
    if (at_ < from || at_ >= masked_.size()) return std::nullopt;
    for (; next_ < events_.size(); ++next_) {
      if (!add(events_[next_])) return std::nullopt;
    }
    return open_.empty() ? std::optional(std::move(spans_)) : std::nullopt;
  }

 private:
  using Kind = MarkdownEvent::Kind;
  static constexpr std::size_t nowhere = std::string_view::npos;
  static constexpr std::size_t deepest_image = 8;

  char byte_at(std::size_t at) const { return at < masked_.size() ? masked_[at] : '\0'; }
  std::size_t skip(std::size_t at, std::string_view bytes) const {
    return std::min(masked_.find_first_not_of(bytes, at), masked_.size());
  }

  // Where the last opening mark of this type before `end` starts.
  std::size_t start_of_mark(MD_SPANTYPE type, std::size_t end) const {
    const std::string_view marks = type == MD_SPAN_CODE                       ? "`"
                                   : type == MD_SPAN_DEL                      ? "~"
                                   : type == MD_SPAN_A || type == MD_SPAN_IMG ? "[<"
                                                                              : "*_";
    const std::size_t at = masked_.find_last_of(marks, end - 1);
    if (at == nowhere) return nowhere;
    if (type == MD_SPAN_CODE || type == MD_SPAN_DEL) return masked_.find_last_not_of(masked_[at], at) + 1;
    return type == MD_SPAN_STRONG || type == MD_SPAN_IMG ? at - 1 : at;
  }

  // Goes back from the first text over the marks that open before it.
  std::size_t start_of_block(std::size_t from) const {
    auto first = std::ranges::find_if(events_, [](const MarkdownEvent& event) {
      return event.extent.size() > 0 || event.kind == Kind::leave;
    });
    if (first == events_.end()) return nowhere;
    std::size_t at = first->extent.begin;
    if (first->kind == Kind::leave) at = std::min(masked_.find("[]", from), masked_.size()) + 1;
    if (first == events_.begin() && first->text_type == MD_TEXT_NORMAL && byte_at(at - 1) == '\\') --at;
    while (first != events_.begin() && at - 1 < masked_.size()) {
      if ((--first)->kind == Kind::enter) at = start_of_mark(first->span_type, at);
    }
    return first == events_.begin() ? at : nowhere;
  }

  // Where the next text starts. No mark reaches past it.
  std::size_t next_text() {
    ahead_ = std::max(ahead_, next_ + 1);
    while (ahead_ < events_.size() && events_[ahead_].extent.size() == 0) ++ahead_;
    return ahead_ < events_.size() ? events_[ahead_].extent.begin : masked_.size();
  }

  bool add_code(std::size_t end, Span::Kind kind, std::string_view name = "") {
    if (end <= at_ || end > masked_.size()) return false;
    spans_.push_back(placed_code({std::exchange(at_, end), end}, kind, std::string(name)));
    return true;
  }

  bool add(const MarkdownEvent& event) {
    if (event.is_break()) return add_break(event.text_type == MD_TEXT_BR);
    if (event.kind == Kind::text) return add_text(event);
    const bool opens = event.kind == Kind::enter;
    if (event.span_type == MD_SPAN_CODE) return add_verbatim('`', skip(at_, "`") - at_);
    if (event.span_type == MD_SPAN_A && opens && byte_at(at_) == '<') return add_verbatim('>', 1);
    if (opens) open_.push_back(spans_.size());
    if (open_.empty()) return false;
    const std::size_t opening = open_.back();
    if (!opens) open_.pop_back();
    if (event.span_type == MD_SPAN_A || event.span_type == MD_SPAN_IMG)
      return opens ? open_link(event.span_type == MD_SPAN_IMG)
                   : close_link(opening, event.span_type == MD_SPAN_IMG);
    const Span::Kind kind = opens ? Span::Kind::opening : Span::Kind::closing;
    if (event.span_type == MD_SPAN_DEL)
      return add_code(std::min(skip(at_, "~"), next_text()), kind, markdown_deleted);
    const std::string_view name = event.span_type == MD_SPAN_STRONG ? markdown_strong : markdown_emphasis;
    return masked_.substr(at_, name.size()).find_first_not_of("*_") == nowhere &&
           add_code(at_ + name.size(), kind, name);
  }

  // With the marks of the quotations that the next line is in, and its indent.
  bool add_break(bool is_hard) {
    std::size_t end = skip(at_, " \t\v\f\\");
    if (byte_at(end) != '\n' && byte_at(end) != '\r') return false;
    end += masked_.substr(end, 2) == "\r\n" ? 2 : 1;
    const Span::Kind hard = open_.empty() ? Span::Kind::boundary : Span::Kind::standalone;
    return add_code(std::min(skip(end, " \t>"), next_text()), is_hard ? hard : Span::Kind::line_break);
  }

  bool add_text(const MarkdownEvent& event) {
    Extent text = event.extent;
    if (text.size() == 0) return event.text_type == MD_TEXT_HTML;
    if (text.begin < at_) return false;
    if (event.text_type == MD_TEXT_HTML) {
      // A tag may go on in the next line of a quotation.
      at_ = text.begin;
      return add_code(text.end, Span::Kind::marker, markdown_raw_html);
    }
    if (text.begin == at_ + 1 && masked_[at_] == '\\') {
      spans_.push_back(placed_text({at_, text.begin + 1}, page_.substr(text.begin, 1), write_markdown));
      at_ = ++text.begin;
    }
    if (text.begin != at_) return false;
    at_ = text.end;
    if (event.text_type == MD_TEXT_ENTITY) {
      spans_.push_back(reference_span(page_, text, write_markdown));
      return true;
    }
    const auto add_plain = [&](Extent plain) {
      if (plain.size() > 0) spans_.push_back(placed_text(plain, plain.of(page_), write_markdown));
    };
    auto code = std::ranges::lower_bound(foreign_, text.begin, {},
                                         [](const PlacedSpan& one) { return one.extent.begin; });
    for (; code != foreign_.end() && code->extent.end <= text.end; ++code) {
      add_plain({std::exchange(text.begin, code->extent.end), code->extent.begin});
      spans_.push_back(*code);
    }
    add_plain(text);
    return true;
  }

  // Code, or an address in angle brackets, which ends in `count` times `closing`.
  bool add_verbatim(char closing, std::size_t count) {
    std::size_t end = at_ + count;
    while (++next_ < events_.size() && events_[next_].kind != Kind::leave)
      end = std::max(end, events_[next_].extent.end);
    end = masked_.find(closing, end);
    return count > 0 && end != nowhere && add_code(end + count, Span::Kind::placeholder);
  }

  bool open_link(bool is_image) {
    const std::string_view mark = is_image ? "![" : "[";
    images_ += is_image ? 1 : 0;
    return images_ <= deepest_image && masked_.substr(at_).starts_with(mark) &&
           add_code(at_ + mark.size(), Span::Kind::opening, markdown_link);
  }

  // The first of `bytes` from `at` on that no backslash escapes.
  std::size_t find_unescaped(std::size_t at, std::string_view bytes, std::size_t limit) const {
    for (; at < limit; at += masked_[at] == '\\' ? 2 : 1) {
      if (bytes.find(masked_[at]) != nowhere) return at;
    }
    return nowhere;
  }

  // The end of (address "title"), which starts at `at`, or nowhere if that is no such thing.
  std::size_t end_of_target(std::size_t at, std::size_t limit, Extent& title) const {
    const auto skip_space = [&](std::size_t from) {
      from = skip(from, " \t");
      return byte_at(from) == '\r' || byte_at(from) == '\n' ? skip(from, " \t\r\n>") : from;
    };
    at = skip_space(at + 1);
    if (byte_at(at) == '<') at = find_unescaped(at, ">", limit);
    for (int depth = 0; (at = find_unescaped(at, "() \t\r\n", limit)) != nowhere; ++at) {
      depth += masked_[at] == '(' ? 1 : masked_[at] == ')' ? -1 : -depth - 1;
      if (depth < 0) break;
    }
    if (at == nowhere) return nowhere;
    at = skip_space(at);
    if (const char quote = byte_at(at); quote == '"' || quote == '\'' || quote == '(') {
      title = {at + 1, find_unescaped(at + 1, quote == '(' ? ")" : masked_.substr(at, 1), limit)};
      if (title.end == nowhere) return nowhere;
      at = skip_space(title.end + 1);
    }
    return at < limit && masked_[at] == ')' ? at + 1 : nowhere;
  }

  bool close_link(std::size_t opening, bool is_image) {
    if (byte_at(at_) != ']') return false;
    const Extent text = {spans_[opening].extent.end, at_};
    const std::size_t limit = next_text();
    Extent title;
    std::size_t end = byte_at(at_ + 1) == '(' ? end_of_target(at_ + 1, limit, title) : nowhere;
    if (end == nowhere) title = {};
    if (byte_at(at_ + 1) == '[' && (end = find_unescaped(at_ + 2, "]", limit)) != nowhere) ++end;
    const bool text_is_label = end == nowhere || masked_.substr(at_, end - at_) == "][]";
    if (!add_code(end == nowhere ? at_ + 1 : end, Span::Kind::closing, markdown_link)) return false;
    PlacedSpan& closing = spans_.back();
    // A translation no longer names the link's definition.
    if (text_is_label) closing.span.text = fmt::format("][{}]", label_of(text));
    if (title.size() > 0 && title.of(page_).find_first_of("\r\n") == nowhere)
      add_text_spans(page_, title, markdown_title_writer(masked_[title.end]), closing.inner,
                     Backslashes::escapes);
    if (is_image) fold_image(opening);
    return true;
  }

  std::string label_of(Extent text) const {
    std::vector<std::string_view> lines = split_at_any(text.of(page_), "\r\n");
    for (std::size_t index = 1; index < lines.size(); ++index)
      lines[index].remove_prefix(std::min(lines[index].find_first_not_of(" \t>"), lines[index].size()));
    return fmt::format("{}", fmt::join(lines, " "));
  }

  // An image's description is no part of the sentence around it.
  void fold_image(std::size_t opening) {
    PlacedSpan image = placed_code({spans_[opening].extent.begin, at_}, Span::Kind::standalone);
    PlacedSpan& closing = spans_.back();
    closing.span.kind = closing.span.text.empty() ? Span::Kind::boundary : Span::Kind::marker;
    std::move(spans_.begin() + opening + 1, spans_.end(), std::back_inserter(image.inner));
    spans_.resize(opening);
    spans_.push_back(std::move(image));
    --images_;
  }

  std::string_view page_;
  std::string_view masked_;
  std::span<const PlacedSpan> foreign_;
  std::span<const MarkdownEvent> events_;

  std::size_t next_ = 0;   // the event that is being added
  std::size_t ahead_ = 0;  // the first one after it that has text
  std::size_t at_ = 0;     // the end of the last span
  std::vector<PlacedSpan> spans_;
  std::vector<std::size_t> open_;  // the openings in spans_ that are not closed yet
  std::size_t images_ = 0;         // how many of them are images
};

}  // namespace

std::optional<std::vector<PlacedSpan>> markdown_inlines(std::string_view page, std::string_view masked,
                                                        std::span<const PlacedSpan> foreign,
                                                        std::span<const MarkdownEvent> events,
                                                        std::size_t from) {
  return InlineLocator(page, masked, foreign, events).run(from);
}

}  // namespace tolk
