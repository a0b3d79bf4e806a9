// HTML and Markdown: cuts a page's spans into the texts that are translated, and keeps all between them.
#include <fmt/core.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "formats/documents/document.h"
#include "formats/io/byte_source.h"
#include "formats/io/whole_text.h"
#include "formats/pages/html_spans.h"
#include "formats/pages/markdown_spans.h"
#include "text/characters.h"
#include "text/markup/tags.h"
#include "text/pattern.h"
#include "text/unicode.h"

namespace tolk {
namespace {

using PlacedSpans = std::span<const PlacedSpan>;

// What is translated as one: a paragraph, a heading, a cell, or the value of an attribute.
struct PageText {
  struct Code {
    Extent extent;
    std::vector<PageText> texts;
  };

  Extent extent;
  Segment source;
  WriteText write = nullptr;
  OriginalText original;
  std::vector<Code> codes;  // those that hold texts of their own

  bool is_copy(const Segment& translation) const {
    return to_nfc(joined_text(translation)) == to_nfc(joined_text(source));
  }
};

class TextFinder {
 public:
  explicit TextFinder(std::string_view page) : page_(page) {}

  std::vector<PageText> find(PlacedSpans spans) && {
    add_all(spans);
    return std::move(texts_);
  }

 private:
  // The spans between two boundaries, and the same as a segment whose tags are paired.
  struct Stretch {
    PlacedSpans placed;
    Segment spans;
    std::vector<std::size_t> partners;  // of each span; its own index if it is no half of a pair
  };

  void add_all(PlacedSpans spans) {
    std::size_t begin = 0;
    int markdown_pairs = 0;
    for (std::size_t index = 0; index < spans.size(); ++index) {
      const PlacedSpan& placed = spans[index];
      if (index > begin && placed.extent.begin != spans[index - 1].extent.end) {
        add_stretch(spans.subspan(begin, index - begin));
        begin = index;
        markdown_pairs = 0;
      }
      if (page_[placed.extent.begin] != '<')
        markdown_pairs += placed.span.kind == Span::Kind::opening   ? 1
                          : placed.span.kind == Span::Kind::closing ? -1
                                                                    : 0;
      if (placed.span.kind != Span::Kind::boundary &&
          !(markdown_pairs == 0 && ends_text(spans.subspan(index))))
        continue;
      add_stretch(spans.subspan(begin, index - begin));
      add_all(placed.inner);
      begin = index + 1;
    }
    add_stretch(spans.subspan(begin));
  }

  // Whether the first span is a <br> after which no sentence goes on.
  static bool ends_text(PlacedSpans spans) {
    constexpr std::size_t reach = 8;
    if (spans.front().span.name != "br") return false;
    for (const PlacedSpan& next : spans.first(std::min(reach, spans.size())).subspan(1)) {
      if (next.span.name == "br") break;
      if (next.span.kind == Span::Kind::text && !is_blank(next.span.text))
        return u_islower(first_character(trim(next.span.text))) == 0;
    }
    return true;
  }

  void add_stretch(PlacedSpans placed) {
    if (std::ranges::none_of(placed, [](const PlacedSpan& one) { return has_words(one.span); })) {
      for (const PlacedSpan& one : placed) add_all(one.inner);
      return;
    }
    Stretch stretch = {placed};
    for (const PlacedSpan& one : placed) {
      Span& span = stretch.spans.emplace_back(one.span);
      if (span.text.empty()) span.text = one.extent.of(page_);
    }
    pair_tags(stretch.spans);
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < placed.size(); ++index) {
      stretch.partners.push_back(index);
      if (stretch.spans[index].kind == Span::Kind::opening) open.push_back(index);
      if (stretch.spans[index].kind != Span::Kind::closing) continue;
      std::swap(stretch.partners[index], stretch.partners[open.back()]);
      open.pop_back();
    }
    add_part(stretch, {0, placed.size()}, true);
  }

  static bool has_words(const Span& span) { return span.kind == Span::Kind::text && has_letter(span.text); }

  // Whether a span at either end of a text is no part of it, as white space, an image and an empty anchor
  // are.
  static bool is_margin(const Stretch& stretch, std::size_t index) {
    const Span& span = stretch.spans[index];
    if (span.kind == Span::Kind::text) return is_blank(span.text);
    if (span.kind == Span::Kind::placeholder || !stretch.placed[index].span.text.empty()) return false;
    const auto [first, last] = std::minmax(index, stretch.partners[index]);
    constexpr std::size_t most_inside = 8;
    return last - first <= most_inside &&
           std::all_of(stretch.spans.begin() + first, stretch.spans.begin() + last, [](const Span& inside) {
             return inside.kind == Span::Kind::text ? is_blank(inside.text)
                                                    : inside.kind != Span::Kind::placeholder;
           });
  }

