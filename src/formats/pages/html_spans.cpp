#include "formats/pages/html_spans.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/pages/html_tree.h"
#include "formats/pages/page_text.h"
#include "text/characters.h"
#include "text/markup/tags.h"
#include "text/pattern.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// HTML's own elements that may stand in a sentence. Its others are boundaries.
constexpr std::string_view phrase_elements =
    " a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q rb rt ruby s "
    "samp small span strike strong sub sup time tt u var ";
constexpr std::string_view embedded_elements = " br img input svg ";
constexpr std::string_view unseen_elements = " script style wbr rp ";
constexpr std::string_view verbatim_blocks = " pre listing xmp plaintext textarea iframe noembed noframes ";
constexpr std::string_view verbatim_words = " code kbd samp tt var math ";
// Those that HTML gained after Gumbo was written.
constexpr std::string_view newer_blocks = " dialog picture search slot ";

constexpr std::string_view text_attributes = " alt title placeholder aria-label aria-description ";
constexpr std::string_view text_metadata =
    " description keywords og:title og:description og:image:alt twitter:title twitter:description ";

bool is_listed(std::string_view list, std::string_view name) {
  return !name.empty() && list.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

// `Quote` is that of an attribute's value, or 0 for an element's content.
template <char Quote>
std::optional<std::string> write_html(const Segment& translation, const OriginalText& original) {
  std::string html;
  for (const Span& span : translation) {
    if (span.native) {
      html += span.text;
      continue;
    }
    for_each_character(span.text, [&](int code, std::string_view bytes) {
      if (const auto spelt = original.spellings.find(bytes); spelt != original.spellings.end()) {
        html += spelt->second;
      } else if (Quote != 0 && bytes.front() == Quote) {
        html += code == '"' ? "&quot;" : "&#39;";
      } else {
        html += code == '&' ? "&amp;" : code == '<' ? "&lt;" : bytes;
      }
    });
  }
  return html;
}

std::optional<std::string> write_unquoted_value(const Segment& translation, const OriginalText& original) {
  return '"' + write_html<'"'>(translation, original).value_or("") + '"';
}

std::string name_of_tag(std::string_view tag) {
  tag.remove_prefix(std::min(tag.find_first_not_of("</"), tag.size()));
  return fold_case(tag.substr(0, tag.find_first_of(" \t\r\n\f/>")));
}

PlacedSpan placed_tag(std::string_view page, Extent extent) {
  const std::string_view tag = extent.of(page);
  const std::string name = name_of_tag(tag);
  const bool is_custom = gumbo_tag_enum(name.c_str()) == GUMBO_TAG_UNKNOWN && !is_listed(newer_blocks, name);
  Span::Kind kind = Span::Kind::boundary;
  if (tag.starts_with("<?") && name != "?xml") {
    kind = Span::Kind::placeholder;
  } else if (tag.starts_with("<!--") || is_listed(unseen_elements, name)) {
    kind = Span::Kind::marker;
  } else if (is_listed(embedded_elements, name)) {
    kind = Span::Kind::standalone;
  } else if (is_listed(phrase_elements, name) || (is_custom && tag[1] != '!' && tag[1] != '?')) {
    kind = tag[1] == '/' ? Span::Kind::closing : Span::Kind::opening;
  }
  PlacedSpan placed = placed_code(extent, kind, name);
  placed.span.style = tag_style(name);
  return placed;
}

std::string folded_attribute(const GumboElement& element, const char* name) {
  const GumboAttribute* attribute = gumbo_get_attribute(&element.attributes, name);
  return attribute != nullptr ? fold_case(attribute->value) : "";
}

bool holds_text(const GumboElement& element, std::string_view attribute) {
  if (attribute == "label") return element.tag == GUMBO_TAG_OPTION || element.tag == GUMBO_TAG_OPTGROUP;
  if (attribute == "value")
    return element.tag == GUMBO_TAG_INPUT &&
           is_listed(" button submit reset ", folded_attribute(element, "type"));
  if (attribute == "content") {
    return element.tag == GUMBO_TAG_META && (is_listed(text_metadata, folded_attribute(element, "name")) ||
                                             is_listed(text_metadata, folded_attribute(element, "property")));
  }
  // The title of a style sheet is a name that scripts use.
  return is_listed(text_attributes, attribute) && element.tag != GUMBO_TAG_LINK &&
         element.tag != GUMBO_TAG_STYLE;
}

// Takes the codes from the tree, whose order is not always the page's. All that lies between them is text.
class HtmlSpanReader {
 public:
  HtmlSpanReader(std::string_view page, const std::string& name) : page_(page), tree_(page, name) {}

  PageSpans read() && {
    push_children(tree_.document().v.document.children, {});
    while (!waiting_.empty()) {
      const auto [node, scope] = waiting_.back();
      waiting_.pop_back();
      visit(*node, scope);
    }
    std::ranges::stable_sort(codes_, {}, [](const PlacedSpan& code) { return code.extent.begin; });
    std::size_t done = 0;
    for (PlacedSpan& code : codes_) {
      // The parser repeats an element that is left open across blocks.
      if (code.extent.end <= done) continue;
      if (code.extent.begin < done) code = placed_code({done, code.extent.end}, Span::Kind::boundary);
      add_between({std::exchange(done, code.extent.end), code.extent.begin});
      add_code(std::move(code));
    }
    add_between({done, page_.size()});
    return std::move(result_);
  }

 private:
  // What a node takes over from the elements around it.
  struct Scope {
    bool translates = true;               // as the attribute `translate` says
    std::optional<Span::Kind> copied_as;  // if the node's text is not translated
  };

  static constexpr std::string_view copied_name = "copied";

  void push_children(const GumboVector& children, Scope scope) {
    for (unsigned index = children.length; index-- > 0;)
      waiting_.emplace_back(static_cast<const GumboNode*>(children.data[index]), scope);
  }

  void visit(const GumboNode& node, Scope scope) {
    if (node.type == GUMBO_NODE_ELEMENT || node.type == GUMBO_NODE_TEMPLATE)
      return visit_element(node.v.element, scope);
    const Extent extent = tree_.extent_of(node.v.text.original_text);
    if (extent.size() == 0) return;
    if (scope.copied_as) {
      codes_.push_back(placed_code(extent, *scope.copied_as, std::string(copied_name)));
    } else if (node.type == GUMBO_NODE_COMMENT) {
      const bool is_value = extent.of(page_).starts_with("<?") && !extent.of(page_).starts_with("<?xml");
      codes_.push_back(placed_code(extent, is_value ? Span::Kind::placeholder : Span::Kind::marker));
    }
  }

  static Scope scope_in(const GumboElement& element, const Span& tag, Scope scope) {
    const std::string translate = folded_attribute(element, "translate");
    if (translate == "yes" && !scope.translates) scope = {};
    if (translate == "no" || is_listed(' ' + folded_attribute(element, "class") + ' ', "notranslate"))
      scope.translates = false;
    if (scope.copied_as) return scope;
    if (tag.name == "svg" || (is_listed(unseen_elements, tag.name) && tag.name != "wbr")) {
      scope.copied_as = tag.kind;
    } else if (is_listed(verbatim_words, tag.name)) {
      scope.copied_as = Span::Kind::placeholder;
    } else if (!scope.translates || is_listed(verbatim_blocks, tag.name)) {
      scope.copied_as = tag.kind == Span::Kind::opening ? Span::Kind::placeholder : tag.kind;
    }
    return scope;
  }

  void visit_element(const GumboElement& element, Scope outer) {
    const Extent start = tree_.extent_of(element.original_tag);
    if (start.size() < 2) return push_children(element.children, outer);
    PlacedSpan tag = placed_tag(page_, start);
    const std::string name = tag.span.name;
    const Scope scope = scope_in(element, tag.span, outer);
    const Extent end = tree_.extent_of(element.original_end_tag);
    const bool has_end = end.of(page_).starts_with("</") && name_of_tag(end.of(page_)) == name;
    // HTML ignores the slash of <x/>, but its author meant an empty element.
    const bool is_empty = !has_end && start.of(page_).ends_with("/>") &&
                          (element.tag == GUMBO_TAG_UNKNOWN || name == "svg" || name == "math");
    push_children(element.children, is_empty ? outer : scope);
    if (scope.translates) add_attributes(element, tag);
    if (scope.copied_as && !outer.copied_as) warn_of_copying(element, tag, has_end || is_empty);

    // Hidden text is no part of the sentence around it.
    const bool is_apart = gumbo_get_attribute(&element.attributes, "hidden") != nullptr ||
                          (outer.copied_as && !scope.copied_as);
    const auto add = [&](PlacedSpan code) {
      if (scope.copied_as && (code.span.kind != Span::Kind::boundary || outer.copied_as || name == "math")) {
        code.span = {.kind = *scope.copied_as, .name = std::string(copied_name), .native = true};
      } else if (is_apart) {
        code.span.kind = Span::Kind::boundary;
      }
      codes_.push_back(std::move(code));
    };
    add(std::move(tag));
    if (has_end) add(placed_tag(page_, end));
  }

  void warn_of_copying(const GumboElement& element, const PlacedSpan& tag, bool is_closed) {
    const std::string& name = tag.span.name;
    if (name == "html" || name == "body") {
      result_.warnings.push_back(
          {tag.extent.begin,
           fmt::format("<{}> asks not to be translated, so its text is left as it is.", name)});
    } else if (!is_closed && element.children.length > 0 &&
               !is_listed(" p li dt dd tr td th option rp ", name)) {
      result_.warnings.push_back(
          {tag.extent.begin,
           fmt::format("this <{0}> has no </{0}>, so the text after it is left as it is.", excerpt(name))});
    }
  }

  void add_attributes(const GumboElement& element, PlacedSpan& tag) {
    std::size_t done = tag.extent.begin + 1;
    for (unsigned index = 0; index < element.attributes.length; ++index) {
      const auto& attribute = *static_cast<const GumboAttribute*>(element.attributes.data[index]);
      const std::string_view name = attribute.name;
      Extent value = tree_.extent_of(attribute.original_value);
      // A second <body> lends its attributes to the first, and one without a value has that of its name.
      if (*attribute.value == '\0' || value.size() == 0 || value.begin <= done || value.end >= tag.extent.end)
        continue;
      done = value.end;
      const char quote = page_[value.begin];
      const bool is_quoted = quote == '"' || quote == '\'';
      if (is_quoted ? value.size() < 2 || page_[value.end - 1] != quote
                    : page_[page_.find_last_not_of(" \t\r\n\f", value.begin - 1)] != '=')
        continue;
      if (is_quoted) value = {value.begin + 1, value.end - 1};
      if (element.tag == GUMBO_TAG_HTML && (name == "lang" || name == "xml:lang"))
        result_.languages.push_back(value);
      if (!holds_text(element, name)) continue;
      if (is_quoted) {
        add_text_spans(page_, value, quote == '"' ? write_html<'"'> : write_html<'\''>, tag.inner);
      } else if (value.of(page_).find_first_of("&{<") == std::string_view::npos) {
        tag.inner.push_back(placed_text(value, value.of(page_), write_unquoted_value));
      }
    }
  }

  // An element that is copied becomes one code.
  void add_code(PlacedSpan code) {
    PlacedSpan* last = result_.spans.empty() ? nullptr : &result_.spans.back();
    if (last == nullptr || code.span.name != copied_name || last->span != code.span)
      return result_.spans.push_back(std::move(code));
    last->extent.end = code.extent.end;
    std::ranges::move(code.inner, std::back_inserter(last->inner));
  }

  // The tree has no node for the doctype, or for tags that the parser ignores, such as a stray </b>.
  void add_between(Extent extent) {
    thread_local Pattern ignored(R"re(
        < (?: /?[A-Za-z] | [/!?] ) (?: [^>=] | = \s*+ (?: "[^"]*+" | '[^']*+' )? )*+ >? )re",
                                 Pattern::Syntax::free_spacing);
    const std::string_view text = extent.of(page_);
    std::size_t done = 0;
    for (std::optional<Extent> tag; text.find('<', done) < text.size() && (tag = ignored.find(text, done));
         done = tag->end) {
      add_text_spans(page_, {extent.begin + done, extent.begin + tag->begin}, write_html<0>, result_.spans);
      PlacedSpan code = placed_tag(page_, {extent.begin + tag->begin, extent.begin + tag->end});
      if (!tag->of(text).ends_with('>')) code.span.kind = Span::Kind::boundary;
      result_.spans.push_back(std::move(code));
    }
    add_text_spans(page_, {extent.begin + done, extent.end}, write_html<0>, result_.spans);
  }

  std::string_view page_;
  HtmlTree tree_;
  std::vector<std::pair<const GumboNode*, Scope>> waiting_;  // in place of recursion, since trees may be deep
  std::vector<PlacedSpan> codes_;
  PageSpans result_;
};

}  // namespace

PageSpans html_spans(std::string_view page, const std::string& name) {
  return HtmlSpanReader(page, name).read();
}

std::string declared_html_encoding(std::string_view start) {
  thread_local Pattern declaration(R"re((?is)
      <!-- .*? (?: --> | \z ) | < (?: meta\s [^<>]*? charset | \?xml\s [^<>]*? encoding ) \s*=\s* ["']? [\w:.\-]++ )re",
                                   Pattern::Syntax::free_spacing);
  for (std::size_t from = 0; const std::optional<Extent> found = declaration.find(start, from);) {
    from = found->end;
    const std::string_view text = found->of(start);
    if (text.starts_with("<!--")) continue;
    std::string name = fold_case(text.substr(text.find_last_of("=\"' \t\r\n") + 1));
    if (is_listed(" iso-8859-1 iso8859-1 latin1 ", name)) return "windows-1252";
    // A page in UTF-16 could not have been read this far.
    return name.starts_with("utf-16") ? "utf-8" : name;
  }
  return "";
}

}  // namespace tolk
