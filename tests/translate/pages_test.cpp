#include <gtest/gtest.h>
#include <gumbo.h>
#include <md4c.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "base/random.h"
#include "support/errors.h"
#include "support/files.h"
#include "translate/rewriting_model.h"
#include "translate/stand_ins.h"

// HTML, Markdown and JSON.
namespace tolk {
namespace {

using Texts = std::vector<std::string>;

TranslatedDocument page_result(FileFormat format, const std::string& bytes,
                               const std::function<Segment(Segment)>& change = in_capitals,
                               DocumentOptions options = {}) {
  options.format = format;
  return translate_document_text(bytes, options, for_each_segment(change));
}

std::string loud_html(const std::string& bytes) { return page_result(FileFormat::html, bytes).text; }
std::string loud_markdown(const std::string& bytes) { return page_result(FileFormat::markdown, bytes).text; }
std::string loud_json(const std::string& bytes) { return page_result(FileFormat::json, bytes).text; }

// With the text spans replaced by `texts`, in order.
std::string page_with(FileFormat format, const std::string& bytes, const Texts& texts) {
  std::size_t next = 0;
  return page_result(format, bytes,
                     [&](Segment spans) {
                       for (Span& span : spans) {
                         if (span.kind == Span::Kind::text) span.text = texts.at(next++);
                       }
                       return spans;
                     })
      .text;
}

Texts sources_of(FileFormat format, const std::string& bytes) {
  Texts sources;
  page_result(format, bytes, [&](const Segment& spans) {
    sources.push_back(joined_text(spans));
    return spans;
  });
  return sources;
}

// The sample must differ by just these texts, which are now in capitals, with either line end.
void expect_capitals(const std::string& name, FileFormat format, const Texts& texts) {
  const std::string input = read_bytes(source_path("tests/samples/documents/" + name));
  std::string expected = input;
  std::size_t at = 0;
  for (const std::string& marked : texts) {
    // What comes before a bar only finds the place.
    const std::size_t bar = marked.find('|') + 1;
    const std::string text = marked.substr(bar);
    at = expected.find(marked.substr(0, std::max<std::size_t>(bar, 1) - 1) + text, at);
    ASSERT_NE(at, std::string::npos) << marked;
    at += std::max<std::size_t>(bar, 1) - 1;
    expected.replace(at, text.size(), joined_text(in_capitals({{.text = text}})));
  }
  if (format == FileFormat::html) expected = with_changes(expected, {{"title=CAT", "title=\"CAT\""}});
  if (format == FileFormat::markdown) {
    expected = with_changes(expected, {{">\n  THE CAT\n  WAITS", "\"THE CAT WAITS\\n\""},
                                       {"[THE BEAR]", "[THE BEAR][the bear]"}});
  }
  const TranslatedDocument result = page_result(format, input);
  EXPECT_EQ(result.text, expected);
  EXPECT_TRUE(result.warnings.empty() && result.flags.empty());
  const std::regex lf("\n");
  EXPECT_EQ(page_result(format, std::regex_replace(input, lf, "\r\n")).text,
            std::regex_replace(expected, lf, "\r\n"));
}

TEST(HtmlDocument, ChangesTextAndNothingElse) {
  expect_capitals("page.html", FileFormat::html,
                  {"The dog sleeps",
                   "The dog",
                   "the cat",
                   "dog\">|The dog",
                   "title=|cat",
                   "The cat",
                   "The red bear",
                   "The ",
                   "dog",
                   "runs",
                   "in the caf",
                   "and",
                   "The \"child\"",
                   "waits",
                   "here.",
                   "The",
                   "The cat",
                   "sleeps",
                   "The child waits",
                   "The bear",
                   "The dog",
                   "Runs",
                   "The child",
                   "<p>{% if a > b %}|The",
                   "sleeps"});
}

TEST(HtmlDocument, GivesTheModelWholeSentences) {
  EXPECT_EQ(sources_of(FileFormat::html,
                       "<li> <a href=a><i class=icon></i> Home </a></li>A <b>b</b> &lt;c&gt;<p>d"),
            (Texts{"Home", "A <b>b</b> <c>", "d"}));
  EXPECT_EQ(sources_of(FileFormat::html, "<a>One</a> | <a>Two</a><hr><b>Three</b> <i>four</i>"),
            (Texts{"One", "Two", "<b>Three</b> <i>four</i>"}));
  EXPECT_EQ(sources_of(FileFormat::html, "One<br>two<br>Three <span hidden>Four</span>"),
            (Texts{"One<br>two", "Three", "Four"}));
}

TEST(HtmlDocument, EscapesWhatItsPlaceForbids) {
  EXPECT_EQ(page_with(FileFormat::html, "<p title='a'>b<p title=\"c\"><p title=d>",
                      {"1 '\"<&", "</p> & '\"", "3 '\"", "4 \"x"}),
            "<p title='1 &#39;\"&lt;&amp;'>&lt;/p> &amp; '\"<p title=\"3 '&quot;\"><p title=\"4 &quot;x\">");
  EXPECT_EQ(page_with(FileFormat::html, "a &mdash; b", {"— — c"}), "&mdash; &mdash; c");
}

TEST(HtmlDocument, KeepsItsEncoding) {
  EXPECT_EQ(page_with(FileFormat::html, "<meta charset=ISO-8859-1><!-- \xE9 -->caf\xE9", {"„é Ł"}),
            "<meta charset=ISO-8859-1><!-- \xE9 -->\x84\xE9 &#321;");
  EXPECT_EQ(page_with(FileFormat::html, "<!DOCTYPE html>a", {"é"}), "<!DOCTYPE html>&#233;");
  EXPECT_EQ(page_with(FileFormat::html, "<p>a", {"é"}), "<p>é");
  EXPECT_EQ(loud_html(std::string("\xFF\xFE"
                                  "a\0",
                                  4)),
            std::string("\xFF\xFE"
                        "A\0",
                        4));
  EXPECT_EQ(
      page_result(FileFormat::html, "<meta charset=koi8-r>é a", in_capitals, {.encoding = "UTF-8"}).text,
      "<meta charset=koi8-r>é A");
  EXPECT_ERROR(loud_html("<p>\ncaf\xE9"), "line 2", "--encoding");
}

TEST(HtmlDocument, FollowsTheParserThroughFaultyMarkup) {
  EXPECT_EQ(loud_html("<td>a</b>b<td><b><i>c</b>d</i><table>e<tr><td>f</table></body>g <a href=\"h"),
            "<td>A</b>B<td><b><i>C</b>D</i><table>E<tr><td>F</table></body>G <a href=\"h");
  EXPECT_EQ(loud_html("<svg><path/><title/></svg>a<svg/>b<math><mi>x</mi></math>c"),
            "<svg><path/><title/></svg>A<svg/>B<math><mi>x</mi></math>C");
  const TranslatedDocument open = page_result(FileFormat::html, "a\n<code>b<p>c");
  EXPECT_EQ(open.text, "A\n<code>b<p>c");
  ASSERT_EQ(open.warnings.size(), 1);
  EXPECT_EQ(open.warnings[0].line, 2);
}

TEST(HtmlDocument, RefusesAPageThatWouldUseUpMemory) {
  std::string page;
  for (int index = 0; index < 1000; ++index) page += "<p><b a" + std::to_string(index) + ">x</p>";
  EXPECT_ERROR(loud_html(page), "the document", "too many elements");
}

TEST(Pages, NameTheirNewLanguageOnlyOnRequest) {
  const std::vector<std::tuple<FileFormat, std::string, std::string>> cases = {
      {FileFormat::html, "<html lang=en xml:lang='en'>1", "<html lang=pt-BR xml:lang='pt-BR'>1"},
      {FileFormat::json, R"({"@@locale": "en"})", R"({"@@locale": "pt_BR"})"}};
  for (const auto& [format, input, renamed] : cases) {
    const TranslatedDocument kept = page_result(format, input, in_capitals, {.target_language = "pt-BR"});
    EXPECT_EQ(kept.text, input);
    EXPECT_TRUE(mentions(kept.warnings.at(0).message, {"--to pt-BR"}));
    EXPECT_EQ(
        page_result(format, input, in_capitals, {.target_language = "pt-BR", .sets_language = true}).text,
        renamed);
  }
}

TEST(MarkdownDocument, ChangesTextAndNothingElse) {
  expect_capitals(
      "guide.md", FileFormat::markdown,
      {"The dog sleeps", "The cat\n  waits", "The red bear", "The *dog* runs", "in the **café** and", "waits",
       "The child\") here. The ![The cat", ") cat\nsleeps in [the bear] and",
       "The dog sleeps and\n> the cat\\_dog waits", "The child  \n   The bear", "The ", "key", "The dog",
       "The bear", "the cat", "<summary>|The bear", "The child runs", "[^1]: |The cat"});
}

TEST(MarkdownDocument, StartsNoBlockAndNoEmphasisOfItsOwn) {
  const auto written = [](const std::string& page, const Texts& texts) {
    return page_with(FileFormat::markdown, page, texts);
  };
  EXPECT_EQ(written("a", {"3. *x* [y](z) <b> &amp; a_b & #1"}),
            "3\\. \\*x\\* \\[y\\](z) \\<b> \\&amp; a\\_b & #1");
  EXPECT_EQ(written("## 1. a", {"1. b"}), "## 1. b");
  EXPECT_EQ(written("> a\n> b\n> c", {"x", "- y", "z"}), "> x - y\n> z");
  EXPECT_EQ(written("|a|\n|-|\n", {"x | y"}), "|x \\| y|\n|-|\n");
  EXPECT_EQ(written("a [b](c)", {"x!", "y"}), "x\\![y](c)");
  EXPECT_EQ(written("2 * a", {"2 * x *y*"}), "2 \\* x \\*y\\*");
}

TEST(MarkdownDocument, FindsTablesWithShortRules) {
  EXPECT_EQ(sources_of(FileFormat::markdown, "> a | b\n> :- | -:\n> c | d\n\n    |-|\n\ne\n|-|x\n"),
            (Texts{"a", "b", "c", "d", "e\n|-|x"}));
}

TEST(MarkdownDocument, KeepsEmphasisWhereItsMarksWouldFail) {
  const auto written = [](const Texts& texts) { return page_with(FileFormat::markdown, "a _b_ c", texts); };
  EXPECT_EQ(written({"x", " y ", "z"}), "x _y_ z");
  EXPECT_EQ(written({"x", "y", "z"}), "x*y*z");
  EXPECT_EQ(written({"狗", "「猫」", "熊"}), "狗<em>「猫」</em>熊");
}

TEST(MarkdownDocument, KnowsTheExtensionsOfSiteGenerators) {
  EXPECT_EQ(loud_markdown("!!! note \"A title\"\n\n    Its text\n\n:::tip Title\nText\n:::\n"),
            "!!! note \"A TITLE\"\n\n    ITS TEXT\n\n:::tip TITLE\nTEXT\n:::\n");
  EXPECT_EQ(loud_markdown("See [it]({{ site.url }}/a) for $5 or $6.\n\n$$\na*b*c\n$$\n\n{% highlight c "
                          "%}\nint a;\n\nint b;\n{% endhighlight %}"),
            "SEE [IT]({{ site.url }}/a) FOR $5 OR $6.\n\n$$\na*b*c\n$$\n\n{% highlight c %}\nint a;\n\nint "
            "b;\n{% endhighlight %}");
  EXPECT_EQ(loud_markdown("+++\ntitle = \"a \\\"b\\\"\"\nslug = \"a\"\n+++\nc"),
            "+++\ntitle = \"A \\\"B\\\"\"\nslug = \"a\"\n+++\nC");
  EXPECT_EQ(loud_markdown("---\na rule\n\n---\n"), "---\nA RULE\n\n---\n");
  EXPECT_EQ(page_with(FileFormat::markdown, "---\ntitle: a\nsummary: 'b'\nsubtitle: c\n---\n",
                      {"x: y", "it's", "No"}),
            "---\ntitle: \"x: y\"\nsummary: \"it's\"\nsubtitle: \"No\"\n---\n");
}

TEST(MarkdownDocument, WarnsOfALinkThatWillMissItsHeading) {
  const std::string page = "# One {#one}\n# <a id=\"two\"></a>Two\n[a](#one) [b](#two) `[c](#code)` [d](#)\n";
  EXPECT_TRUE(page_result(FileFormat::markdown, page).warnings.empty());
  const auto warnings = page_result(FileFormat::markdown, page + "# Three\n[e](#three 'f')").warnings;
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_EQ(warnings[0].line, 5);
  EXPECT_TRUE(mentions(warnings[0].message, {"<a id=\"three\">"}));
}

TEST(Pages, FlagATextThatLosesAllItsWords) {
  const auto only_code = [](const Segment& spans) { return Segment{spans.back()}; };
  const TranslatedDocument result = page_result(FileFormat::markdown, "no `-o`", only_code);
  ASSERT_EQ(result.flags.size(), 1);
  EXPECT_EQ(result.flags[0].flag.kind, Flag::Kind::omission);
}

TEST(Pages, HaveNoAccessKeys) {
  const Vocabulary vocabulary =
      Vocabulary::learn(std::vector<std::string_view>(5, "The _dog runs."), {.size = 500}, 1);
  std::string read;
  const auto model = scripted_model(
      vocabulary.size(), rewriting(vocabulary, [&](const std::string& line) { return read = line; }));
  Translator translator(*model, {vocabulary, vocabulary}, {.decoding = {.beam = 1}, .protect = true});
  const auto translate = [&](std::span<const SourceSegment> sources) {
    return translator.translate_segments(sources);
  };
  translate_document_text("<p>The _dog runs.", {.format = FileFormat::html}, translate);
  EXPECT_EQ(read, "The _dog runs.");
  translate_document_text(R"(["The _dog runs."])", {.format = FileFormat::json}, translate);
  EXPECT_EQ(read, "The dog runs.");
}

TEST(JsonDocument, ChangesValuesAndNeverKeysOrMetadata) {
  const std::string input = read_bytes(source_path("tests/samples/documents/app.arb"));
  EXPECT_EQ(sources_of(FileFormat::json, input),
            (Texts{"The dog {name} sleeps", "{count, plural, one{The bear runs} other{The cat and the bear}}",
                   "The \"cat\"", "The café\nThe child"}));
  EXPECT_EQ(page_with(FileFormat::json, R"({ "null":null , "a\"":"b\\", "$schema":"c", "d":["\u00e9"] })",
                      {"\"\n", "ü"}),
            R"({ "null":null , "a\"":"\"\n", "$schema":"c", "d":["\u00fc"] })");
}

