#include <gtest/gtest.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "cli/compare_fixture.h"
#include "support/errors.h"

namespace tolk {
namespace {

TEST_F(Compare, ScoresEqualThoseOfTranslateThenEvaluate) {
  ASSERT_EQ(
      tolk({"translate", "lstm", "-i", "pairs.de", "-o", "a.de", "--protect=never", "--threads=1"}).status,
      0);
  const auto expected = nlohmann::json::parse(
      tolk({"evaluate", "-r", "pairs.de", "a.de", "-mbleu", "-mchrf", "-mter", "--significance", "--json"})
          .out)[0];

  // The wrong language as input makes for imperfect translations.
  const Outcome outcome =
      compare({"lstm", "--system=<b>|copy=a.de", "--source=pairs.de", "--reference=pairs.de"});
  const nlohmann::json test = results(outcome)["test_sets"][0];
  EXPECT_EQ(read_bytes(folder / "out" / test["systems"][0]["files"][0]), read_bytes(folder / "a.de"));
  for (const char* metric : {"bleu", "chrf", "ter"}) {
    EXPECT_EQ(test["systems"][0][metric]["score"], expected[metric]["score"]);
    EXPECT_EQ(test["systems"][0][metric]["interval"], expected[metric]["interval"]);
    EXPECT_EQ(test["signatures"][metric], expected[metric]["signature"]);
    EXPECT_EQ(test["pairs"][0][metric]["p_value"], 1);
  }
  EXPECT_TRUE(mentions(outcome.out, {"<b>|copy", "identical", "one seed", "out/report.html"}));
  EXPECT_TRUE(mentions(read_bytes(folder / "out/report.html"), {"&lt;b&gt;|copy", "<svg"}));
  for (const char* file :
       {"report.md", "tables/scores.csv", "tables/scores.tex", "charts/bleu-by-length.svg"})
    EXPECT_TRUE(std::filesystem::exists(folder / "out" / file)) << file;
}

TEST_F(Compare, TranslatesAgainOnlyWhatChanged) {
  const auto translates = [&](const std::vector<std::string>& arguments) {
    const Outcome outcome = compare_on_pairs(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.err.find("translating") != std::string::npos;
  };
  EXPECT_TRUE(translates({"lstm"}));
  EXPECT_FALSE(translates({"lstm"}));
  EXPECT_TRUE(translates({"lstm", "--set=decoding.beam=1"}));
  folder.write("pairs.en", "So " + read_bytes(folder / "pairs.en"));
  EXPECT_TRUE(translates({"lstm"}));
  std::filesystem::remove_all(folder / "lstm");
  std::filesystem::rename(folder / "transformer", folder / "lstm");
  EXPECT_TRUE(translates({"lstm"}));
}

TEST_F(Compare, TrainsEachSeedOnceAndSharesRunsBetweenDecodings) {
  std::vector<std::string> arguments = {"tiny.yaml", "--seeds=2", "--vary=decoding.beam=1,2"};
  const nlohmann::json first = results(compare(arguments));
  ASSERT_EQ(first["systems"].size(), 2);
  EXPECT_EQ(first["systems"][1]["name"], "tiny beam=2");
  EXPECT_EQ(first["systems"][1]["model"]["beam"], 2);
  EXPECT_EQ(first["systems"][1]["folders"], nlohmann::json({"out/runs/tiny", "out/runs/tiny-seed-2"}));
  EXPECT_NE(read_bytes(folder / "out/runs/tiny/model/model.safetensors"),
            read_bytes(folder / "out/runs/tiny-seed-2/model/model.safetensors"));
  EXPECT_GT(first["systems"][0]["training_speed"]["target_tokens_per_second"], 0);
  // Three symbols make few sentences, so the test set repeats the training data.
  EXPECT_TRUE(mentions(first["warnings"].dump(), {"The training data of", "of the 12 sentences"}));

  const Outcome again = compare(arguments);
  EXPECT_EQ(again.err.find("Training"), std::string::npos);
  EXPECT_EQ(results(again), first);

  arguments.emplace_back("--set=training.learning_rate=0.1");
  EXPECT_TRUE(mentions(compare(arguments).err, {"holds another run", "training.learning_rate"}));
}

TEST_F(Compare, StopsOnASignalAndGoesOn) {
  RunningTolk running({"compare", folder / "tiny.yaml", "--out", folder / "out", "--threads=1",
                       "--set=training.updates=1000000"});
  RunningTolk::await_file(folder / "out/runs/tiny/metrics.jsonl", "loss");
  EXPECT_TRUE(mentions(compare({"tiny.yaml"}).err, {"another comparison"}));
  running.send_signal(SIGTERM);
  const Outcome stopped = running.finish();
  EXPECT_EQ(stopped.status, 1);
  EXPECT_TRUE(mentions(stopped.err, {"checkpoint", "same command again"}));
  EXPECT_EQ(results(compare({"tiny.yaml"}))["systems"][0]["training"]["finished"], true);
}

TEST_F(Compare, ContrastiveAccuracyFollowsFromTheScores) {
  folder.write("set.tsv",
               "The dog sleeps.\tDer Hund schläft.\tHund Der schläft.\tright\nThe dog sleeps.\tHund "
               "Hund.\tDer Hund schläft.\twrong\n");
  const nlohmann::json found = results(compare_on_pairs({"lstm", "--contrastive=set.tsv"}));
  EXPECT_EQ(found["systems"][0]["contrastive"]["by_category"], nlohmann::json({100, 0}));
  EXPECT_TRUE(mentions(read_bytes(folder / "out/report.md"), {"Chance is 50%"}));
}

TEST_F(Compare, TakesSeveralTestSetsAndTheTokeniserOfEach) {
  folder.write("zh.en", "We like music.\n");
  folder.write("zh.zh", "我们喜欢音乐。\n");
  std::vector<std::string> arguments = {"--source=zh.en", "--reference=zh.zh", "--system=a=pairs.de",
                                        "--system=b=pairs.en", "--system=a=zh.zh"};
  expect_refusal(compare_on_pairs(arguments), 2, {"'b' needs 2 files"});
  arguments.emplace_back("--system=b=zh.en");
  const nlohmann::json tests = results(compare_on_pairs(arguments))["test_sets"];
  EXPECT_TRUE(mentions(tests[1]["signatures"]["bleu"], {"tok:zh"}));
  EXPECT_EQ(tests[0]["pairs"][0]["bleu"]["significant"], true);
  EXPECT_EQ(tests[1]["pairs"][0]["bleu"]["significant"], false);
}

TEST_F(Compare, TakesAFileOfPairsForATestSet) {
  folder.write("test.csv", "de;en\n\"Der Hund\nwartet.\";The dog waits.\nDanke.;Thanks.\n");
  folder.write("other.tsv", "Thanks.\tDanke.\nThe dog waits.\tDer Hund wartet.\n");
  const nlohmann::json test =
      results(compare({"lstm", "--reference=test.csv", "--system=other.tsv"}))["test_sets"][0];
  EXPECT_EQ(test["systems"][1]["chrf"]["score"], 100);
  EXPECT_EQ(read_bytes(folder / "out/test-sets/test.csv/source.txt"), "The dog waits.\nThanks.\n");
}

TEST_F(Compare, ChecksEverythingBeforeItTrains) {
  folder.write("other.yaml", "extends: tiny.yaml\ndata: {test: {pairs: 13}}\n");
  folder.write("bert.yaml", "task: pretrain\n");
  expect_refusal(compare({"tiny.yaml", "other.yaml"}), 1, {"different test sets", "--source"});
  expect_refusal(compare({"tiny.yaml", "bert.yaml"}), 1, {"bert.yaml", "only translation"});
  expect_refusal(compare({"tiny.yaml", "missing"}), 1, {"missing does not exist"});
  expect_refusal(compare({"tiny.yaml", "--vary=model.encoder.dim=8,many"}), 1, {"model.encoder.dim", "many"});
  expect_refusal(compare({"tiny.yaml", "--system=pairs.de"}), 1, {"pairs.de has 37", "has 12"});
  expect_refusal(compare({"lstm"}), 1, {"no test set"});
  expect_refusal(compare_on_pairs({"lstm", "--seeds=2"}), 2, {"--seeds needs a recipe"});

  folder.write("out/report.html", "mine");
  EXPECT_TRUE(mentions(compare({"tiny.yaml"}).err, {"report.html, but no comparison"}));
  EXPECT_EQ(read_bytes(folder / "out/report.html"), "mine");
  folder.write("out/comparison.yaml", "comparison_format: 2\n");
  EXPECT_TRUE(mentions(compare({"tiny.yaml"}).err, {"format 2"}));
}

TEST_F(Compare, RemovesItsOwnEarlierTablesAndNoOtherFile) {
  results(compare_on_pairs({"lstm", "transformer"}));
  ASSERT_TRUE(std::filesystem::exists(folder / "out/tables/differences.csv"));
  const std::vector<std::string> mine = {"out/tables/scores.old.csv", "out/charts/mine.svg"};
  for (const std::string& name : mine) folder.write(name, "mine");
  results(compare_on_pairs({"lstm"}));
  EXPECT_FALSE(std::filesystem::exists(folder / "out/tables/differences.csv"));
  for (const std::string& name : mine) EXPECT_EQ(read_bytes(folder / name), "mine");
}

TEST_F(Compare, NeverWritesOverAnEarlierTranslationThatItWasGiven) {
  const std::string file =
      "out" /
      std::filesystem::path(
          results(compare_on_pairs({"lstm"}))["test_sets"][0]["systems"][0]["files"][0].get<std::string>());
  const std::string before = read_bytes(folder / file);
  const Outcome outcome = compare_on_pairs({"lstm", "--set=decoding.max_length=1", "--system=old=" + file});
  EXPECT_TRUE(mentions(outcome.err, {file, "is an input"}));
  EXPECT_EQ(read_bytes(folder / file), before);
}

TEST_F(Compare, MeasuresAgainWhatIsDamaged) {
  std::filesystem::create_directories(folder / "out/lost+found");
  const auto bleu = [&] { return results(compare_on_pairs({"lstm"}))["test_sets"][0]["systems"][0]["bleu"]; };
  const nlohmann::json first = bleu();
  const std::filesystem::path kept = *std::filesystem::directory_iterator(folder / "out/measurements");
  nlohmann::json shortened = nlohmann::json::parse(read_bytes(kept));
  shortened["lines"].erase(0);
  for (const std::string& damage : std::vector<std::string>{"", "{}", "[1", shortened.dump()}) {
    write_bytes(kept, damage);
    EXPECT_EQ(bleu(), first);
  }
}

TEST_F(Compare, DecodesPlainlyUnlessAskedAndSaysWhich) {
  folder.write("pairs.en", "The dog {name} sleeps.\n");
  folder.write("pairs.de", "Der Hund {name} schläft.\n");
  for (const auto& [option, protect] : std::vector<std::pair<std::string, std::string>>{
           {"--seeds=1", "never"}, {"--protect=auto", "auto"}, {"--set=decoding.protect=auto", "auto"}}) {
    const Outcome outcome = compare_on_pairs({"lstm", option});
    const nlohmann::json found = results(outcome);
    EXPECT_EQ(found["systems"][0]["model"]["protect"], protect);
    EXPECT_TRUE(mentions(outcome.out, {protect + ")"}));
    const std::string translation =
        read_bytes(folder / "out" / found["test_sets"][0]["systems"][0]["files"][0]);
    EXPECT_EQ(translation, tolk({"translate", "lstm", "-i", "pairs.en", "--protect", protect}).out);
    EXPECT_EQ(static_cast<bool>(mentions(translation, {"{name}"})), protect == "auto");
  }
}

TEST_F(Compare, ManySystemsNeedNoMoreResamplesToBeToldApart) {
  std::vector<std::string> arguments = {"--system=right=pairs.de"};
  for (int system = 0; system < 19; ++system)
    arguments.push_back("--system=" + std::to_string(system) + "=pairs.en");
  const nlohmann::json test = results(compare_on_pairs(arguments))["test_sets"][0];
  EXPECT_EQ(test["resamples"], 1000);
  for (const nlohmann::json& pair : test["pairs"])
    EXPECT_EQ(pair["bleu"]["significant"], pair["first"] == "right");
}

}  // namespace
}  // namespace tolk