  // Takes off the margins and the pairs around all the rest, so that a memory finds "Home" in <a>Home</a>.
  static Extent without_margins(const Stretch& stretch, Extent part) {
    while (part.size() > 0) {
      const std::size_t last = part.end - 1;
      if (is_margin(stretch, part.begin)) {
        part.begin = stretch.partners[part.begin] + 1;
      } else if (is_margin(stretch, last)) {
        part.end = stretch.partners[last];
      } else if (last > part.begin && stretch.partners[part.begin] == last &&
                 stretch.placed[last].span.text.empty()) {
        part = {part.begin + 1, last};
      } else {
        break;
      }
    }
    return part;
  }

  // Whether it is links without words between them, as a menu is.
  static bool is_list_of_links(const Stretch& stretch, Extent part) {
    int links = 0;
    for (std::size_t index = part.begin; index < part.end; index = stretch.partners[index] + 1) {
      const Span& span = stretch.spans[index];
      const bool is_link =
          span.kind == Span::Kind::opening && (span.name == "a" || span.name == "label" || span.name == "[");
      if (!is_link && (has_words(span) || (span.kind == Span::Kind::opening && !is_margin(stretch, index))))
        return false;
      links += is_link ? 1 : 0;
    }
    return links > 1;
  }

  void add_part(const Stretch& stretch, Extent whole, bool may_be_list) {
    const auto add_inner = [&](Extent range) {
      for (const PlacedSpan& one : stretch.placed.subspan(range.begin, range.size())) add_all(one.inner);
    };
    const Extent part = without_margins(stretch, whole);
    if (std::none_of(stretch.spans.begin() + part.begin, stretch.spans.begin() + part.end, has_words))
      return add_inner(whole);
    add_inner({whole.begin, part.begin});
    if (may_be_list && is_list_of_links(stretch, part)) {
      for (std::size_t index = part.begin; index < part.end; index = stretch.partners[index] + 1)
        add_part(stretch, {index, stretch.partners[index] + 1}, false);
    } else {
      add_text(stretch, part);
    }
    add_inner({part.end, whole.end});
  }

  void add_text(const Stretch& stretch, Extent part) {
    PageText text = {
        .extent = {stretch.placed[part.begin].extent.begin, stretch.placed[part.end - 1].extent.end}};
    for (std::size_t index = part.begin; index < part.end; ++index) {
      const PlacedSpan& placed = stretch.placed[index];
      const std::string_view bytes = placed.extent.of(page_);
      append_span(text.source, stretch.spans[index]);
      if (placed.write != nullptr) text.original.text += placed.span.text;
      if (text.write == nullptr) text.write = placed.write;
      if (placed.write != nullptr && bytes != placed.span.text && (bytes[0] == '&' || bytes[0] == '\\'))
        text.original.spellings[placed.span.text] = bytes;
      if (!placed.inner.empty()) text.codes.push_back({placed.extent, TextFinder(page_).find(placed.inner)});
    }
    // A space beside a code that is left out, such as that after "[^1]:", is no part of the text either.
    std::string& first = text.source.front().text;
    for (; text.source.front().kind == Span::Kind::text && first.starts_with(' ') &&
           page_[text.extent.begin] == ' ';
         ++text.extent.begin)
      first.erase(0, 1);
    std::string& last = text.source.back().text;
    for (; text.source.back().kind == Span::Kind::text && last.ends_with(' ') &&
           page_[text.extent.end - 1] == ' ';
         --text.extent.end)
      last.pop_back();
    text.original.bytes = text.extent.of(page_);
    texts_.push_back(std::move(text));
  }