TEST(JsonDocument, TellsADescriptionForTranslatorsFromOneForUsers) {
  const std::string message = R"({"a": {"description": "b", "message": "c"})";
  EXPECT_EQ(sources_of(FileFormat::json, message + "}"), Texts{"c"});
  EXPECT_EQ(sources_of(FileFormat::json, message + R"(, "d": "e"})"), (Texts{"b", "c", "e"}));
}

TEST(JsonDocument, SaysWhereItIsFaulty) {
  EXPECT_ERROR(loud_json("{\n\"a\": \"b\",\n}"), "line 3", "comma");
  EXPECT_ERROR(loud_json("{\"a\": \"b\"}\n{\"a\": \"c\"}"), "line 2", "--input-format jsonl");
  EXPECT_ERROR(loud_json("{\"a\": \"b"), "cut short");
  EXPECT_ERROR(loud_json(std::string(100, '[')), "nested too deeply");
}

TEST(JsonLinesDocument, TranslatesOneFieldInPlaceOrIntoAnother) {
  const auto with = [](const std::string& lines, const Columns& columns) {
    return page_result(FileFormat::jsonl, lines, in_capitals, {.columns = columns}).text;
  };
  EXPECT_EQ(with("{\"id\":\"a\", \"t\":\"b\"}\r\n\n{\"t\":null}", {"t"}),
            "{\"id\":\"a\", \"t\":\"B\"}\r\n\n{\"t\":null}");
  EXPECT_EQ(with(R"({"t": {"en": "a"}})", {"t.en", "t.de"}), R"({"t": {"en": "a", "de": "A"}})");
  EXPECT_EQ(with("{\"de\":null,\"en\":\"a\"}\n{\"en\":\"b\",\"de\":\"c\"}", {"en", "de"}),
            "{\"de\":\"A\",\"en\":\"a\"}\n{\"en\":\"b\",\"de\":\"c\"}");
  EXPECT_ERROR(with(R"({"id":"a","t":"b"})", {}), "'id', 't'", "--columns");
  EXPECT_ERROR(with("{\"t\":\"a\"}\n{\"u\":\"a\"}", {"t"}), "line 2", "no string 't'");
  EXPECT_ERROR(with(R"({"en":"a","de":1})", {"en", "de"}), "'de' is no string");
  EXPECT_ERROR(with("[\n{\"t\":\"a\"}\n]", {"t"}), "line 1", "jq -c");
}

