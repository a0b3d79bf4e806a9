#include <gtest/gtest.h>

#include "formats/documents/document.h"
#include "support/errors.h"
#include "support/files.h"
#include "translate/documents/document_files.h"
#include "translate/memory/recalled_lines.h"
#include "translate/stand_ins.h"

// Memories, review files and folders.
namespace tolk {
namespace {

class Localising : public testing::Test {
 protected:
  // Translates between two paths in the folder.
  void run(const std::string& input, const std::string& output) {
    asked.clear();
    const auto model = for_each_segment([&](const Segment& spans) {
      asked.push_back(joined_text(spans));
      return in_capitals(spans);
    });
    testing::internal::CaptureStderr();
    try {
      translate_files(folder / input, folder / output, options, model, 1000);
    } catch (...) {
      log = testing::internal::GetCapturedStderr();
      throw;
    }
    log = testing::internal::GetCapturedStderr();
  }

  std::string translation_of(const std::string& name, const std::string& bytes) {
    folder.write(name, bytes);
    std::filesystem::remove(folder / ("out-" + name));
    run(name, "out-" + name);
    return bytes_of("out-" + name);
  }

  std::string bytes_of(const std::string& name) const { return read_bytes(folder / name); }
  void remember(const std::string& name, const std::string& bytes) {
    options.memories.push_back(folder.write(name, bytes));
  }
  void edit(const std::string& name, const std::string& from, const std::string& to) const {
    folder.write(name, with_changes(bytes_of(name), {{from, to}}));
  }

  static std::string tmx(const std::string& english, const std::string& german) {
    return "<tmx><body><tu><tuv xml:lang='de-DE'><seg>" + german + "</seg></tuv><tuv xml:lang='en'><seg>" +
           english + "</seg></tuv></tu></body></tmx>";
  }

  static std::string xliff(const std::string& units) {
    return "<xliff version='1.2'><file source-language='en' target-language='de'>" + units +
           "</file></xliff>";
  }

