#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/program.h"
#include "support/errors.h"

namespace tolk {
namespace {

class Evaluate : public testing::Test {
 protected:
  Evaluate() {
    folder.write(
        "ref",
        "The cat sat on a mat.\nIt rains.\nA dog runs quickly in the park.\nοδος über i\u0307stanbul\n\n");
    folder.write("hyp",
                 "The cat sat on the mat.\n\nIn the park, a dog runs (quickly).\nΟΔΟΣ Über İstanbul\nNothing "
                 "was said.");
  }

  Outcome evaluate(std::vector<std::string> arguments, const std::string& input = "") const {
    arguments.insert(arguments.begin(), "evaluate");
    return run_tolk(arguments, {.input = input, .folder = folder.path()});
  }

  void expect_failure(const std::vector<std::string>& arguments, int status,
                      const std::vector<std::string>& parts) const {
    const Outcome outcome = evaluate(arguments);
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.out, "");
    EXPECT_TRUE(mentions(outcome.err, parts));
  }

  const TemporaryFolder folder;
};

// The scores are sacreBLEU's.
TEST_F(Evaluate, PrintsATableAndSignatures) {
  const Outcome outcome = evaluate({"--reference", "ref", "hyp", "ref"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.out,
            "  BLEU    chrF  file\n"
            " 18.77   52.81  hyp\n"
            "100.00  100.00  ref\n"
            "\n"
            "  BLEU  nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:2.6.0\n"
            "  chrF  nrefs:1|case:mixed|eff:yes|nc:6|nw:0|space:no|version:2.6.0\n");
}

TEST_F(Evaluate, PrintsJsonForStandardInput) {
  const Outcome outcome =
      evaluate({"-r", "ref", "-", "-m", "chrf++", "-m", "ter", "-m", "ter", "--lowercase", "--json"},
               read_bytes(folder / "hyp"));
  const auto list = nlohmann::json::parse(outcome.out);
  ASSERT_EQ(list.size(), 1);
  EXPECT_EQ(list[0].size(), 3);
  EXPECT_EQ(list[0].at("file"), "-");
  EXPECT_NEAR(list[0].at("chrf++").at("score"), 71.7631, 5e-5);
  EXPECT_NEAR(list[0].at("ter").at("score"), 55.5556, 5e-5);
}

TEST_F(Evaluate, PrintsSacrebleusSentenceScores) {
  folder.write("hyp", "Ein Hund.\nDie Katze sitzt auf dem Tisch.\nJa\n\n");
  folder.write("ref", "Ein Hund rennt.\nEine Katze sitzt auf einem Tisch.\nJa\nNein\n");
  EXPECT_EQ(evaluate({"-r", "ref", "hyp", "-mbleu", "-mchrf", "-mter", "--sentences"}).out,
            "45.1386\t47.0702\t66.6667\n30.7394\t68.2574\t33.3333\n100.0000\t100.0000\t0.0000\n0.0000\t0."
            "0000\t100.0000\n");
}

TEST_F(Evaluate, RefusesUnequalLineCounts) {
  folder.write("short", std::string(999, '\n'));
  folder.write("long", std::string(1000, '\n'));
  expect_failure({"-r", "long", "long", "short"}, 1, {"short has 999", "long has 1000"});
  expect_failure({"-r", "long", "-r", "short", "long"}, 1, {"short has 999", "long has 1000"});
  folder.write("mac", "a\rb\r");
  expect_failure({"-r", "ref", "mac"}, 1, {"mac has 1 (a lone CR", "ref has 5 (1 blank at the end)"});
}

TEST_F(Evaluate, RefusesWhatItCannotRead) {
  folder.write("empty", "");
  expect_failure({"-r", "empty", "empty"}, 1, {"nothing to score"});
  expect_failure({"-r", "ref", "absent.de"}, 1, {"absent.de"});
  expect_failure({"-r", "-", "-"}, 2, {"standard input", "once"});
}

TEST_F(Evaluate, OnlyLineFeedsEndLines) {
  const std::vector<std::string> arguments = {"-r",   "-",  "hyp",    "--json", "-m",
                                              "bleu", "-m", "chrf++", "-m",     "ter"};
  const Outcome plain = evaluate(arguments, "The cat sat.\nb\nc\nÜber İstanbul\ne\n");
  EXPECT_EQ(plain.status, 0);
  EXPECT_EQ(evaluate(arguments, "The cat sat.\r\nb\r\nc\r\nÜber\rİstanbul\r\ne\r\n").out, plain.out);
}

TEST_F(Evaluate, ReadsOtherEncodings) {
  folder.write("latin", "one\nthe caf\xe9 is open\n");
  folder.write("marked", "\ufeffone\nthe café is open\n");
  expect_failure({"-r", "marked", "latin"}, 1, {"latin", "2", "--encoding"});
  EXPECT_TRUE(
      mentions(evaluate({"-r", "marked", "latin", "--encoding", "windows-1252"}).out, {"100.00  100.00"}));
}

// sacreBLEU does not compose them either.
TEST_F(Evaluate, LeavesDecomposedAccentsAsTheyAre) {
  folder.write("composed", "the caf\u00e9 is open today\n");
  folder.write("decomposed.csv", "source,target\nx,the cafe\u0301 is open today\n");
  const auto list = nlohmann::json::parse(evaluate({"-r", "composed", "decomposed.csv", "--json"}).out);
  // Of the 1- to 4-grams, 4/5, 2/4 and 1/3 match, and none of 2 counts as 1/4.
  EXPECT_NEAR(list[0]["bleu"]["score"], 100 * std::pow(4. / 5 * 2 / 4 * 1 / 3 * 1 / 4, 0.25), 1e-6);
}

TEST_F(Evaluate, GivesEmptyHypothesesZeroWithOneReferenceOrTwo) {
  folder.write("nothing", "\n\n\n\n\n");
  EXPECT_TRUE(mentions(evaluate({"-r", "ref", "nothing"}).out, {"  0.00    0.00  nothing"}));
  EXPECT_TRUE(
      mentions(evaluate({"-r", "ref", "-r", "hyp", "nothing"}).out, {"  0.00    0.00  nothing", "nrefs:2"}));
}

TEST_F(Evaluate, TakesTheTargetsOfPairsAndMatchesTheirSources) {
  folder.write("ref.csv", "DE;EN\r\nEin Hund läuft dort.;A dog.\r\n\"Es regnet\nheute sehr.\";Rain.\r\n");
  folder.write("lines.tsv", "Ein Hund läuft dort.\nEs regnet heute sehr.\n");
  const std::string rain = R"({"source": "Rain.", "translation": "Es regnet heute sehr.", "score": -1})";
  folder.write("all.jsonl", rain + R"(
{"source": "More.", "translation": "Mehr."}
{"source": "A dog.", "translation": "Ein Hund läuft dort."})");
  const Outcome outcome = evaluate({"-r", "ref.csv", "lines.tsv", "all.jsonl", "--languages", "en,de"});
  EXPECT_TRUE(mentions(outcome.out, {"100.00  100.00  lines.tsv", "100.00  100.00  all.jsonl"}));
  EXPECT_TRUE(mentions(outcome.err, {"all.jsonl: 1 of 3 pairs", "left out"}));

  folder.write("part.jsonl", rain);
  expect_failure({"-r", "ref.csv", "part.jsonl", "--languages", "en,de"}, 1, {"part.jsonl", "'A dog.'"});
}

TEST_F(Evaluate, RefusesMarkupUnlessItIsCalledText) {
  const std::string markup = "<refset setid=\"a\">\n<seg id=\"1\">A dog runs.</seg>\n</refset>\n";
  for (const std::string name : {"ref.sgm", "wmt.xml", "ref.sgm.de", "film.srt"}) {
    folder.write(name, markup);
    expect_failure({"-r", name, name}, 1, {name, "--input-format"});
    EXPECT_TRUE(mentions(evaluate({"-r", name, name, "--input-format", "text"}).out, {"100.00"}));
  }
  EXPECT_TRUE(mentions(evaluate({"-r", "ref", "-"}, markup).err, {"standard input", ".sgm"}));
}

TEST_F(Evaluate, NamesTheColumnThatItScores) {
  const std::string table = "Ein Hund rennt dort weg.\tDer Hund läuft dort fort.\n";
  folder.write("refs.tsv", table);
  folder.write("one", "Der Hund läuft dort fort.\n");
  const Outcome outcome = evaluate({"-r", "refs.tsv", "one"});
  EXPECT_TRUE(mentions(outcome.out, {"100.00"}));
  EXPECT_TRUE(mentions(outcome.err, {"warning: refs.tsv: column 2 is scored", "--columns"}));
  EXPECT_EQ(evaluate({"-r", "refs.tsv", "one", "--columns", "2,1"}).err,
            "refs.tsv: column 1 is scored, and column 2 is taken for its source\n");
  EXPECT_EQ(evaluate({"-r", "-", "one", "--input-format", "tsv"}, table).out, outcome.out);
}

TEST_F(Evaluate, WarnsOfTokenisedAndDecomposedText) {
  folder.write("plain", "Der Hund läuft.\nEr bellt, oder?\n");
  folder.write("tokens", "Der Hund läuft .\nEr bellt , oder ?\n");
  folder.write("subwords", "Der Hund läuft.\nEr bel@@ lt, oder?\n");
  folder.write("nfd", "Der Hund la\u0308uft.\nEr bellt, oder?\n");
  EXPECT_TRUE(mentions(evaluate({"-r", "plain", "tokens"}).err, {"warning: tokens looks tokenised"}));
  EXPECT_TRUE(mentions(evaluate({"-r", "plain", "subwords"}).err, {"warning: subwords looks tokenised"}));
  EXPECT_TRUE(mentions(evaluate({"-r", "plain", "nfd"}).err, {"warning: nfd", "NFD", "1 of 2"}));
  EXPECT_EQ(evaluate({"-r", "plain", "plain"}).err, "");
  EXPECT_EQ(evaluate({"-r", "tokens", "tokens", "--tokenize", "none"}).err, "");
}

TEST_F(Evaluate, WarnsOfChineseUnder13a) {
  folder.write("zh", "狗在公园里睡觉。\n");
  const Outcome outcome = evaluate({"-r", "zh", "zh"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.out, {"  0.00  100.00", "tok:13a"}));
  EXPECT_TRUE(mentions(outcome.err, {"warning", "--tokenize zh"}));
  EXPECT_EQ(evaluate({"-r", "zh", "zh", "--tokenize", "zh"}).err, "");
  EXPECT_EQ(evaluate({"-r", "zh", "zh", "--metric", "chrf"}).err, "");
}

// The rows of a table in the WMT22 folder, keyed by its header.
std::vector<std::map<std::string, std::string>> wmt_table(const std::string& name) {
  std::istringstream lines(read_bytes(outside_data("wmt22") / name));
  std::string header;
  std::getline(lines, header);
  std::vector<std::map<std::string, std::string>> rows;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream keys(header);
    std::istringstream values(line);
    auto& row = rows.emplace_back();
    for (std::string key; keys >> key;) values >> row[key];
  }
  return rows;
}

// `references` has a letter for each.
nlohmann::json wmt_result(const std::string& pair, const std::string& system, std::string_view references,
                          const std::string& metric, const std::string& tokenizer) {
  const auto file = [&](const std::string& name) {
    return "generaltest2022." + pair + '.' + name + '.' + pair.substr(3);
  };
  std::vector<std::string> arguments = {"evaluate", file("hyp." + system), "--json", "-m",
                                        metric,     "--tokenize",          tokenizer};
  for (const char letter : references)
    arguments.push_back("--reference=" + file(std::string("ref.") + letter));
  return nlohmann::json::parse(run_tolk(arguments, {.folder = outside_data("wmt22")}).out).at(0).at(metric);
}

TEST(EvaluateWmt22, GivesSacrebleusFigures) {
  SKIP_WITHOUT_DATA("wmt22");
  const std::map<std::string, std::string> keys = {
      {"BLEU", "bleu"}, {"chrF", "chrf"}, {"chrF++", "chrf++"}, {"TER", "ter"}};
  auto rows = wmt_table("expected.tsv");
  ASSERT_GE(rows.size(), 43);
  for (auto& row : rows) {
    std::erase(row["refs"], '+');
    const nlohmann::json result =
        wmt_result(row["pair"], row["system"], row["refs"], keys.at(row["metric"]), "13a");
    EXPECT_NEAR(result.at("score"), std::stod(row["score"]), 5e-5) << testing::PrintToString(row);
    EXPECT_EQ(result.at("signature"), row["signature"]);
  }
}

// The figures are those of sacreBLEU's --paired-bs, whose draws differ from ours.
TEST(EvaluateWmt22, GivesSacrebleusIntervalsAndPValues) {
  SKIP_WITHOUT_DATA("wmt22");
  std::vector<std::string> arguments = {"evaluate",
                                        "--significance",
                                        "--json",
                                        "-mbleu",
                                        "-mchrf",
                                        "-mter",
                                        "--reference=generaltest2022.en-de.ref.A.de"};
  for (const std::string system : {"Online-W", "JDExploreAcademy", "PROMT"})
    arguments.push_back("generaltest2022.en-de.hyp." + system + ".de");
  const auto files = nlohmann::json::parse(run_tolk(arguments, {.folder = outside_data("wmt22")}).out);
  const auto expect = [&](int file, const char* metric, double ci, double p) {
    EXPECT_NEAR(files[file][metric]["ci"], ci, 0.05 + 0.1 * ci) << file << metric;
    // Three standard errors of the difference between two shares of 1,000 draws.
    EXPECT_NEAR(files[file][metric]["p_value"], p, 3 * std::sqrt(2 * p * (1 - p) / 1000)) << file << metric;
  };
  expect(1, "bleu", 1.0, 0.0020);
  expect(1, "chrf", 0.6, 0.1658);
  expect(1, "ter", 1.0, 0.0110);
  expect(2, "bleu", 1.0, 0.1069);
  expect(2, "chrf", 0.6, 0.0010);
  expect(2, "ter", 1.0, 0.0290);
}

TEST_F(Evaluate, NeverCallsIdenticalSystemsDifferent) {
  const Outcome outcome = evaluate({"-r", "ref", "hyp", "hyp", "--significance"});
  EXPECT_TRUE(mentions(outcome.out, {"95% CI", "baseline", " 1.0000 "}));
}

TEST(EvaluateWmt22, GivesTheOfficialBleuForChineseAndJapanese) {
  SKIP_WITHOUT_DATA("wmt22");
  int checked = 0;
  for (auto& row : wmt_table("official-scores.tsv")) {
    if (row["pair"] == "en-de" || !row["metric"].starts_with("bleu-")) continue;
    const bool chinese = row["pair"] == "en-zh";
    std::string references = row["metric"].substr(5);
    if (references == "all") references = chinese ? "AB" : "A";
    const nlohmann::json result =
        wmt_result(row["pair"], row["system"], references, "bleu", chinese ? "zh" : "char");
    EXPECT_NEAR(result.at("score"), std::stod(row["score"]), 1e-9) << testing::PrintToString(row);
    ++checked;
  }
  EXPECT_EQ(checked, 20);
}

}  // namespace
}  // namespace tolk