// Pages that are put together at random, with well-nested markup.
class RandomPages : public testing::Test {
 protected:
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  std::size_t below(std::size_t bound) { return random_.below(bound, draws_++); }
  template <class Item>
  Item pick(const std::vector<Item>& choices) {
    return choices[below(choices.size())];
  }

  std::string words() {
    return pick<std::string>({"The dog", "cat", "a bear runs.", "café", "Here, 12", "(red)"});
  }

  std::string phrase(const Pairs& pairs, const Texts& codes, const std::string& line_break) {
    std::string text = words();
    for (std::size_t count = below(5); count > 0; --count) {
      const auto [opening, closing] = pick(pairs);
      const std::string inside = words();
      text += below(4) == 0 ? line_break : " ";
      text += pick<std::string>({words(), pick(codes), opening + inside + closing}) + ' ' + words();
    }
    return text;
  }

  std::string html() {
    const Pairs pairs = {{"<b>", "</b>"}, {"<a href='x' title=dog>", "</a >"}, {"<i><span>", "</span></i>"}};
    const Texts codes = {"<code>a &lt; b</code>",
                         "<img alt=\"cat &quot;\">",
                         "<br/>",
                         "&nbsp;&eacute;&#x26;",
                         "<!-- c -->",
                         "a  \t b",
                         "{{ a }}"};
    const Pairs blocks = {{"<p>", "</p>"},
                          {"<ul><li>", "</ul>"},
                          {"<table><td>", "</table>"},
                          {"<h1 title='dog'>", "</h1>"},
                          {"<pre>", "</pre>"},
                          {"<div translate=no>", "</div>"},
                          {"<script>", "</script>"}};
    std::string page = "<p>cat</p>";
    for (std::size_t count = 1 + below(5); count > 0; --count) {
      const auto [opening, closing] = pick(blocks);
      page += opening + phrase(pairs, codes, pick<std::string>({"\n", "\r\n\t"})) + closing + "\n";
    }
    return page;
  }

