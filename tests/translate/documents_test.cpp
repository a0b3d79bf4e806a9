#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <regex>
#include <sstream>

#include "base/random.h"
#include "formats/limits.h"
#include "support/errors.h"
#include "support/files.h"
#include "translate/documents/source_document.h"
#include "translate/rewriting_model.h"

// Documents through the Translator, with models whose answers the tests choose.
namespace tolk {
namespace {

using LineFunction = Rewrite;

std::string unchanged(const std::string& line) { return line; }

std::string shouted(const std::string& line) {
  std::string text = line;
  for (char& byte : text) byte = static_cast<char>(std::toupper(static_cast<unsigned char>(byte)));
  return text;
}

// It has a piece for each character of these tests, and for each of their usual words.
const Vocabulary& document_pieces() {
  static const Vocabulary vocabulary = [] {
    const std::string words =
        "The dog cat child bear sleeps waits runs here in the and red café rouge chien Der Hund große X";
    std::string text = words + " " + shouted(words) + " äöüß狗在这里睡觉。";
    for (char sign = '!'; sign <= '~'; ++sign) text += {' ', sign};
    return Vocabulary::learn(std::vector<std::string_view>(5, text), {.size = 600}, 1);
  }();
  return vocabulary;
}

std::string logged;

std::string with_notes(const std::string& name, const std::string& bytes, const LineFunction& model = shouted,
                       const DocumentOptions& options = {.target_language = "de"},
                       SplitSentences split = SplitSentences::always) {
  static const TemporaryFolder folder;
  const Vocabulary& pieces = document_pieces();
  const auto scripted = scripted_model(pieces.size(), rewriting(pieces, model));
  Translator translator(*scripted, {pieces, pieces},
                        {.decoding = {.beam = 1}, .split_sentences = split, .protect = true});
  std::string output;
  const SourceDocument document(folder.write(name, bytes), options);
  testing::internal::CaptureStderr();
  document.translate(
      [&](std::span<const SourceSegment> sources) { return translator.translate_segments(sources); }, 50,
      [&](std::string_view part) { output += part; });
  logged = testing::internal::GetCapturedStderr();
  return output;
}

std::string translated(const std::string& name, const std::string& bytes, const LineFunction& model = shouted,
                       const DocumentOptions& options = {.target_language = "de"},
                       SplitSentences split = SplitSentences::always) {
  static const std::regex note(
      R"(# tolk: [^\n]*\n|\s*<note from="tolk">[^<]*</note>|<notes><note category="tolk">[^<]*</note></notes>\s*)");
  return std::regex_replace(with_notes(name, bytes, model, options, split), note, "");
}

std::string edited(std::string text, const std::vector<std::pair<std::string, std::string>>& changes) {
  for (const auto& [from, to] : changes) text.replace(text.find(from), from.size(), to);
  return text;
}

std::string with_crlf(const std::string& text) {
  std::string result;
  for (const char byte : text) result += byte == '\n' ? "\r\n" : std::string(1, byte);
  return result;
}

// The sample must differ by just these changes, with either line end.
void expect_changes(const std::string& name,
                    const std::vector<std::pair<std::string, std::string>>& changes) {
  const std::string input = read_bytes(source_path("tests/samples/documents/" + name));
  EXPECT_EQ(translated(name, input), edited(input, changes));
  EXPECT_EQ(translated(name, with_crlf(input)), with_crlf(edited(input, changes)));
}

const std::string for_review = R"(<target state="needs-review-translation" state-qualifier="mt-suggestion">)";

std::string xliff_with(const std::string& unit) {
  return R"(<xliff version="1.2"><file target-language="de"><trans-unit>)" + unit +
         "</trans-unit></file></xliff>";
}

std::string target_for(const std::string& source, const LineFunction& model) {
  const std::string output = translated("a.xlf", xliff_with("<source>" + source + "</source>"), model);
  const std::size_t begin = output.find(for_review) + for_review.size();
  return output.substr(begin, output.find("</target>") - begin);
}

const std::string srt_timing = "1\n00:00:01,000 --> 00:00:02,000\n";

std::string cue_for(const std::string& text, const LineFunction& model) {
  return translated("a.srt", srt_timing + text, model).substr(srt_timing.size());
}

LineFunction answering(const std::string& line, const std::string& translation) {
  return [=](const std::string& given) { return given == line ? translation : shouted(given); };
}

const std::string po_header =
    "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=UTF-8\\nLanguage: de\\n\"\n\n";

TEST(PoDocument, FillsATemplate) {
  expect_changes(
      "template.pot",
      {{"Language: \\n", "Language: de\\n"},
       {"CHARSET", "UTF-8"},
       {"nplurals=INTEGER; plural=EXPRESSION", "nplurals=2; plural=(n != 1)"},
       {"zoo.c:10\n", "zoo.c:10\n#, fuzzy\n"},
       {"waits.\"\nmsgstr \"", "waits.\"\nmsgstr \"THE DOG SLEEPS. THE CAT WAITS."},
       {"#, c-format, max", "#, fuzzy, c-format, max"},
       {"\\n\"\nmsgstr \"",
        "\\n\"\nmsgstr \"\"\n\"\\n\"\n\"THE %s RUNS HERE.\\n\"\n\"\\t%d: \\\"THE CHILD WAITS.\\\"\\n"},
       {"#, c-format\n", "#, fuzzy, c-format\n"},
       {"[0] \"", "[0] \"A BEAR SLEEPS."},
       {"[1] \"", "[1] \"%d BEARS SLEEP."},
       {"#, python", "#, fuzzy, python"},
       {"</b>.\"\nmsgstr \"", "</b>.\"\nmsgstr \"THE DOG WAITS IN THE <b>{place}</b>."}});
}

TEST(PoDocument, KeepsWhatIsTranslatedOrObsolete) {
  const std::string kept =
      po_header + "#,fuzzy\nmsgid   \"dog\"\nmsgstr \"Hu\"\n \"nd\"\n\n\n#~ msgid \"cat\"\n#~ msgstr \"\"\n";
  EXPECT_EQ(translated("a.po", kept + "#| msgid \"beer\"\nmsgid \"bear\"\nmsgstr \"\""),
            kept + "#, fuzzy\n#| msgid \"beer\"\nmsgid \"bear\"\nmsgstr \"BEAR\"");
}

TEST(PoDocument, GivesEachLanguageItsPluralForms) {
  const std::string message = "#, c-format\nmsgid \"One dog\"\nmsgid_plural \"%d dogs\"\n";
  const auto forms = [&](const std::string& language,
                         const std::string& given = "msgstr[0] \"\"\nmsgstr[1] \"\"\n") {
    const std::string output = translated("a.pot", message + given, shouted, {.target_language = language});
    EXPECT_TRUE(mentions(output, {"Plural-Forms: nplurals=", "charset=UTF-8", "fuzzy"}));
    return output.substr(output.find("msgstr[0]"));
  };
  EXPECT_EQ(forms("ja"), "msgstr[0] \"%d DOGS\"\n");
  EXPECT_EQ(forms("pl"), "msgstr[0] \"ONE DOG\"\nmsgstr[1] \"%d DOGS\"\nmsgstr[2] \"%d DOGS\"\n");
  EXPECT_EQ(forms("ru"), "msgstr[0] \"%d DOGS\"\nmsgstr[1] \"%d DOGS\"\nmsgstr[2] \"%d DOGS\"\n");
  EXPECT_TRUE(forms("ar").starts_with("msgstr[0] \"%d DOGS\"\nmsgstr[1] \"ONE DOG\"\n"));
  EXPECT_EQ(forms("de", "msgstr[0] \"Ein Hund\""), "msgstr[0] \"Ein Hund\"\nmsgstr[1] \"%d DOGS\"\n");
}

TEST(PoDocument, KeepsACommentAfterTheLastString) {
  const std::string message = "msgid \"dog\"\nmsgid_plural \"dogs\"\nmsgstr[0] \"\\\"#1\" # ask\n";
  const std::string output = translated("a.po", "msgid \"\"\nmsgstr \"\" #~\n\"\" # header\n" + message);
  EXPECT_TRUE(mentions(output, {"8\\n\"\n# header\n", "[0] \"\\\"#1\" \nmsgstr[1] \"DOGS\"\n# ask\n"}));
  EXPECT_TRUE(mentions(translated("a.po", edited(message, {{" # ask", "\\\n# ask"}})),
                       {"#1\"\\\n\nmsgstr[1] \"DOGS\"\n# ask\n"}));
}

TEST(PoDocument, ComesBackInUtf8) {
  const std::string message = "msgid \"caf\xE9\"\nmsgstr \"Caf\xE9\"\n";
  EXPECT_TRUE(mentions(translated("a.po", edited(po_header, {{"UTF-8", "ISO-8859-1"}}) + message),
                       {"charset=UTF-8", "Café"}));
  EXPECT_EQ(translated("a.po", "\uFEFF" + po_header), po_header);
  const std::string run_on =
      edited(po_header, {{"Language: de\\n", ""}, {"Content-Type", "Language: fr Content-Type"}});
  EXPECT_TRUE(mentions(translated("a.po", edited(run_on, {{"UTF-8", "ISO-8859-1"}}) + message),
                       {"fr Content-Type: text/plain; charset=UTF-8", "Café"}));
  const std::string misplaced = "msgid \"\"\nmsgstr \"Content-Type: x\\nPlural-Forms: charset=CHARSET\\n\"\n";
  EXPECT_TRUE(mentions(translated("a.po", misplaced), {"Content-Type: text/plain; charset=UTF-8"}));
}

TEST(PoDocument, NeverGetsATranslationThatMsgfmtWouldRefuse) {
  const std::string message = po_header + "#, c-format\nmsgid \"Dog %s has %d legs\"\nmsgstr \"\"\n";
  for (const char* answer : {"25 BEINE HAT X1", "9 %n", "X1 X1 25 %"}) {
    const std::string output = translated("a.po", message, answering("Dog X1 has 25 legs", answer));
    EXPECT_TRUE(std::regex_search(output, std::regex("msgstr \"[^%]*%s[^%]*%d[^%]*\"\n$"))) << output;
  }
  EXPECT_TRUE(
      translated("a.po", "#, lisp-format\nmsgid \"dog ~a runs\"\nmsgstr \"\"").ends_with("\"DOG ~a RUNS\""));
}

TEST(PoDocument, TellsTheReviewerOfScoresAndFlags) {
  const std::string output = with_notes(
      "a.po", po_header + "msgid \"dog\"\nmsgstr \"\"\n\n#, max-length:2\nmsgid \"cat\"\nmsgstr \"\"\n");
  EXPECT_TRUE(std::regex_search(
      output, std::regex("\n\n# tolk: score -0\\.\\d\\d\n#, fuzzy\nmsgid \"dog\"[^#]*"
                         "# tolk: score -0\\.\\d\\d; too_wide: [^\n]* 3 characters[^\n]*\n#, fuzzy, max")))
      << output;
  EXPECT_TRUE(logged.ends_with("translated 2 texts, 1 flagged (1 too_wide)\n")) << logged;
  EXPECT_EQ(with_notes("a.po", output, shouted, {.target_language = "de", .redo = true}), output);
}

TEST(PoDocument, CountsWhatItSkipsAndRedoesStaleMessagesOnRequest) {
  const std::string kept = po_header +
                           "msgid \"translator-credits\"\nmsgstr \"\"\n\nmsgctxt \"NAME OF "
                           "TRANSLATORS\"\nmsgid \"Your names\"\nmsgstr \"\"\n\n"
                           "msgid \"dog\"\nmsgstr \"Hund\"\n\n#, fuzzy\nmsgid \"cat\"\nmsgstr ";
  const std::string input = kept + "\"\"\n\"Bär\"\n";
  EXPECT_EQ(translated("a.po", input), input);
  EXPECT_TRUE(
      mentions(logged, {"--redo", "skipped 1 translated already, 1 stale, 2 for the translators' names"}));
  EXPECT_EQ(translated("a.po", input, shouted, {.redo = true}), kept + "\"CAT\"\n");
}

TEST(PoDocument, TakesTheLanguageThatWasAskedForUnlessItHoldsAnother) {
  const std::string header =
      "msgid \"\"\nmsgstr \"Language: en\\nPlural-Forms: nplurals=2; plural=(n != 1);\\n\"\n\n";
  const DocumentOptions russian = {.target_language = "ru-RU", .sets_language = true};
  EXPECT_TRUE(mentions(translated("a.po", header, shouted, russian), {"Language: ru_RU", "nplurals=3"}));
  EXPECT_ERROR(translated("a.po", header + "msgid \"a\"\nmsgstr \"b\"\n", shouted, russian),
               "translations into en", "template");
  EXPECT_TRUE(mentions(translated("a.po", header), {"Language: en"}));
  EXPECT_TRUE(mentions(logged, {"asks for translations into en", "--to"}));
}

TEST(Documents, EndTheirTextsAsTheirSourcesDo) {
  const LineFunction with_stop = [](const std::string& line) {
    return shouted(line.substr(0, line.find_first_of(":.?"))) + ".";
  };
  for (const std::string ending : {"", ":", "...", "?", "."})
    EXPECT_EQ(target_for("The dog" + ending, with_stop), "THE DOG" + ending);
  EXPECT_EQ(target_for("The dog.", answering("The dog.", "狗。")), "狗。");
}

TEST(XliffDocument, FillsVersion1) {
  expect_changes(
      "version-1.xlf",
      {{"<note>",
        for_review + "THE <g id=\"1\">CAT</g> WAITS &amp; <x id=\"2\"/> RUNS.</target>\n        <note>"},
       {"<target state=\"new\">The child runs.", for_review + "THE CHILD RUNS."},
       {"<target><mrk", for_review + "<mrk"},
       {"mid=\"2\"/>", "mid=\"2\" comment=\"tolk:needs-review\">A BEAR RUNS.</mrk>"}});
}

TEST(XliffDocument, FillsVersion2) {
  expect_changes("version-2.xlf", {{"<segment id=\"b\">",
                                    R"(<segment id="b" state="translated" subState="tolk:needs-review">)"},
                                   {"/></source>",
                                    "/></source>\n          <target>THE <pc id=\"1\">CAT</pc> WAITS IN THE "
                                    "<mrk id=\"m\" translate=\"no\">café</mrk>.<ph id=\"2\"/></target>"}});
  EXPECT_TRUE(mentions(translated("a.xlf", "<xliff version='2.0' srcLang='en' />"),
                       {"srcLang='en' trgLang=\"de\" />"}));
}

TEST(XliffDocument, FollowsTheSegmentsAndLocksOfTrados) {
  const std::string marks =
      "<g id='1'><mrk mtype='seg' mid='1'>Dog.</mrk> <mrk mtype='seg' mid='2'>Cat.</mrk></g>";
  const std::string source = "<source>Dog. Cat.</source><seg-source>" + marks + "</seg-source>";
  const std::string states = "<sdl:seg-defs><sdl:seg id='1' locked='true'/><sdl:seg id='2'/></sdl:seg-defs>";
  EXPECT_EQ(translated("a.sdlxliff", xliff_with(source + states)),
            xliff_with(source + for_review + edited(marks, {{"Cat", "CAT"}}) + "</target>" +
                       edited(states, {{"'2'", "'2' conf=\"Draft\" origin=\"mt\""}})));
}

TEST(XliffDocument, WarnsOfSourcesInAnotherLanguageThanTheModels) {
  const std::string file =
      R"(<xliff version="1.2"><file source-language="de-AT" target-language="fr"><body>)"
      R"(<trans-unit id="1"><source>Der Hund</source></trans-unit></body></file></xliff>)";
  for (const std::string expected : {"en", "de", "gem", ""}) {
    translated("a.xlf", file, shouted, {.target_language = "fr", .source_language = expected});
    EXPECT_EQ(logged.find("line 1: the file says that its sources are in de-AT") != std::string::npos,
              expected == "en")
        << expected;
  }
}

TEST(XliffDocument, KeepsItsEncoding) {
  const std::string declaration = "<?xml version='1.0' encoding='windows-1252'?>";
  const std::string source = "<source>caf\xE9</source>";
  EXPECT_EQ(translated("a.xlf", declaration + xliff_with(source), answering("café", "Łódź\1 <")),
            declaration + xliff_with(source + for_review +
                                     "&#321;\xF3"
                                     "d&#378; &lt;</target>"));
  EXPECT_TRUE(translated("a.xlf", "\uFEFF" + declaration + xliff_with(""))
                  .starts_with("\uFEFF<?xml version='1.0' encoding='UTF-8'?>"));
}

TEST(XliffDocument, LetsCodesFollowTheirWords) {
  EXPECT_EQ(target_for("The dog runs to <x id='a'/> in <x id='b'/> &lt;x1/>!",
                       answering("The dog runs to X1 in X2 X3!", "Der Hund in X2 X3 to X1!")),
            "Der Hund in <x id='b'/> &lt;x1/&gt; to <x id='a'/>!");
  EXPECT_EQ(target_for("<bpt id='1'>[</bpt>red<ept id='1'>]</ept> d<g id='2'>og</g> in 10<g id='3'>6</g> m<g "
                       "id='4' ctype='x-sup'>a</g>",
                       shouted),
            "<bpt id='1'>[</bpt>RED<ept id='1'>]</ept> <g id='2'>DOG</g> IN 10<g id='3'>6</g> M<g id='4' "
            "ctype='x-sup'>a</g>");
}

TEST(XliffDocument, ReadsALineBreakAsASpaceUnlessItIsPreserved) {
  EXPECT_EQ(target_for("The dog\n   runs.", answering("The dog runs.", "Der Hund.")), "Der Hund.");
  EXPECT_TRUE(
      mentions(translated("a.xlf",
                          "<xliff version='1.2'><file><group xml:space='preserve'><trans-unit><source>dog\n "
                          "cat</source></trans-unit></group></file></xliff>"),
               {">DOG\n CAT<"}));
}

TEST(XliffDocument, NotesScoresAndWidths) {
  const std::string input = edited(xliff_with("<source>The dog</source>"),
                                   {{"<trans-unit>", "<trans-unit maxwidth='6' size-unit='char'>"}});
  const std::string output = with_notes("a.xlf", input);
  EXPECT_TRUE(mentions(output, {"</target><note from=\"tolk\">score -0.",
                                "too_wide: the translation has 7 characters, but the file allows 6."}));
  EXPECT_EQ(with_notes("a.xlf", output, shouted, {.redo = true}), output);
  EXPECT_FALSE(mentions(with_notes("a.xlf", edited(input, {{"'6'", "'7'"}})), {"too_wide"}));
}

TEST(XliffDocument, RedoesStaleTargetsOnRequestButNoTranslatorsDraft) {
  const std::string stale =
      xliff_with("<source>dog</source><target state='needs-translation'>Katze</target>");
  EXPECT_EQ(translated("a.xlf", stale), stale);
  EXPECT_TRUE(mentions(logged, {"1 stale"}));
  EXPECT_TRUE(mentions(translated("a.xlf", stale, shouted, {.redo = true}), {">DOG</target>"}));
  const std::string draft = edited(stale, {{"needs-translation", "needs-review-translation"}});
  EXPECT_EQ(translated("a.xlf", draft, shouted, {.redo = true}), draft);
}

TEST(XliffDocument, FollowsVersion2OnStatesAndAnnotationsAcrossSegments) {
  const std::string output =
      with_notes("a.xlf",
                 "<xliff version='2.0' srcLang='en' trgLang='de'><file><unit><notes><note>a</note></notes>"
                 "<segment><source>The <sm id='m' translate='no'/>red "
                 "dog.</source></segment><segment><source>The cat.</source></segment>"
                 "<segment><source>The bear<em startRef='m'/> runs.</source><target>The bear<em "
                 "startRef='m'/> runs.</target></segment></unit></file></xliff>");
  EXPECT_TRUE(
      mentions(output, {"<note>a</note><note category=\"tolk\">score",
                        "<target>THE <sm id='m' translate='no'/>red dog.</target>",
                        "<target>The cat.</target>", "<target>The bear<em startRef='m'/> RUNS.</target>"}));
}

TEST(Paragraphs, AreWrappedAgainAndKeepTheirLayout) {
  const auto preserved = [](const std::string& text, const LineFunction& model) {
    const std::string output =
        translated("a.xlf", xliff_with("<source xml:space='preserve'>" + text + "</source>"), model);
    const std::size_t begin = output.find('>', output.find("<target")) + 1;
    return output.substr(begin, output.find("</target>") - begin);
  };
  EXPECT_EQ(preserved(" The dog sleeps in the café, and the cat\n  waits here.\n\nName:\tdog\ncat   runs ",
                      answering("The dog sleeps in the café, and the cat waits here.",
                                "Der Hund schläft, die Katze wartet.")),
            " Der Hund schläft, die Katze\n  wartet.\n\nNAME:\tDOG\nCAT   RUNS ");
  EXPECT_EQ(preserved("{n, plural,\n one {a dog} other {dogs}\n}", shouted),
            "{n, plural,\n one {A DOG} other {DOGS}\n}");
}

TEST(Subtitles, ChangeOnlyInTheirText) {
  expect_changes("film.srt", {{"The dog sleeps\nin the <i>café", "THE DOG SLEEPS\nIN THE <i>CAFé"},
                              {"The cat waits.\n- A bear runs", "THE CAT WAITS.\n- A BEAR RUNS"}});
  expect_changes("talk.vtt", {{"The dog &amp; the cat <c.loud>wait", "THE DOG &amp; THE CAT <c.loud>WAIT"},
                              {"The child <00:05.000>runs", "THE CHILD <00:05.000>RUNS"}});
}

TEST(Subtitles, AreTranslatedAcrossALineBreakWithinASentence) {
  EXPECT_EQ(
      cue_for("The dog\nsleeps here.\n", answering("The dog sleeps here.", "Hier schläft der große Hund.")),
      "Hier schläft\nder große Hund.\n");
  EXPECT_EQ(cue_for("Thank\nyou.", answering("Thank you.", "Danke.")), "Danke.");
  EXPECT_EQ(cue_for("The dog\nsleeps.", answering("The dog sleeps.", "狗在这里睡觉。")), "狗在这\n里睡觉。");
  EXPECT_EQ(cue_for("{{ a b }} dog\nsleeps", answering("X1 dog sleeps", "Ein X1")), "Ein\n{{ a b }}");
}

std::string cues(const std::vector<std::string>& texts) {
  std::string file;
  for (const std::string& text : texts) file += srt_timing + text + "\n\n";
  return file;
}

TEST(Subtitles, ShareASentenceOutAmongItsCues) {
  const LineFunction model = answering("The dog sleeps in the café and the cat waits here.",
                                       "Der Hund schläft im Café, und die Katze wartet hier.");
  EXPECT_EQ(
      translated(
          "a.srt",
          cues({"<i>The dog sleeps in the</i>", "<i>café and the cat waits here.</i>", "The bear runs."}),
          model),
      cues({"<i>Der Hund schläft im Café,</i>", "<i>und die Katze wartet hier.</i>", "THE BEAR RUNS."}));
  EXPECT_EQ(translated("a.srt", cues({"The dog sleeps in the café...", "...and the cat waits here."}), model),
            cues({"Der Hund schläft im Café,...", "...und die Katze wartet hier."}));
}

TEST(Subtitles, AreTranslatedAloneWhereNoSentenceJoinsThem) {
  const LineFunction one_word = [](const std::string& line) {
    return line.size() < 12 ? shouted(line) : "Joined";
  };
  for (const std::vector<std::string>& texts :
       std::vector<std::vector<std::string>>{{"the dog", "the cat"},
                                             {"The dog", "- the cat."},
                                             {"Chapter One", "The cat."},
                                             {"the dog", "waits here."}}) {
    EXPECT_EQ(translated("a.srt", cues(texts), one_word), shouted(cues(texts)));
  }
  const std::string paused = cues({"The dog"}) + "2\n00:01:00,000 --> 00:01:02,000\nwaits here.\n";
  EXPECT_EQ(translated("a.srt", paused, answering("The dog waits here.", "Two words.")), shouted(paused));
}

TEST(Subtitles, KnowTheirOwnBreaksTagsAndEntities) {
  EXPECT_EQ(cue_for("The dog\\Nruns here.", answering("The dog runs here.", "Der Hund rennt hier.")),
            "Der Hund\\Nrennt hier.");
  EXPECT_EQ(cue_for("{b}The dog{/b} runs. [sleeps]", shouted), "{b}THE DOG{/b} RUNS. [SLEEPS]");
  EXPECT_TRUE(translated("a.vtt", "WEBVTT\n\n" + cues({"The dog&rsquo;s caf&eacute;"}),
                         answering("The dog's café", "Der Hund"))
                  .ends_with("\nDer Hund\n\n"));
}

TEST(Subtitles, AreFoundByTheirTimings) {
  const std::string untidy =
      "Title\n\n0:0:1.5-->0:0:2\nDog\n\nCat\n7\n00:00:03,000 --> 00:00:04,000\n\n00:00:05,000 --> "
      "00:00:06,000\nBear";
  EXPECT_EQ(translated("a.srt", untidy), edited(untidy, {{"Dog\n\nCat", "DOG\n\nCAT"}, {"Bear", "BEAR"}}));
  const std::string rolling = "\uFEFFWEBVTT\n\n00:01.000 --> 00:02.000\n \nit&#39;s<00:01.500><c> here</c>\n";
  EXPECT_EQ(translated("a.vtt", rolling), edited(rolling, {{"it&#39;s", "IT'S"}, {"here", "HERE"}}));
  EXPECT_EQ(cue_for("Dog", answering("Dog", "0:01 --> 0:02")), "0:01 → 0:02");
}

TEST(Documents, AreRefusedWithTheCause) {
  EXPECT_ERROR(translated("a.srt", "The dog sleeps.\n"), "a.srt", "no SRT file");
  EXPECT_ERROR(translated("a.vtt", srt_timing), "a.vtt, line 1", "WEBVTT");
  EXPECT_ERROR(translated("a.srt", srt_timing + std::string(max_segment_bytes + 1, 'a')), "line 3", "1 MiB");
  EXPECT_ERROR(translated("a.po", "msgid \"" + std::string(max_segment_bytes + 1, 'a') + "\"\nmsgstr \"\"\n"),
               "line 1", "1 MiB");
}

// By a model that changes nothing. Sentences stay together, since they would be joined with one space.
std::string copied(const std::string& name, const std::string& bytes) {
  return translated(name, bytes, unchanged, {.target_language = "de"}, SplitSentences::never);
}

// Draws documents from parts that are valid in any order.
class AnyDocument : public testing::TestWithParam<int> {
 protected:
  std::string any_of(const std::vector<std::string>& parts, int most) {
    std::string text;
    for (auto left = random_.below(most + 1, draws_++); left > 0; --left)
      text += parts[random_.below(parts.size(), draws_++)];
    return text;
  }

