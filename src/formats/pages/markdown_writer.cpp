#include "formats/pages/markdown_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/pages/markdown_events.h"
#include "formats/pages/markdown_inlines.h"
#include "text/characters.h"
#include "text/pattern.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Each does all that those before it do.
enum class Caution { none, escapes, asterisks, html, one_line };

// The mark with which `line` would start a heading, a quotation, an item, a rule or a fence.
std::optional<Extent> block_mark(std::string_view line) {
  thread_local Pattern mark(
      R"re(^(?:[0-9]{1,9}[.)](?!\S)|[-+*](?!\S)|#{1,6}(?!\S)|>|[-=_*~:]{3}|[-=]+\s*$))re");
  return mark.find(line);
}

bool is_pair(const Span& span) {
  return span.kind == Span::Kind::opening || span.kind == Span::Kind::closing;
}

bool is_emphasis(const Span& span) {
  return span.native && is_pair(span) &&
         (span.name == markdown_emphasis || span.name == markdown_strong || span.name == markdown_deleted);
}

// Emphasis must touch its words. What the translator has found in the text is text again.
Segment with_tight_emphasis(const Segment& translation) {
  Segment tight;
  for (const Span& span : translation) {
    const bool is_space = span.native ? span.kind == Span::Kind::line_break : span.text.starts_with(' ');
    const bool closes = is_emphasis(span) && span.kind == Span::Kind::closing;
    Segment held;
    while (is_space && !tight.empty() && is_emphasis(tight.back()) &&
           tight.back().kind == Span::Kind::opening) {
      held.insert(held.begin(), std::move(tight.back()));
      tight.pop_back();
    }
    if (closes && !tight.empty() && tight.back().kind == Span::Kind::line_break) {
      held.push_back(std::move(tight.back()));
      tight.pop_back();
    } else if (closes && !tight.empty() && !tight.back().native && tight.back().text.ends_with(' ')) {
      tight.back().text.pop_back();
      held.push_back({.text = " "});
    }
    const std::size_t split = is_space ? 1 : span.text.size();
    append_span(tight, span.native ? span : Span{.text = span.text.substr(0, split)});
    for (Span& one : held) append_span(tight, std::move(one));
    if (!span.native) append_text(tight, std::string_view(span.text).substr(split));
  }
  return tight;
}

std::string span_signature(MD_SPANTYPE type, bool opens) {
  // Three asterisks do not tell which of the two is outside.
  if (type == MD_SPAN_STRONG) type = MD_SPAN_EM;
  return {opens ? '\1' : '\2', static_cast<char>('a' + type)};
}

// What the parser finds in a paragraph, without white space.
std::optional<std::string> signature_of(std::string_view markdown) {
  const std::optional<std::vector<MarkdownBlock>> blocks = parse_markdown(markdown);
  if (!blocks || blocks->size() != 1 || blocks->front().type != MD_BLOCK_P) return std::nullopt;
  std::string signature;
  for (const MarkdownEvent& event : blocks->front().events) {
    if (event.kind != MarkdownEvent::Kind::text) {
      signature += span_signature(event.span_type, event.kind == MarkdownEvent::Kind::enter);
    } else {
      signature += event.text_type == MD_TEXT_HTML ? "\3"
                   : event.text_type == MD_TEXT_BR ? "\4"
                                                   : event.extent.of(markdown);
    }
  }
  std::erase(signature, ' ');
  return signature;
}

// Beside the text it writes a probe: the same with a simple code in place of each, and without the marks of
// the blocks around it. It knows what the parser should find in that.
class MarkdownAttempt {
 public:
  MarkdownAttempt(const OriginalText& original, Caution caution) : original_(original), caution_(caution) {
    // An original that looks like the start of a block stands after another mark, as in "## 1. Install".
    if (block_mark(original.bytes)) probe_ = expected_ = "% ";
  }

  std::optional<std::string> write(const Segment& translation) && {
    for (auto span = translation.begin(); span != translation.end(); ++span) {
      const Span* next = span + 1 == translation.end() ? nullptr : &span[1];
      if (!span->native) {
        add_text(span->text, next != nullptr && next->text.starts_with('['));
      } else if (span->kind == Span::Kind::line_break) {
        const bool is_safe = caution_ < Caution::one_line && next != nullptr && !is_blank(next->text) &&
                             (next->native || !block_mark(next->text)) && !starts_line();
        while (text_.ends_with(' ') && probe_.ends_with(' ')) text_.pop_back(), probe_.pop_back();
        add(is_safe ? span->text : " ", is_safe ? "\n" : " ", "");
      } else {
        add_code(*span);
      }
    }
    std::erase(expected_, ' ');
    return signature_of(probe_) == expected_ ? std::optional(std::move(text_)) : std::nullopt;
  }

 private:
  bool starts_line() const { return probe_.empty() || probe_.ends_with('\n'); }

  void add(std::string_view text, std::string_view probe, std::string_view expected) {
    text_ += text;
    probe_ += probe;
    expected_ += expected;
  }