  std::string markdown() {
    const Pairs pairs = {{"*", "*"},    {"__", "__"},          {"~~", "~~"},   {"[", "](a_(b) 'cat')"},
                         {"[", "][r]"}, {"**[", "](<a b>)**"}, {"<b>", "</b>"}};
    const Texts codes = {"`a * b`",      "`` ` ``",          "![cat](a.png)", "[![](a)](b)", "[r]",
                         "<http://a.b>", "\\* &amp; &copy;", "a_b * c",       "$a_b$"};
    const std::vector<std::array<std::string, 3>> blocks = {
        {"", "\n", ""},          {"> ", "\n> ", ""}, {"- ", "\n  ", ""},  {"> 1. ", "\r\n>    ", ""},
        {"## ", " ", " ##"},     {"", "  \n", ""},   {"", "\n", "\n==="}, {"| ", " ", " | b |\n|---|---|"},
        {"```\n", "\n", "\n```"}};
    std::string page = "---\ntitle: cat\n---\n[r]: a\n\n";
    for (std::size_t count = 1 + below(5); count > 0; --count) {
      const auto [opening, line_break, closing] = pick(blocks);
      page += opening + phrase(pairs, codes, line_break) + closing + "\n\n";
    }
    return page;
  }

  std::string json() {
    std::string text = "{\"cat\":\"cat\"";
    for (std::size_t count = below(5); count > 0; --count) {
      const std::string value =
          '"' + phrase({{"<0>", "</0>"}}, {"{{n}}", "\\u00e9\\/", "\\\"", "\\ud83d\\udc15"}, "\\n") + '"';
      text += ", \"k" + std::to_string(count) +
              "\" :" + pick<std::string>({value, "[1.0, null," + value + "]", "{\"@a\": " + value + "}"});
    }
    return text + "}\n";
  }

