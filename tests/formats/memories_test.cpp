#include "formats/memories/memories.h"

#include <gtest/gtest.h>
#include <unicode/plurrule.h>
#include <unicode/unistr.h>

#include <map>
#include <memory>
#include <set>

#include "formats/limits.h"
#include "formats/po/plural_forms.h"
#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

TextPairs pairs_in(const std::string& name, const std::string& bytes, const ReadOptions& options = {}) {
  const TemporaryFolder folder;
  return read_pair_file(folder.write(name, bytes), options);
}

std::string fixture(const std::string& name) {
  return read_bytes(source_path("tests/samples/documents/" + name));
}

std::string saved_as(const std::string& text, const char* encoding) {
  const icu::UnicodeString units = icu::UnicodeString::fromUTF8(text);
  std::string bytes(4 * text.size(), '\0');
  bytes.resize(units.extract(0, units.length(), bytes.data(), bytes.size(), encoding));
  return bytes;
}

std::string times(const std::string& text, std::size_t count) {
  std::string result;
  for (std::size_t index = 0; index < count; ++index) result += text;
  return result;
}

std::string tmx_with(const std::string& english, const std::string& prolog = "") {
  return prolog + "<tmx><body>\n<tu><tuv xml:lang='en'><seg>" + english +
         "</seg></tuv><tuv xml:lang='de'><seg>Hund</seg></tuv></tu></body></tmx>";
}

const ReadOptions into_german = {.languages = {"en", "de"}};
const TextPairs memory_pairs = {{"The dog sleeps.", "Der Hund schläft."},
                                {"The cat waits in the café.", "Die Katze wartet im Café."}};

TEST(Tmx, GivesTheTextOfTwoLanguagesWithoutCodes) {
  EXPECT_EQ(pairs_in("a.tmx", fixture("memory.tmx"), into_german), memory_pairs);
  EXPECT_EQ(pairs_in("a.tmx", fixture("memory.tmx"), {.languages = {"fra", "en_US"}}),
            (TextPairs{{"Le chat attend au café.", "The cat waits in the coffee shop."}}));
  EXPECT_EQ(pairs_in("a.tmx", fixture("memory.tmx"), {.languages = {"en", "en-GB"}}),
            (TextPairs{{"The cat waits in the coffee shop.", "The cat waits in the café."}}));
}

TEST(Tmx, ListsItsLanguagesIfTheyAreInDoubt) {
  EXPECT_ERROR(pairs_in("a.tmx", fixture("memory.tmx"), {.languages = {"en", "fi"}}), "a.tmx", "fi",
               "de-at, en-gb, en-us, fr");
  EXPECT_ERROR(pairs_in("a.tmx", fixture("memory.tmx"), {.languages = {"en", "de-CH"}}), "de-ch", "de-at");
  EXPECT_ERROR(pairs_in("a.tmx", fixture("memory.tmx")), "more than two", "--languages");
}

TEST(Tmx, TakesTheDirectionFromItsHeader) {
  std::string memory = tmx_with("dog");
  EXPECT_EQ(pairs_in("a.tmx", memory), (TextPairs{{"dog", "Hund"}}));
  memory.insert(memory.find("<body>"), "<header srclang='DE-de'/>");
  EXPECT_EQ(pairs_in("a.tmx", memory), (TextPairs{{"Hund", "dog"}}));
}

TEST(Xml, IsReadInTheEncodingOfItsBomOrDeclaration) {
  const std::string memory = fixture("memory.tmx");
  const auto declaring = [&](const char* name) {
    return std::string(memory).replace(memory.find("UTF-8"), 5, name);
  };
  for (const std::string& bytes :
       {"\uFEFF" + memory, saved_as("\uFEFF" + memory, "UTF-16LE"),
        saved_as("\uFEFF" + declaring("UTF-16"), "UTF-16BE"), declaring("utf-16"),
        saved_as(declaring("windows-1252"), "windows-1252"), saved_as(declaring("GB18030"), "GB18030")}) {
    EXPECT_EQ(pairs_in("a.tmx", bytes, into_german), memory_pairs);
  }
  EXPECT_ERROR(pairs_in("a.tmx", saved_as(memory, "latin1"), into_german), "line 9", "--encoding");
  EXPECT_EQ(pairs_in("a.tmx", saved_as(memory, "latin1"), {.languages = {"en", "de"}, .encoding = "latin1"}),
            memory_pairs);
  EXPECT_ERROR(pairs_in("a.tmx", saved_as(memory, "UTF-16LE")), "--encoding utf-16le");
}