  using Asked = std::vector<std::string>;
  const std::string header =
      "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=UTF-8\\nLanguage: de\\n\"\n\n";
  TemporaryFolder folder;
  FileOptions options = {.document = {.target_language = "de"}, .languages = {"en", "de"}};
  Asked asked;
  std::string log;
};

TEST_F(Localising, TakesATranslationFromElsewhereInTheDocument) {
  const std::string open = "msgctxt \"dialog\"\nmsgid \"Cancel\"\nmsgstr \"";
  const std::string done = "\nmsgctxt \"menu\"\nmsgid \"Cancel\"\nmsgstr \"Abbrechen\"\n";
  EXPECT_EQ(translation_of("a.po", header + open + "\"\n" + done),
            header + "# tolk: exact match in this file\n#, fuzzy\n" + open + "Abbrechen\"\n" + done);
  EXPECT_EQ(asked, Asked());
  EXPECT_TRUE(mentions(translation_of("a.po", header + open + "\"\n\n#, fuzzy" + done), {"CANCEL"}));
}

TEST_F(Localising, UsesNoMatchThatBreaksThePlaceholdersOfAPlainString) {
  const auto with_match = [&](const std::string& english, const std::string& german) {
    options.memories.clear();
    remember("memory.tsv", "en\tde\n" + english + "\t" + german + "\n");
    const bool used =
        translation_of("a.json", "{\"key\": \"" + english + "\"}\n").find(german) != std::string::npos;
    return std::string(used ? "used" : "refused") +
           (log.find("1 memory") != std::string::npos ? ", flagged" : "");
  };
  EXPECT_EQ(with_match("Hello, {{name}}!", "Hallo, {{name}}!"), "used");
  EXPECT_EQ(with_match("%s of %d", "%2$d von %1$s"), "used");
  EXPECT_EQ(with_match("See https://example.org/en", "Siehe https://example.org/de"), "used");
  EXPECT_EQ(with_match("{n, plural, other {# dogs}}", "{n, plural, one {ein Hund} other {# Hunde}}"), "used");
  EXPECT_EQ(with_match("{{count}} file", "Eine Datei"), "used, flagged");
  EXPECT_EQ(with_match("Hello, {{name}}!", "Hallo, {{Name}}!"), "refused, flagged");
  EXPECT_EQ(with_match("Bye, {name}!", "Ade, {name!"), "refused, flagged");
  EXPECT_EQ(with_match("Read the <1>terms</1>.", "Lies die <1>Regeln."), "refused, flagged");
}

TEST_F(Localising, MarksAMatchInXliffAndGivesItTheUnitsOwnCodes) {
  const std::string output = translation_of(
      "a.xlf", xliff("<trans-unit><source><g id='1'>Red</g> <g id='2'>dog</g></source><target><g "
                     "id='2'>Chien</g> <g id='1'>rouge</g></target></trans-unit>"
                     "<trans-unit><source><g id='7'>Red</g> <g "
                     "id='8'>dog</g></source></trans-unit><trans-unit><source>cat</source></trans-unit>"));
  EXPECT_TRUE(mentions(
      output, {"\"exact-match\"><g id='8'>Chien</g> <g id='7'>rouge</g></target>", "\"mt-suggestion\">CAT"}));
  EXPECT_NO_THROW(run("a.xlf", "out-a.xlf"));
}

TEST_F(Localising, FindsTheCodesOfTmxInAnyFormat) {
  remember("a.tmx",
           tmx("Save <bpt i='1' x='1'>&lt;b></bpt>all<ept i='1'>&lt;/b></ept> <ph x='2'>%s</ph>",
               "<ph x='2'>%s</ph> <bpt i='5' x='1'>&lt;b></bpt>alle<ept i='5'>&lt;/b></ept> sichern"));
  EXPECT_EQ(translation_of("a.md", "- Save **all** `x`\n"), "- `x` **alle** sichern\n");
  EXPECT_EQ(translation_of("a.html", "<p>Save <a href=y>all</a> <kbd>x</kbd>"),
            "<p><kbd>x</kbd> <a href=y>alle</a> sichern");
  EXPECT_EQ(translation_of("a.json", R"([" Save <b>all</b> %s\n"])"), R"([" %s <b>alle</b> sichern\n"])");
  EXPECT_EQ(translation_of("a.md", "Save all"), "SAVE ALL");
}

TEST_F(Localising, PrefersTheSameContextAndFlagsAChoice) {
  remember("memory.po", header +
                            "msgctxt \"verb\"\nmsgid \"Open\"\nmsgstr \"Öffnen\"\n\nmsgctxt \"state\"\nmsgid "
                            "\"Open\"\nmsgstr \"Offen\"\n");
  EXPECT_EQ(translation_of("a.json", R"({"state": "Open"})"), R"({"state": "Offen"})");
  EXPECT_EQ(log.find("warning"), std::string::npos) << log;
  EXPECT_EQ(translation_of("a.json", R"({"a": "Open"})"), R"({"a": "Öffnen"})");
  EXPECT_TRUE(mentions(log, {"line 1", "also translates this as 'Offen'", "1 memory"}));
}

TEST_F(Localising, KeepsPluralFormsApart) {
  options = {.document = {.target_language = "pl"}, .languages = {"en", "pl"}};
  const std::string polish =
      "msgid \"\"\nmsgstr \"Language: pl\\nPlural-Forms: nplurals=3; plural=(n==1 ? 0 : n<5 ? 1 : "
      "2);\\n\"\n\n"
      "msgid \"%d file\"\nmsgid_plural \"%d files\"\n";
  const std::string forms = "msgstr[0] \"%d plik\"\nmsgstr[1] \"%d pliki\"\nmsgstr[2] \"%d plików\"\n";
  remember("memory.po", polish + forms);
  EXPECT_TRUE(translation_of("a.po", polish + "msgstr[0] \"\"\n").ends_with(forms));
}

TEST_F(Localising, AsksTheModelWhenAMatchLacksAPlaceholderOrALink) {
  remember("memory.tsv", "en\tde\n%d dogs\tHunde\nA [dog](a)\tEin Hund\n");
  EXPECT_TRUE(mentions(translation_of("a.po", header + "#, c-format\nmsgid \"%d dogs\"\nmsgstr \"\"\n"),
                       {"memory", "'Hunde'"}));
  EXPECT_EQ(asked, Asked{"%d dogs"});
  EXPECT_EQ(translation_of("a.md", "A [dog](a)"), "A [DOG](a)");
  EXPECT_TRUE(mentions(log, {"'Ein Hund'", "not used"}));
}

TEST_F(Localising, FindsTheSentencesOfAParagraphAndWrapsThem) {
  remember("memory.tsv", "en\tde\nThe *dog* sleeps in the house.\tDer *Hund* schläft in dem Haus.\n");
  EXPECT_EQ(translation_of("a.md", "> The cat waits. The *dog* sleeps\n> in the house. A bear runs.\n"),
            "> THE CAT WAITS. Der *Hund* schläft\n> in dem Haus. A BEAR RUNS.\n");
  EXPECT_EQ(asked, (Asked{"The cat waits. ", "A bear runs."}));
}

TEST_F(Localising, RefusesAMemoryOfOtherLanguages) {
  options.languages.target = "fr";
  remember("a.tmx", tmx("a", "b"));
  EXPECT_ERROR(translation_of("a.md", "a"), "a.tmx", "--to");
}

TEST_F(Localising, AnswersLinesFromTheMemoryInTheirOrder) {
  remember("first.tsv", "en\tde\ncafé\tCafé\n");
  remember("second.tsv", "en\tde\ncafé\tKaffee\ndog\tHund\n");
  Memory memory;
  memory.add_files(options.memories, options.languages, "");
  const Asked lines = {" dog", "Dog", "cafe\u0301"};
  const std::vector<RecalledLine> answers =
      translate_with_memory(lines, memory, [&](std::span<const std::string> missing) {
        asked.assign(missing.begin(), missing.end());
        return std::vector<Translation>(missing.size(), {.candidates = {{.text = "model"}}});
      });
  EXPECT_EQ(asked, Asked{"Dog"});
  EXPECT_EQ(answers[0].translation.best().text + answers[1].translation.best().text +
                answers[2].translation.best().text,
            "HundmodelCafé");
  EXPECT_EQ(answers[0].memory, options.memories[1]);
  EXPECT_EQ(answers[1].memory, "");
}

TEST_F(Localising, FlagsALineWhoseMatchHasOtherPlaceholders) {
  remember("broken.tsv", "en\tde\nHello {name}\tHallo {Name}\n");
  Memory memory;
  memory.add_files(options.memories, options.languages, "");
  const Asked lines = {"dog", "Hello {name}"};
  const std::vector<RecalledLine> answers =
      translate_with_memory(lines, memory, [](std::span<const std::string> missing) {
        return std::vector<Translation>(missing.size(), {.candidates = {{.text = "model"}}});
      });
  EXPECT_TRUE(answers[0].translation.best().flags.empty());
  EXPECT_EQ(answers[1].translation.best().text, "model");
  EXPECT_EQ(flag_names(answers[1].translation.best().flags), std::vector<std::string_view>{"memory"});
}

TEST_F(Localising, TranslatesATreeAndCopiesTheRest) {
  for (const char* name :
       {"en/a.md", "en/sub/b.HTML", "en/c.txt", "en/robots.txt", "en/d.yaml", "en/.git/e.md", "en/skip/f.md"})
    folder.write(name, "dog\n");
  folder.write("en/app.pot", header + "msgid \"cat\"\nmsgstr \"\"\n");
  options.exclude = {"skip/"};
  run("en", "en/de");
  run("en", "en/de");
  for (const char* name : {"a.md", "sub/b.HTML", "c.txt"})
    EXPECT_EQ(bytes_of(std::string("en/de/") + name), "DOG\n");
  for (const char* name : {"robots.txt", "d.yaml"})
    EXPECT_EQ(bytes_of(std::string("en/de/") + name), "dog\n");
  for (const char* name : {".git", "skip", "de"})
    EXPECT_FALSE(std::filesystem::exists(folder / "en/de" / name));
  EXPECT_TRUE(mentions(bytes_of("en/de/app.po"), {"CAT"}));
  // The two pages share one request. Plain text is read by other rules.
  EXPECT_EQ(asked, (Asked{"dog", "cat", "dog"}));
  EXPECT_TRUE(mentions(log, {"1 .yaml file is copied", "yaml2po", "4 texts in 4 files; copied 2"}));
  run("en", "en/fr");
  EXPECT_FALSE(std::filesystem::exists(folder / "en/fr/de"));
  EXPECT_ERROR(run("en", "en/"), "same folder");
  EXPECT_ERROR(run("en", "en/a.md"), "name a folder");
}

TEST_F(Localising, LeavesWhatPeopleWroteInATreeAndGoesOn) {
  for (const char* name : {"en/a.md", "en/b.md", "en/gone.md", "en/logo.svg"}) folder.write(name, "dog");
  run("en", "de");
  for (const char* name : {"de/a.md", "de/logo.svg"}) folder.write(name, "Hund");
  for (const char* name : {"en/a.md", "en/b.md", "en/aa.json"}) folder.write(name, "cat");
  std::filesystem::remove(folder / "en/gone.md");
  EXPECT_ERROR(run("en", "de"), "2 of the 4 files");
  EXPECT_TRUE(mentions(log, {"a.md is not as tolk wrote it", "aa.json, line 1", "no source now", "gone.md"}));
  EXPECT_EQ(bytes_of("de/a.md") + bytes_of("de/logo.svg") + bytes_of("de/b.md") + bytes_of("de/gone.md"),
            "HundHundCATDOG");
  options.overwrite = true;
  options.exclude = {"*.json"};
  run("en", "de");
  EXPECT_EQ(bytes_of("de/a.md"), "CAT");
}

TEST_F(Localising, KeepsTheValuesOfAnExistingJsonFile) {
  folder.write("en.json", R"({"a": "dog", "b": "cat", "c": "bear"})");
  folder.write("de.json", R"({"c": "bear", "a": "Hund"})");
  run("en.json", "de.json");
  EXPECT_EQ(bytes_of("de.json"), R"({"a": "Hund", "b": "CAT", "c": "BEAR"})");
  EXPECT_TRUE(mentions(log, {"1 value was kept", "--review"}));

  options.review = folder / "review.po";
  run("en.json", "de.json");
  folder.write("en.json", R"({"a": "dog", "b": "child"})");
  run("en.json", "de.json");
  EXPECT_EQ(bytes_of("de.json"), R"({"a": "Hund", "b": "CHILD"})");

  folder.write("de.json", R"({"a_few": "Hunde"})");
  EXPECT_ERROR(run("en.json", "de.json"), "would be lost", "a_few");
}

TEST_F(Localising, LeavesJsonThatWasCorrectedOutsideItsReviewFile) {
  options.review = folder / "de.po";
  folder.write("en/a.json", R"({"a": "dog", "b": "cat"})");
  folder.write("de/a.json", R"({"a": "Hund"})");
  run("en", "de");
  run("en", "de");
  edit("de/a.json", "CAT", "Katze");
  EXPECT_ERROR(run("en", "de"), "1 of the 1 files");
  EXPECT_TRUE(mentions(log, {"a.json is not as tolk wrote it", "corrections into"}));
  EXPECT_EQ(bytes_of("de/a.json"), R"({"a": "Hund", "b": "Katze"})");
}

TEST_F(Localising, UpdatesATreeThroughItsReviewFile) {
  options.review = folder / "de.po";
  folder.write("en/a page.md", "# dog\n\nA [cat](a) and\n*[x]* too\n\nbear\n\nchild\n");
  run("en", "de");
  EXPECT_TRUE(mentions(bytes_of("de.po"),
                       {"Language: de", "# tolk: score -0.25\n#: ",
                        "en/a%20page.md:3\n#, fuzzy\n"
                        "msgid \"A [cat](a) and *[x]* too\"\nmsgstr \"A [CAT](a) AND *[X]* TOO\""}));
  edit("de.po", "#, fuzzy\nmsgid \"dog\"\nmsgstr \"DOG\"", "msgid \"dog\"\nmsgstr \"Hund\"");
  edit("de.po", "#, fuzzy\nmsgid \"bear\"\nmsgstr \"BEAR\"", "msgid \"bear\"\nmsgstr \"Bär\"");
  edit("de.po", "A [CAT](a) AND *[X]* TOO", "Auch *[x]* und eine [Katze](a)");
  edit("en/a page.md", "bear\n\nchild", "wolf");
  run("en", "de");
  EXPECT_EQ(bytes_of("de/a page.md"), "# Hund\n\nAuch *[x]* und\neine [Katze](a)\n\nWOLF\n");
  EXPECT_EQ(asked, Asked{"wolf"});
  const std::string review = bytes_of("de.po");
  EXPECT_TRUE(mentions(review, {"Bär", "Katze"}));
  EXPECT_EQ(review.find("child"), std::string::npos);
  run("en", "de");
  EXPECT_EQ(bytes_of("de.po"), review);

  options.document.redo = true;
  run("en", "de");
  EXPECT_EQ(bytes_of("de/a page.md"), "# Hund\n\nA [CAT](a) AND\n*[X]* TOO\n\nWOLF\n");
  options.document.target_language = "fr";
  EXPECT_ERROR(run("en", "fr"), "de.po holds translations into de");
}

}  // namespace
}  // namespace tolk