  // Puts punctuation of every syntax among the words, and takes the spaces around the codes away.
  Segment hostile(Segment spans) {
    for (Span& span : spans) {
      if (span.kind != Span::Kind::text) continue;
      span.text = pick<std::string>({"", " ", "1. ", "# ", "- ", "> ", "\"", "("}) + "x" +
                  pick<std::string>({"", " ", "*", "_y_", "`", "<i>", "</p>", "&lt;", "[a](b)", "]", "!", "|",
                                     "\\", "'", "~~", ": "});
    }
    return spans;
  }

  Random random_{22};
  std::uint64_t draws_ = 0;
};

TEST_F(RandomPages, ComeBackByteForByteFromAModelThatCopies) {
  std::string text = "The dog cat a bear runs Here red café X &";
  for (char sign = '!'; sign <= '~'; ++sign) text += {' ', sign};
  const Vocabulary vocabulary = Vocabulary::learn(std::vector<std::string_view>(5, text), {.size = 500}, 1);
  const auto model =
      scripted_model(vocabulary.size(), rewriting(vocabulary, [](const std::string& line) { return line; }));
  Translator translator(
      *model, {vocabulary, vocabulary},
      {.decoding = {.beam = 1}, .split_sentences = SplitSentences::always, .protect = true});
  const auto expect_copy = [&](const std::string& page, const DocumentOptions& options) {
    std::size_t asked = 0;
    const auto translate = [&](std::span<const SourceSegment> sources) {
      asked += sources.size();
      return translator.translate_segments(sources);
    };
    const TranslatedDocument result = translate_document_text(page, options, translate);
    EXPECT_EQ(result.text, page);
    EXPECT_GT(asked, 0) << page;
    EXPECT_TRUE(result.warnings.empty()) << page;
  };
  for (int trial = 0; trial < 60; ++trial) {
    expect_copy(html(), {.format = FileFormat::html});
    expect_copy(markdown(), {.format = FileFormat::markdown});
    expect_copy(json(), {.format = FileFormat::json});
    expect_copy(json() + json(), {.format = FileFormat::jsonl, .columns = {"cat"}});
  }
}

