#include "formats/pages/markdown_spans.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "formats/pages/front_matter.h"
#include "formats/pages/html_spans.h"
#include "formats/pages/markdown_inlines.h"
#include "formats/pages/page_text.h"
#include "text/pattern.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// What GitHub and the generators of sites add to Markdown. A line of its own comes first: an alert, the fence
// of a container, MkDocs' admonition and tab, and Jekyll's code. Then footnotes, attributes and formulas.
constexpr std::string_view foreign_pattern = R"re((?m)
    (?<=^|^[\ >]{1,40}) (?: \[![A-Za-z]{1,20}\] | :{3,}+ [^\r\n`]*+$ | \[\^ [^\s\]`]{1,100}+ \]:
      | (?: !!! | \?\?\?\+? | === ) (?: (?: \ [a-z\-]++ ){1,4}+ (?: \ "[^\r\n]*" )? | \ "[^\r\n]*" ) \ *$
      | \{%-?\ *highlight\b (?s: (?!\{%-?\ *highlight) . ){0,20000}? \{%-?\ *endhighlight\ *-?%\} )
  | (?<!\\) \[\^ [^\s\]`]{1,100}+ \]
  | \{ (?: [\#.][A-Za-z] | :\ ) [^\{\}`|\r\n]{0,200}+ \} (?=\ *$)
  | (?<![\\$]) \$\$ (?: [^$`\n] | \n(?![\ \t\r]*\n) ){1,5000}+ \$\$
  | (?<![\\\w$]) \$ (?=[^\s\d]|\d[^\s$]*+\$) [^$`|\r\n]{1,200}+ (?<![\s\\(]) \$ (?![\w\(\{])
  | )re";

std::optional<std::string> write_as_it_is(const Segment& translation, const OriginalText& /*original*/) {
  return joined_text(translation);
}

class MarkdownSpanReader {
 public:
  MarkdownSpanReader(std::string_view page, const std::string& name)
      : page_(page), name_(name), masked_(page), html_(page.size(), ' ') {}

  PageSpans read() && {
    done_ = add_front_matter(page_, result_);
    std::replace_if(
        masked_.begin(), masked_.begin() + done_, [](char byte) { return byte != '\n'; }, ' ');
    mask_foreign_codes();
    const std::optional<std::vector<MarkdownBlock>> blocks = parse_markdown(masked_);
    if (!blocks)
      throw Error("{} has a table with too many empty cells to be parsed. Shorten its head", name_);
    for (const MarkdownBlock& block : *blocks) add_block(block);
    if (html_.find('<') != std::string::npos) add_html();
    warn_of_links_to_headings();
    return std::move(result_);
  }

 private:
  // md4c would find emphasis in a formula, and no link to an address with a template's tag in it. The filler
  // is punctuation, as the ends of these codes are, so that the emphasis around them stays what it is.
  void mask_foreign_codes() {
    thread_local Pattern foreign(std::string(foreign_pattern).append(template_tag_pattern),
                                 Pattern::Syntax::free_spacing);
    for (std::size_t from = done_; const std::optional<Extent> found = foreign.find(page_, from);) {
      from = found->end;
      Extent code = *found;
      const std::string_view text = code.of(page_);
      // The text of an admonition is indented as that of an item is.
      if (std::string_view("!?=").find(text[0]) != std::string_view::npos) {
        masked_.replace(code.begin, 4, "-   ");
        code.begin += 4;
      }
      masked_.replace(code.begin, code.size(), code.size(), '%');
      foreign_.push_back(foreign_code(code, text));
    }
  }

  PlacedSpan foreign_code(Extent code, std::string_view text) const {
    thread_local Pattern title(
        R"re((?<=\ ") .+ (?="\ *$) | (?<=^:{3,9}\ ?[a-z\-]{1,20}[\ \[]) \p{Lu} [^\]\{]*)re",
        Pattern::Syntax::free_spacing);
    if (text.starts_with('$')) return placed_code(code, Span::Kind::placeholder);
    if (text.starts_with("[^") && text.ends_with(']')) return placed_code(code, Span::Kind::marker);
    if (text.starts_with("{{") || text[1] == '%') return template_span(page_, code);
    PlacedSpan line = placed_code(code, Span::Kind::boundary);
    if (const std::optional<Extent> found = text[0] == '{' ? std::nullopt : title.find(text))
      line.inner.push_back(placed_text(extent_in(page_, found->of(text)), found->of(text), write_as_it_is));
    return line;
  }

  void reveal(Extent html) { html_.replace(html.begin, html.size(), html.of(page_)); }

  void add_block(const MarkdownBlock& block) {
    Extent texts = {page_.size(), done_};
    for (const MarkdownEvent& event : block.events) {
      if (event.extent.size() == 0) continue;
      texts = {std::min(texts.begin, event.extent.begin), std::max(texts.end, event.extent.end)};
      if (block.type != MD_BLOCK_HTML) continue;
      reveal(event.extent);
      if (event.extent.end < page_.size()) html_[event.extent.end] = '\n';
    }
    if (block.type == MD_BLOCK_HTML) html_blocks_.push_back(texts);
    if (block.type != MD_BLOCK_HTML && block.type != MD_BLOCK_CODE) add_inlines(block, texts);
    done_ = std::max(done_, texts.end);
  }

  void add_inlines(const MarkdownBlock& block, Extent texts) {
    std::optional<std::vector<PlacedSpan>> spans =
        markdown_inlines(page_, masked_, foreign_, block.events, done_);
    if (!spans) {
      if (texts.begin < texts.end)
        result_.warnings.push_back(
            {texts.begin, "the marks of this text are unclear, so it is left as it is."});
      return;
    }
    for (PlacedSpan& placed : *spans) {
      done_ = placed.extent.end;
      if (placed.span.name == markdown_raw_html) {
        reveal(placed.extent);
      } else {
        result_.spans.push_back(std::move(placed));
      }
    }
  }

  // All HTML is parsed as one page, since an element such as <div translate="no"> may hold several blocks.
  void add_html() {
    PageSpans html = html_spans(html_, name_);
    std::ranges::move(html.warnings, std::back_inserter(result_.warnings));
    std::vector<PlacedSpan> markdown = std::exchange(result_.spans, {});
    auto next = markdown.begin();
    auto block = html_blocks_.begin();
    for (PlacedSpan& placed : html.spans) {
      const Extent extent = placed.extent;
      while (block != html_blocks_.end() && block->end < extent.end) ++block;
      const bool is_in_block = block != html_blocks_.end() && block->begin <= extent.begin;
      if (!is_in_block &&
          (placed.span.kind == Span::Kind::text || placed.span.kind == Span::Kind::line_break))
        continue;
      for (; next != markdown.end() && next->extent.begin < extent.end; ++next) {
        if (next->extent.end <= extent.begin) result_.spans.push_back(std::move(*next));
      }
      result_.spans.push_back(std::move(placed));
    }
    std::move(next, markdown.end(), std::back_inserter(result_.spans));
  }

  // A site makes a heading's anchor from its words, unless the page names one.
  void warn_of_links_to_headings() {
    thread_local Pattern anchor(R"re((?<=\{#|\{: #|(?:id|name)=["']?)[^\s"'<>\}]++)re");
    std::set<std::string_view> anchors;
    for (std::size_t from = 0; const std::optional<Extent> found = anchor.find(page_, from);) {
      from = found->end;
      anchors.insert(found->of(page_));
    }
    for (const PlacedSpan& placed : result_.spans) {
      const std::string_view code = placed.extent.of(page_);
      if (placed.span.kind != Span::Kind::closing || !code.starts_with("](#")) continue;
      const std::string_view name = code.substr(3, code.find_first_of(" \t\r\n)") - 3);
      if (name.empty() || anchors.contains(name)) continue;
      result_.warnings.push_back(
          {placed.extent.begin, fmt::format("a link to a heading, such as #{0}, will miss it once that is "
                                            "translated. Put <a id=\"{0}\"></a> into the heading.",
                                            excerpt(name))});
      return;
    }
  }

  std::string_view page_;
  const std::string& name_;
  std::string masked_;  // what md4c parses
  std::string html_;    // what Gumbo parses: the page's HTML, and spaces
  std::vector<PlacedSpan> foreign_;
  std::vector<Extent> html_blocks_;
  std::size_t done_ = 0;  // the end of the last block
  PageSpans result_;
};

}  // namespace

PageSpans markdown_spans(std::string_view page, const std::string& name) {
  return MarkdownSpanReader(page, name).read();
}

}  // namespace tolk