  std::string_view page_;
  std::vector<PageText> texts_;
};

// The text itself, and then those in its codes. A unit's sources are in this order.
void list_texts(const PageText& text, std::vector<const PageText*>& list) {
  list.push_back(&text);
  for (const PageText::Code& code : text.codes) {
    for (const PageText& inner : code.texts) list_texts(inner, list);
  }
}

// Takes the translations that it needs from the front of `translations`.
std::string written_text(const PageText& text, std::span<const Segment>& translations) {
  Segment translation = translations.front();
  translations = translations.subspan(1);
  const auto bytes = [&](std::size_t begin, std::size_t end) {
    return std::string_view(text.original.bytes).substr(begin - text.extent.begin, end - begin);
  };
  std::string copy;
  std::map<std::string_view, std::string> new_codes;
  std::size_t done = text.extent.begin;
  for (const PageText::Code& code : text.codes) {
    copy += bytes(done, code.extent.begin);
    done = code.extent.begin;
    std::string markup;
    for (const PageText& inner : code.texts)
      markup.append(bytes(std::exchange(done, inner.extent.end), inner.extent.begin))
          .append(written_text(inner, translations));
    markup += bytes(std::exchange(done, code.extent.end), code.extent.end);
    copy += markup;
    new_codes[bytes(code.extent.begin, code.extent.end)] = std::move(markup);
  }
  copy += bytes(done, text.extent.end);
  if (text.is_copy(translation)) return copy;
  for (Span& span : translation) {
    if (const auto code = new_codes.find(span.text); span.native && code != new_codes.end())
      span.text = code->second;
  }
  return text.write(translation, text.original).value_or(copy);
}

DocumentUnit unit_of_text(PageText&& found, std::size_t line) {
  const auto text = std::make_shared<const PageText>(std::move(found));
  std::vector<const PageText*> texts;
  list_texts(*text, texts);
  DocumentUnit unit = {.line = line};
  for (const PageText* one : texts)
    unit.sources.push_back({.spans = one->source, .in_document = true, .may_have_access_keys = false});
  unit.write = [text](std::span<const Segment> translations, const ReviewNote& /*note*/) {
    return written_text(*text, translations);
  };
  unit.accepts = [text, texts](std::size_t index, const Segment& translation) {
    return texts[index]->is_copy(translation) || texts[index]->write(translation, texts[index]->original);
  };
  return unit;
}

void edit_page(std::string_view page, PageSpans parsed, const DocumentOptions& options, DocumentSink& sink) {
  LineCounter lines(page);
  std::ranges::stable_sort(parsed.warnings, {}, &PageWarning::offset);
  for (const PageWarning& warning : parsed.warnings)
    sink.warn(lines.line_at(warning.offset), warning.message);
  std::size_t done = 0;
  std::span<const Extent> languages = parsed.languages;
  const auto keep_up_to = [&](std::size_t end) {
    for (; !languages.empty() && languages.front().begin < end; languages = languages.subspan(1)) {
      const Extent value = languages.front();
      if (value.begin < done || !renames_language(value.of(page), lines.line_at(value.begin), options, sink))
        continue;
      sink.keep(Extent{std::exchange(done, value.end), value.begin}.of(page));
      sink.keep(options.target_language);
    }
    sink.keep(Extent{done, end}.of(page));
  };
  for (PageText& text : TextFinder(page).find(parsed.spans)) {
    const Extent extent = text.extent;
    keep_up_to(extent.begin);
    sink.translate(unit_of_text(std::move(text), lines.line_at(extent.begin)));
    done = extent.end;
  }
  keep_up_to(page.size());
}

// A browser takes a whole page without a declaration for windows-1252, unless its server says otherwise.
bool needs_references(std::string_view page) {
  thread_local Pattern whole_page(R"re((?i)<(?:!doctype|html|head)[\s>])re");
  return std::ranges::all_of(page, [](char byte) { return (byte & 0x80) == 0; }) && whole_page.find(page);
}

}  // namespace

void read_html_document(const std::filesystem::path& path, const DocumentOptions& options,
                        DocumentSink& sink) {
  std::string encoding = options.encoding;
  if (encoding.empty()) encoding = declared_html_encoding(first_block_as_latin1(path));
  const WholeText page = read_whole_text(path, encoding);
  if (!page.bom_encoding.empty()) {
    sink.encode_as(page.bom_encoding, true);
  } else if (!encoding.empty() || needs_references(page.text)) {
    sink.encode_as(encoding.empty() ? "US-ASCII" : encoding, false);
  }
  edit_page(page.text, html_spans(page.text, input_name(path)), options, sink);
}

void read_markdown_document(const std::filesystem::path& path, const DocumentOptions& options,
                            DocumentSink& sink) {
  const WholeText page = read_whole_text(path, options.encoding);
  if (!page.bom_encoding.empty()) sink.encode_as(page.bom_encoding, true);
  edit_page(page.text, markdown_spans(page.text, input_name(path)), options, sink);
}

}  // namespace tolk