// The elements with the names of their attributes, and the text of code.
std::string html_skeleton(const GumboNode& node, bool is_code = false) {
  if (node.type != GUMBO_NODE_ELEMENT)
    return is_code || node.type == GUMBO_NODE_COMMENT ? node.v.text.text : "";
  const GumboElement& element = node.v.element;
  std::string skeleton = std::string("<") + gumbo_normalized_tagname(element.tag);
  for (void* attribute : std::span(element.attributes.data, element.attributes.length))
    skeleton += std::string(" ") + static_cast<GumboAttribute*>(attribute)->name;
  is_code = is_code || element.tag == GUMBO_TAG_CODE || element.tag == GUMBO_TAG_PRE ||
            element.tag == GUMBO_TAG_SCRIPT ||
            gumbo_get_attribute(&element.attributes, "translate") != nullptr;
  for (void* child : std::span(element.children.data, element.children.length))
    skeleton += html_skeleton(*static_cast<GumboNode*>(child), is_code);
  return skeleton + ">";
}

std::string html_skeleton(const std::string& page) {
  GumboOutput* parsed = gumbo_parse(page.c_str());
  std::string skeleton = html_skeleton(*parsed->root);
  gumbo_destroy_output(&kGumboDefaultOptions, parsed);
  return skeleton;
}