  std::string any_text(std::vector<std::string> parts) {
    parts.insert(parts.end(), {"dog", "The cat waits", " ", " ", "   ", ".", "狗", "é", "🐕", "42", "\u00A0",
                               "\u2028", "'", "-", "{a}", "a line that is long enough to have been wrapped"});
    return "a" + any_of(parts, 14);
  }

  // Shuffles words and tags, and at times loses one or adds what some format forbids.
  LineFunction careless() {
    return [this](const std::string& line) {
      std::vector<std::string> words;
      std::istringstream stream(line);
      for (std::string word; stream >> word;) words.push_back(word);
      random_.fork(draws_++).shuffle(words);
      std::string text = "b";
      for (const std::string& word : words) text += random_.below(20, draws_++) == 0 ? "" : " " + word;
      return text + any_of({"<", "&", "\"", "\\", " --> ", "]]>", "%", "\1", "\4", " ", "X2"}, 2);
    };
  }

  static std::size_t count_of(const std::string& part, const std::string& text) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
    return count;
  }

  // A translated file is complete, and its drafts are the source's text if the model changes nothing.
  void expect_survival(const std::string& name, const std::string& input, std::size_t texts) {
    const TemporaryFolder folder;
    const TextPairs same = read_pair_file(folder.write(name, copied(name, input)), {.drafts = true});
    EXPECT_EQ(same.size(), texts);
    for (const TextPair& pair : same) EXPECT_EQ(pair.target, pair.source);
    output_ = translated(name, input, careless());
    EXPECT_EQ(read_pair_file(folder.write(name, output_), {.drafts = true}).size(), texts);
    EXPECT_EQ(translated(name, output_), output_);
  }