TEST(Xml, HandsOverEachUnitBeforeItReadsTheRest) {
  const TemporaryFolder folder;
  const std::string unit =
      "<tu><tuv xml:lang='en'><seg>é</seg></tuv><tuv xml:lang='de'><seg>ä</seg></tuv></tu>";
  std::size_t count = 0;
  const PairSink sink = [&](const TextPair& pair) { count += pair == TextPair{"é", "ä"} ? 1 : 0; };
  EXPECT_ERROR(read_tmx(folder.write("a.tmx", "<tmx><body>" + times(unit, 5000)), {}, sink), "cut short");
  EXPECT_EQ(count, 5000);
}

TEST(Xml, NamesWhatIsWrongWithIt) {
  EXPECT_ERROR(pairs_in("a.tmx", tmx_with("cats & dogs")), "a.tmx, line 2", "bare &");
  EXPECT_ERROR(pairs_in("a.tmx", tmx_with("<hi>dog")), "line 2", "mismatched tag");
  EXPECT_ERROR(pairs_in("a.xlf", tmx_with("dog")), "<tmx>", "<xliff>");
  EXPECT_ERROR(pairs_in("a.tmx", ""), "cut short");
}

TEST(Xml, LosesOnlyTheUnitsThatHoldForbiddenCharacters) {
  const auto unit = [](const std::string& english) {
    return "<tu><tuv xml:lang='en'><seg>" + english +
           "</seg></tuv><tuv xml:lang='de'><seg>Hund</seg></tuv></tu>\n";
  };
  for (const std::string bad :
       {"&#xB;", "&#11;", "&#x0;", "\x1f", "&#xD83D;&#xDC15;", "&#xFFFE;", "\uFFFF"}) {
    testing::internal::CaptureStderr();
    EXPECT_EQ(pairs_in("a.tmx", "<tmx><body>\n" + unit("a&#9;&amp;#xB;") + unit("b" + bad) +
                                    unit("&#x1F415;") + "</body></tmx>"),
              (TextPairs{{"a\t&#xB;", "Hund"}, {"🐕", "Hund"}}));
    EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), {"a.tmx, line 3", "forbids", "1 such"}));
  }
  // References across the borders of blocks.
  EXPECT_EQ(pairs_in("a.tmx", "<tmx><body>" + unit(times("&#x1F;x", 70'000)) + unit("dog") + "</body></tmx>"),
            (TextPairs{{"dog", "Hund"}}));
  EXPECT_ERROR(pairs_in("a.tmx", tmx_with(std::string(1, '\0'))), "line 2", "not well-formed");
}

TEST(Xml, LoadsNothingExternal) {
  const TemporaryFolder folder;
  const std::string text = folder.write("text", "dog");
  const std::string dtd = folder.write("a.dtd", "<!ENTITY e 'dog'>");
  EXPECT_ERROR(pairs_in("a.tmx", tmx_with("&e;", "<!DOCTYPE tmx [<!ENTITY e SYSTEM '" + text + "'>]>")),
               "line 2", "external");
  EXPECT_ERROR(pairs_in("a.tmx", tmx_with("&e;", "<!DOCTYPE tmx SYSTEM '" + dtd + "'>")), "'e'",
               "never loaded");
  EXPECT_ERROR(pairs_in("a.tmx", tmx_with("&e;", "<!DOCTYPE tmx [<!ENTITY % p SYSTEM '" + dtd + "'> %p;]>")),
               "'e'", "never loaded");
}

TEST(Xml, HasLimitsOnEntities) {
  std::string growing = "<!ENTITY e0 '" + times("dog ", 1000) + "'>";
  for (int level = 1; level < 10; ++level) {
    growing += "<!ENTITY e" + std::to_string(level) + " '" +
               times("&e" + std::to_string(level - 1) + ";", 10) + "'>";
  }
  const auto with = [](const std::string& text, const std::string& declarations) {
    return pairs_in("a.tmx", tmx_with(text, "<!DOCTYPE tmx [" + declarations + "]>"));
  };
  EXPECT_EQ(with("&e1;", growing).at(0).source, times("dog ", 10'000));
  EXPECT_ERROR(with("&e9;", growing), "entities", "limit");
  EXPECT_ERROR(with("<hi type='&e9;'/>", growing), "entities", "limit");
  EXPECT_ERROR(with("&e;", "<!ENTITY e '&e;'>"), "recursive");
  EXPECT_ERROR(with("&e;", "<!ENTITY e '<hi/>'>"), "'e' holds markup");
  EXPECT_ERROR(with("dog", times("<!ATTLIST hi type CDATA 'a'>", max_xml_declarations + 1)), "1000", "limit");
}

TEST(Xml, HasLimitsOnOneUnit) {
  const auto nested = [](std::size_t depth) {
    return tmx_with(times("<hi>", depth) + "dog" + times("</hi>", depth));
  };
  EXPECT_EQ(pairs_in("a.tmx", nested(max_xml_depth - 5)), (TextPairs{{"dog", "Hund"}}));
  EXPECT_ERROR(pairs_in("a.tmx", nested(max_xml_depth - 4)), "line 2", "256 deep");
  EXPECT_ERROR(pairs_in("a.tmx", tmx_with(times("<ph/>", max_xml_nodes))), "100000 elements");
  EXPECT_ERROR(pairs_in("a.tmx", tmx_with(std::string(max_record_bytes, 'a'))), "line 2", "16 MiB");
}

TEST(Xliff, GivesEachTranslatedSegmentOnce) {
  const TextPairs first = {{"The dog sleeps.", "Der Hund schläft."}, {"A bear waits.", "Ein Bär wartet."}};
  EXPECT_EQ(pairs_in("a.xlf", fixture("version-1.xlf")), first);
  EXPECT_EQ(pairs_in("a.sdlxliff", fixture("version-1.xlf"), {.drafts = true}).size(), 3);
  EXPECT_EQ(pairs_in("a.xliff", fixture("version-2.xlf"), {.languages = {"de", "en"}}),
            (TextPairs{{"Der Hund schläft.", "The dog sleeps."}}));
}

TEST(Xliff, OfMemoqAndPhraseGivesOnlyConfirmedUnits) {
  const auto count = [](const std::string& status, bool drafts) {
    return pairs_in("a.mqxliff",
                    "<xliff version='1.2'><file><body><trans-unit " + status +
                        "><source>dog</source><target>Hu</target></trans-unit></body></file></xliff>",
                    {.drafts = drafts})
        .size();
  };
  for (const char* status :
       {"mq:status='PartiallyEdited'", "mq:status='NotStarted'", "mq:status='PreTranslated'",
        "mq:status='MachineTranslated'", "mq:status='Rejected'", "m:confirmed='0'"}) {
    EXPECT_EQ(count(status, false), 0) << status;
    EXPECT_EQ(count(status, true), 1) << status;
  }
  for (const char* status : {"", "mq:status='ManuallyConfirmed'", "mq:status='Reviewer1Confirmed'",
                             "mq:status='Proofread'", "m:confirmed='1'"})
    EXPECT_EQ(count(status, false), 1) << status;
}

TEST(Xliff, IsReadByTheLanguagesOfEachFile) {
  const auto file = [](const std::string& language, const std::string& dog) {
    return "<x:file source-language='en-US' target-language='" + language +
           "'><x:trans-unit><x:source>dog</x:source><x:target>" + dog + "</x:target></x:trans-unit></x:file>";
  };
  const std::string both = "<x:xliff xmlns:x='urn:oasis:names:tc:xliff:document:1.2'>" + file("fr", "chien") +
                           file("de", "Hund") + "</x:xliff>";
  EXPECT_EQ(pairs_in("a.xlf", both, into_german), (TextPairs{{"dog", "Hund"}}));
  EXPECT_ERROR(pairs_in("a.xlf", both), "into de", "into fr", "--languages");
  EXPECT_ERROR(pairs_in("a.xlf", both, {.languages = {"en", "fi"}}), "into de", "into fr", "en and fi");
}

const std::string polish_catalogue = R"(msgid ""
msgstr "Language: pl_PL\nContent-Type: text/plain; charset=ISO-8859-2\n"
"Plural-Forms: nplurals=3; plural=n==1 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2;\n"

#, fuzzy
#~ msgid "bear"
#~ msgstr "miś"
msgctxt "animal"
msgid "\"tur"
  "tle\""
msgstr "żółw"
#, fuzzy
msgid "cat"
msgstr "kot"

msgid "child"
msgstr ""

msgid "dog"
msgid_plural "dogs"
msgstr[0] "pies"
msgstr[1] "psy"
msgstr[2] "psów")";

TEST(Po, GivesFinishedTranslationsInItsOwnCharset) {
  const std::string bytes = saved_as(polish_catalogue, "ISO-8859-2");
  const TextPairs pairs = {{"\"turtle\"", "żółw"}, {"dog", "pies"}, {"dogs", "psy"}, {"dogs", "psów"}};
  EXPECT_EQ(pairs_in("a.po", bytes), pairs);
  EXPECT_EQ(pairs_in("a.po", saved_as("\uFEFF" + polish_catalogue, "UTF-16LE")), pairs);
  EXPECT_EQ(pairs_in("a.po", bytes, {.drafts = true}).at(1), (TextPair{"cat", "kot"}));
  EXPECT_EQ(pairs_in("a.po", bytes, {.languages = {"pl", "en"}}).at(1), (TextPair{"pies", "dog"}));
  EXPECT_ERROR(pairs_in("a.po", bytes, into_german), "into pl-pl", "en and de");
}

TEST(Po, NamesTheLineOfAFault) {
  const std::string good = "msgid \"dog\"\nmsgstr \"Hund\"\n\n";
  EXPECT_ERROR(pairs_in("a.po", good + "# A cat.\nmsgid \"cat\"\nmsgstr \"Kat\\ze\"\n"), "a.po, line 6",
               "not valid PO");
  EXPECT_ERROR(pairs_in("a.po", good + "msgid \"cat\"\n"), "line 4", "msgstr");
  EXPECT_ERROR(pairs_in("a.po", good + "msgid \"cat\" msgstr \"Katze\"\n"), "line 4", "start a line");
  EXPECT_ERROR(pairs_in("a.po", good + "msgid \"bear\"\nmsgstr \"B\\344r\"\n"), "line 4", "msgconv");
  EXPECT_ERROR(pairs_in("a.po", "msgid \"\"\nmsgid_plural \"dogs\"\nmsgstr[0] \"\"\nmsgstr[1] \"\"\n"),
               "line 1", "marks the header");
  EXPECT_ERROR(pairs_in("a.po", good + "msgid \"cat\"\nmsgstr \"Kat" + '\0' + "ze\"\n"), "line 5", "NUL");
  EXPECT_ERROR(pairs_in("a.po", good + "msgid \"cat\"\nmsgstr \"Katze\"\\"), "line 5", "backslash");
  EXPECT_ERROR(pairs_in("a.po", good + times("# " + std::string(1 << 20, 'a') + "\n", max_record_mib)),
               "line 4", "16 MiB");
}

// ICU has the rules of the CLDR. For a few languages, such as Latvian, those differ from gettext's.
TEST(PluralRules, GroupNumbersAsTheCldrDoes) {
  for (const char* language : {"ar",    "be",  "bs", "cs", "cy", "de", "en", "fa", "fr",   "ga", "gd",
                               "hr",    "hsb", "hy", "id", "is", "ja", "ko", "lt", "mk",   "pl", "pt_BR",
                               "pt_PT", "ru",  "sk", "sl", "sr", "th", "uk", "vi", "zh_TW"}) {
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::PluralRules> truth(icu::PluralRules::forLocale(language, status));
    const std::string rule = usual_plural_rule(language);
    std::map<icu::UnicodeString, std::optional<std::size_t>> forms;
    std::set<std::optional<std::size_t>> used;
    for (int number = 0; number < 130; ++number) {
      const std::optional<std::size_t> form = plural_form(rule, number);
      ASSERT_EQ(forms.emplace(truth->select(number), form).first->second, form) << language << " " << number;
      used.insert(form);
    }
    EXPECT_EQ(used.size(), forms.size()) << language;
    EXPECT_EQ(read_plural_forms(rule).value().count, forms.size()) << language;
  }
}

TEST(PluralRules, TellWhichFormIsTheSingular) {
  EXPECT_EQ(read_plural_forms(usual_plural_rule("ar")).value().singular, 1);
  EXPECT_EQ(read_plural_forms(usual_plural_rule("ja")).value().singular, std::nullopt);
  EXPECT_TRUE(read_plural_forms(usual_plural_rule("ru")).value().singular_serves_larger_numbers);
  EXPECT_FALSE(read_plural_forms("nplurals=INTEGER; plural=EXPRESSION;"));
  EXPECT_EQ(plural_form("plural=!(n - 2 * 3 + 1 > 9 / 2)", 9), 1);
  EXPECT_EQ(plural_form("plural=(n", 1), std::nullopt);
}

TEST(PublicMemories, AreRead) {
  SKIP_WITHOUT_DATA("formats");
  const auto read = [](const char* name, const Languages& languages = {}) {
    return read_pair_file(outside_data("formats") / name, {.languages = languages});
  };
  EXPECT_EQ(read("ImportTest1C.tmx", {"en", "ja"}).at(2),
            (TextPair{"Third entry in US English", "Third entry in Japanese"}));
  EXPECT_EQ(read("ImportTest1L.tmx", {"en", "fr"}),
            (TextPairs{{"Text of the segment.", "Texte du segment."}}));
  const TextPairs coded = read("ImportTest2A.tmx");
  ASSERT_EQ(coded.size(), 7);
  EXPECT_EQ(coded[0], (TextPair{"The big black cat sleeps.", "Le gros chat noir dors."}));
  EXPECT_EQ(coded[6].source, "Some text with a part highlighted.");
  EXPECT_EQ(read("segmented.xlf").size(), 3);
  EXPECT_EQ(read("RB-12-Test02.xlf").size(), 7);
  EXPECT_EQ(read("test02.xlf").size(), 2);
  EXPECT_EQ(read("AllCasesTest.po").size(), 6);
  EXPECT_EQ(read("plurals-2.po"), (TextPairs{{"day", "день"}, {"days", "дня"}, {"days", "дней"}}));
}

}  // namespace
}  // namespace tolk