// The blocks and spans with the addresses of links, and the text of code and HTML.
std::string markdown_skeleton(const std::string& page) {
  static constexpr auto add = [](void* skeleton, const std::string& text) {
    *static_cast<std::string*>(skeleton) += text;
    return 0;
  };
  static constexpr auto name_of = [](MD_SPANTYPE type) -> std::string {
    return type == MD_SPAN_EM       ? "em"
           : type == MD_SPAN_STRONG ? "strong"
           : type == MD_SPAN_DEL    ? "del"
                                    : std::to_string(type);
  };
  const MD_PARSER parser = {
      .flags = MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH,
      .enter_block = [](MD_BLOCKTYPE type, void*, void* to) { return add(to, "{" + std::to_string(type)); },
      .leave_block = [](MD_BLOCKTYPE, void*, void* to) { return add(to, "}"); },
      .enter_span =
          [](MD_SPANTYPE type, void* detail, void* to) {
            if (type == MD_SPAN_A) {
              const MD_ATTRIBUTE& address = static_cast<MD_SPAN_A_DETAIL*>(detail)->href;
              add(to, std::string(address.text, address.size));
            }
            return add(to, "<" + name_of(type) + ">");
          },
      .leave_span = [](MD_SPANTYPE type, void*, void* to) { return add(to, "</" + name_of(type) + ">"); },
      .text =
          [](MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* to) {
            return add(to, type == MD_TEXT_CODE || type == MD_TEXT_HTML || type == MD_TEXT_BR
                               ? std::string(text, size)
                               : "");
          }};
  const std::string body = page.substr(page.find("\n---\n") + 5);
  std::string skeleton;
  md_parse(body.data(), body.size(), &parser, &skeleton);
  return skeleton;
}

TEST(MarkdownDocument, KeepsTheStructureOfOurOwnDocs) {
  std::size_t pages = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("docs"))) {
    if (entry.path().extension() != ".md") continue;
    SCOPED_TRACE(entry.path());
    const std::string page = "---\ntitle: cat\n---\n" + read_bytes(entry.path());
    EXPECT_EQ(page_result(FileFormat::markdown, page, std::identity()).text, page);
    const TranslatedDocument loud = page_result(FileFormat::markdown, page);
    EXPECT_NE(loud.text, page);
    EXPECT_EQ(markdown_skeleton(loud.text), markdown_skeleton(page));
    EXPECT_TRUE(loud.flags.empty());
    for (const DocumentWarning& warning : loud.warnings)
      EXPECT_TRUE(mentions(warning.message, {"a link to a heading"}));
    ++pages;
  }
  EXPECT_GT(pages, 10);
}

TEST_F(RandomPages, KeepTheirStructureWhateverTheModelWrites) {
  constexpr int trials = 400;
  const auto change = [&](const Segment& spans) { return hostile(spans); };
  std::size_t copied = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const std::string page = html();
    const std::string new_page = page_result(FileFormat::html, page, change).text;
    ASSERT_EQ(html_skeleton(new_page), html_skeleton(page)) << page << "\ngave\n" << new_page;

    const std::string text = markdown();
    const TranslatedDocument new_text = page_result(FileFormat::markdown, text, change);
    ASSERT_EQ(markdown_skeleton(new_text.text), markdown_skeleton(text)) << text << "\ngave\n"
                                                                         << new_text.text;
    copied += new_text.flags.size();

    const std::string messages = json();
    const nlohmann::json patch =
        nlohmann::json::diff(nlohmann::json::parse(messages),
                             nlohmann::json::parse(page_result(FileFormat::json, messages, change).text));
    EXPECT_FALSE(patch.empty());
    for (const nlohmann::json& step : patch)
      EXPECT_TRUE(step["op"] == "replace" && step["value"].is_string()) << step;
  }
  // Giving up on a text would keep the structure too.
  EXPECT_LT(copied, trials / 20);
}

}  // namespace
}  // namespace tolk