  static constexpr int records = 12;
  Random random_{static_cast<std::uint64_t>(GetParam())};
  std::uint64_t draws_ = 0;
  std::string output_;
};
INSTANTIATE_TEST_SUITE_P(Seeded, AnyDocument, testing::Range(0, 4));

TEST_P(AnyDocument, SurvivesAsPo) {
  std::string input = po_header;
  for (int record = 0; record < records; ++record) {
    input +=
        any_of({"# Note\n", "#: a.c:1\n", "#, c-format\n", "\n", "#~ msgid \"a\"\n#~ msgstr \"b\"\n"}, 3);
    input += "msgid \"" + any_text({"\\n", "\\t", "\\\"", "\\\\", "\\r", "%s", "%d", "\"\n\"", "<b>"}) +
             "\"\nmsgstr \"\"\n";
  }
  expect_survival("a.po", GetParam() % 2 == 0 ? input : with_crlf(input), records);
  EXPECT_EQ(count_of("# Note", output_), count_of("# Note", input));
}

TEST_P(AnyDocument, SurvivesAsXliff) {
  const std::vector<std::string> codes = {"<x id='1'/>", "<ph id='2'>&lt;br></ph>", "<bx id='3'/>",
                                          "<ex id='3'/>", "<it pos='open'/>"};
  std::vector<std::string> parts = {"\n", "&amp;", "&#13;", "&lt;x1/>", "<![CDATA[<]]>", "<!-- -->"};
  parts.insert(parts.end(), codes.begin(), codes.end());
  std::string input = "<xliff version='1.2'><file xml:space='preserve'>";
  for (int record = 0; record < records; ++record) {
    input += "<trans-unit><source>" + any_text(parts) + "<g id='4'>" + any_text(parts) + "</g></source>" +
             any_of({"<target/>", "<target state='new'> </target>"}, 1) + "</trans-unit>\n";
  }
  input += "</file></xliff>";
  expect_survival("a.xlf", GetParam() % 2 == 0 ? input : with_crlf(input), records);
  for (const std::string& code : codes) EXPECT_EQ(count_of(code, output_), 2 * count_of(code, input)) << code;
}

TEST_P(AnyDocument, SurvivesAsSubtitles) {
  const std::vector<std::string> codes = {"<i>", "</i>", "<v Keeper>", "<font color=\"red\">", "</font>"};
  std::vector<std::string> parts = {"\na", "\n- b", "&amp;", "&lrm;", "{\\an8}"};
  parts.insert(parts.end(), codes.begin(), codes.end());
  for (const std::string name : {"a.srt", "a.vtt"}) {
    // SRT has no escapes, so there this comes back as an apostrophe.
    if (name == "a.vtt") parts.emplace_back("&#39;");
    std::string input = name == "a.vtt" ? "WEBVTT\n\n" : "";
    for (int record = 0; record < records; ++record) input += srt_timing + any_text(parts) + "\n\n";
    EXPECT_EQ(copied(name, input), input);
    EXPECT_EQ(copied(name, with_crlf(input)), with_crlf(input));
    const std::string output = translated(name, input, careless());
    for (const std::string& kept :
         {srt_timing, std::string("-->"), std::string("\n\n"), codes[0], codes[1], codes[2], codes[3]}) {
      EXPECT_EQ(count_of(kept, output), count_of(kept, input)) << kept;
    }
  }
}

}  // namespace
}  // namespace tolk