  // Of the first character of `rest`. At first, a mark that the original has as text is trusted to stay text.
  bool needs_escape(std::string_view rest) const {
    constexpr std::string_view marks = "\\`*_[]<&~|#";
    const char sign = rest.front();
    const bool is_harmless = (sign == '&' && rest.find(';') >= rest.find(' ')) ||
                             (sign == '#' && rest.find_first_not_of('#') < rest.size());
    return marks.find(sign) < marks.size() && !is_harmless &&
           (caution_ >= Caution::escapes || original_.text.find(sign) == std::string::npos);
  }

  void add_text(std::string_view text, bool before_bracket) {
    std::size_t escaped = std::string_view::npos;
    if (starts_line()) {
      text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
      if (const std::optional<Extent> mark = block_mark(text))
        escaped = mark->of(text).find_first_not_of("0123456789");
    }
    if (before_bracket && text.ends_with('!')) escaped = text.size() - 1;
    for_each_character(text, [&](int code, std::string_view bytes) {
      const auto at = static_cast<std::size_t>(bytes.data() - text.data());
      const auto spelt = original_.spellings.find(bytes);
      const bool is_reference = spelt != original_.spellings.end() && spelt->second.starts_with('&');
      if (is_reference) {
        add(spelt->second, spelt->second, spelt->second);
      } else if (at == escaped || needs_escape(text.substr(at)) ||
                 (spelt != original_.spellings.end() && code != '.')) {
        const std::string escape = '\\' + std::string(bytes);
        add(escape, escape, bytes);
      } else {
        const std::string_view plain = code == '\n' || code == '\r' || code == '\t' ? " " : bytes;
        add(code == '\t' ? bytes : plain, plain, plain);
      }
    });
  }

  void add_code(const Span& code) {
    const std::string& text = code.text;
    const bool opens = code.kind == Span::Kind::opening;
    const auto around_x = [](MD_SPANTYPE type) {
      return span_signature(type, true) + 'x' + span_signature(type, false);
    };
    if (is_emphasis(code)) return add_emphasis(code);
    if (code.name == markdown_link && is_pair(code))
      return add(text, opens ? "[" : "](x)", span_signature(MD_SPAN_A, opens));
    if (const std::string ticks = text.substr(0, text.find_first_not_of('`')); !ticks.empty())
      return add(text, ticks + 'x' + ticks, around_x(MD_SPAN_CODE));
    if (text.starts_with("![")) return add(text, "![x](x)", around_x(MD_SPAN_IMG));
    if (text.starts_with("<!") || text.starts_with("<?")) return add(text, "<!--x-->", "\3");
    // An element that is copied whole has more than a tag in its line.
    if (text.starts_with('<'))
      return code.kind == Span::Kind::placeholder ? add(text, "<x><x>", "\3\3") : add(text, "<x>", "\3");
    if (code.kind == Span::Kind::standalone && text.find_first_of("\r\n") < text.size())
      return add(text, "\\\n", "\4");
    add(text, "%", "%");
  }

  void add_emphasis(const Span& mark) {
    const bool opens = mark.kind == Span::Kind::opening;
    const bool is_deleted = mark.name == markdown_deleted;
    if (caution_ >= Caution::html) {
      const std::string_view element = is_deleted ? "del" : mark.name == markdown_strong ? "strong" : "em";
      return add(fmt::format("<{}{}>", opens ? "" : "/", element), "<x>", "\3");
    }
    const std::string& text = caution_ >= Caution::asterisks ? mark.name : mark.text;
    add(text, text, span_signature(is_deleted ? MD_SPAN_DEL : MD_SPAN_EM, opens));
  }

  const OriginalText& original_;
  Caution caution_;
  std::string text_;
  std::string probe_;
  std::string expected_;
};

// md4c looks for code, tags and brackets before it knows that they stand in a title. A backslash would not
// keep a backtick from closing code.
template <char Opening, char Closing>
std::optional<std::string> write_title(const Segment& translation, const OriginalText& /*original*/) {
  const std::string marks = {Opening, Closing, '\\', '|', '<', '[', ']', '&'};
  std::string title;
  for (const Span& span : translation) {
    for (const char byte : span.text) {
      if (!span.native && marks.find(byte) != std::string::npos) title += '\\';
      if (!span.native && byte == '`') {
        title += "&#96;";
      } else {
        title += byte == '\n' || byte == '\r' ? ' ' : byte;
      }
    }
  }
  return title;
}

}  // namespace

std::optional<std::string> write_markdown(const Segment& translation, const OriginalText& original) {
  const Segment tight = with_tight_emphasis(translation);
  for (const Caution caution :
       {Caution::none, Caution::escapes, Caution::asterisks, Caution::html, Caution::one_line}) {
    if (std::optional<std::string> text = MarkdownAttempt(original, caution).write(tight)) return text;
  }
  return std::nullopt;
}

WriteText markdown_title_writer(char closing) {
  return closing == '"'    ? write_title<'"', '"'>
         : closing == '\'' ? write_title<'\'', '\''>
                           : write_title<'(', ')'>;
}

}  // namespace tolk
