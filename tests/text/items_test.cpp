#include "text/items.h"

#include <gtest/gtest.h>

#include "text/capitals.h"
#include "text/numbers.h"
#include "text/sentences.h"

namespace tolk {
namespace {

using Texts = std::vector<std::string>;

Texts item_texts(std::string_view line) {
  Texts texts;
  for (const Item& item : find_items(line)) texts.emplace_back(item.text);
  return texts;
}

std::vector<Role> item_roles(std::string_view line) {
  std::vector<Role> roles;
  for (const Item& item : find_items(line)) roles.push_back(item.role);
  return roles;
}

void expect_each_is_one_item(const Texts& texts, Role role, bool ordered) {
  for (const std::string& text : texts) {
    const std::string line = "See (" + text + "), then " + text + ".";
    EXPECT_EQ(item_texts(line), (Texts{text, text}));
    for (const Item& item : find_items(line)) {
      EXPECT_EQ(item.role, role) << text;
      EXPECT_EQ(item.ordered, ordered) << text;
    }
  }
}

TEST(Items, PlaceholdersThatTakeTheNextArgumentAreOrdered) {
  expect_each_is_one_item(
      {"%s",  "%-10s", "%05.2f",    "%.*s",  "%'lu", "%lld", "%zu",      "%#x",  "%@",    "%+v",
       "%,d", "% d",   "%<PRIu64>", "%I64d", "%qs",  "{}",   "{:>8.2f}", "{!r}", "<x1/>", "<file>"},
      Role::word, true);
}

TEST(Items, NamedAndNumberedPlaceholdersAreNot) {
  expect_each_is_one_item(
      {"%1$s",    "%2$.*1$f", "%1$@",      "%(name)s",  "%(n)05d",   "%1",          "%L2",
       "%1%",     "%1!s!",    "%[2]d",     "%%",        "%<name>s",  "%#@files@",   "%PATH%",
       "%{name}", "{0}",      "{count:d}", "{{ dir }}", "{{{raw}}}", "{n, number}", "${HOME}",
       "#{name}", "$USER",    "$(CC)",     "$NAME$",    "&amp;",     "&#169;"},
      Role::word, false);
}

TEST(Items, AnAddressLeavesTheSentenceItsPunctuation) {
  expect_each_is_one_item(
      {"https://a.example/b?c=1&d=%20#e", "www.a.example", "ftp://a.example/b_(c)", "https://a.example/{id}",
       "https://a.example/wiki/北京", "first.last+x@mail.a.example"},
      Role::word, false);
  EXPECT_EQ(item_texts("请看https://a.example/b了解。"), Texts{"https://a.example/b"});
  EXPECT_EQ(item_texts("<https://a.example>, <a@b.example>"), (Texts{"https://a.example", "a@b.example"}));
}

TEST(Items, AddressesInBracketsTakeLinearTime) {
  constexpr std::size_t count = 20'000;
  std::string line;
  for (std::size_t index = 0; index < count; ++index) line += "(www.a.example)";
  EXPECT_EQ(item_texts(line), Texts(count, "www.a.example"));

  std::string query = "https://a.example/?";
  for (int index = 0; index < 30; ++index) query += "a[0]=1&";
  EXPECT_EQ(item_texts(query), Texts{query});
}

TEST(Items, AnEmojiStaysWhole) {
  expect_each_is_one_item({"🐕", "👩‍👩‍👧", "👍🏽", "❤️", "🇩🇪", "1️⃣", "#️⃣",
                           "🏳️‍🌈", "<br/>", "{\\an8}", "&nbsp;"},
                          Role::mark, false);
}

TEST(Items, ProseHasNone) {
  for (const char* line : {"50% done, 5 % a year, 100%ig", "a < b and c > d, <3",
                           "$5 and R&D; the dog &apos;s", "C:\\new } {", "at 10:30 @ home #1"}) {
    EXPECT_EQ(item_texts(line), Texts{});
  }
}

TEST(Items, TagsPairUpWellNested) {
  using enum Role;
  EXPECT_EQ(item_roles("<B>a <a href=\"x>y\">b</a></b>"), (std::vector{open, open, close, close}));
  EXPECT_EQ(item_roles("<b>use <file> now</b></i>"), (std::vector{open, word, close, mark}));
  EXPECT_EQ(item_roles("<b>a<i>b</b>c</i>"), (std::vector{open, mark, close, mark}));
  EXPECT_EQ(item_roles("<v Bob>Hi <00:01.000> <c.red>you</c>"), (std::vector{mark, mark, open, close}));
  EXPECT_EQ(item_roles("<p>a\tb</p>"), (std::vector{barrier, barrier, barrier}));
}

TEST(Items, TheChoicesOfAPluralMessageAreText) {
  EXPECT_EQ(item_texts("{n, plural, =0 {no file} other {# files in {dir}}} #"),
            (Texts{"{n, plural, =0 {", "} other {", "#", "{dir}", "}}"}));
}

TEST(Numbers, HaveTheSameDigitsInEveryLanguage) {
  const auto digits = [](std::string_view text) {
    Texts all;
    for (const Number& number : find_numbers(text)) all.push_back(number.digits);
    return all;
  };
  for (const char* text : {"1,234.50", "1.234,50", "1 234,50", "1'234.50", "1234,50", "١٢٣٤٫٥٠"})
    EXPECT_EQ(digits(text), Texts{"1234.50"}) << text;
  EXPECT_EQ(digits("mp3, 10-20, 0.125 in 2020 100."), (Texts{"3", "10", "20", "0.125", "2020", "100"}));
}

TEST(Capitals, AreToldFromAcronyms) {
  for (const char* text : {"NO", "GROßE TÜR!", "WHAT ARE YOU DOING, McDONALD?"})
    EXPECT_TRUE(in_capitals(text));
  for (const char* text : {"I", "3.50", "Open the PDF", "我喜欢NBA"}) EXPECT_FALSE(in_capitals(text));
  EXPECT_EQ(to_upper("iyi", "tr"), "İYİ");
  EXPECT_EQ(SentenceSplitter("en").split("DR. BERG PAID. IT RAINED.").size(), 2);
}

TEST(Capitals, TakeTheSpellingThatTheVocabularyKnows) {
  const std::vector<std::string_view> texts(9, "The dog's in London. It saw the USA in the end");
  const Vocabulary vocabulary = Vocabulary::learn(texts, {.size = 400}, 1);
  bool opens_sentence = true;
  EXPECT_EQ(to_ordinary_case("THE DOG'S IN LONDON. IT SAW THE USA, ŁÓDŹ", vocabulary, "en", opens_sentence),
            "The dog's in London. It saw the USA, ŁÓDŹ");
}

}  // namespace
}  // namespace tolk
