// What makes a comparison fair: matching, tuning, held sets, seeds and outside scores.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "cli/compare_fixture.h"
#include "tolk/section.h"

namespace tolk {
namespace {

constexpr const char* as_transformer = R"(
data:
  train: {generate: reverse, pairs: 60, min_length: 2, max_length: 4, symbols: 3}
  valid: {generate: reverse, pairs: 5, min_length: 2, max_length: 4, symbols: 3}
  test: {generate: reverse, pairs: 12, min_length: 2, max_length: 4, symbols: 3}
vocabulary: {size: 270}
model:
  encoder: {type: transformer, layers: 1, dim: 32, heads: 4}
  decoder: {type: transformer, layers: 1, dim: 32, heads: 4}
training: {updates: 4, batch_tokens: 20}
decoding: {beam: 1, max_length: 6}
)";

TEST_F(Compare, MatchesParametersAndProcessorTimeToTheFirstSystem) {
  folder.write("wide.yaml", as_transformer);
  const nlohmann::json sized = results(compare({"wide.yaml", "tiny.yaml", "--match=parameters"}))["systems"];
  const double wanted = sized[0]["model"]["parameters"];
  EXPECT_NEAR(sized[1]["model"]["parameters"].get<double>(), wanted, 0.025 * wanted);
  EXPECT_TRUE(mentions(sized[1]["matched"].dump(), {"model.decoder.dim="}));
  const std::string vocabulary = "--set=vocabulary.size=" + sized[0]["model"]["target_vocabulary"].dump();
  EXPECT_TRUE(mentions(tolk({"info", "wide.yaml", vocabulary}).out,
                       {"parameters: " + sized[0]["model"]["parameters"].dump()}));

  std::filesystem::remove_all(folder / "out");
  const nlohmann::json timed =
      results(compare({"wide.yaml", "tiny.yaml", "--match=seconds", "--set=training.updates=100"}));
  const double seconds = timed["systems"][0]["training"]["cpu_seconds"];
  const std::string recipe = read_bytes(folder / "out/runs/tiny/recipe.yaml");
  EXPECT_TRUE(mentions(recipe, {"updates: none"}));
  EXPECT_NEAR(60 * std::stod(recipe.substr(recipe.find("cpu_minutes: ") + 13)), std::max(0.06, seconds),
              1e-3 * (1 + seconds));
  EXPECT_GE(timed["systems"][1]["training"]["cpu_seconds"], 0.999 * seconds);
  EXPECT_TRUE(mentions(timed["verdict"][0].get<std::string>(), {"at this budget"}));
  EXPECT_EQ(timed["systems"][0]["converged"], false);
}

TEST_F(Compare, TunesOnValidationAloneAndGivesOnlyTheWinnerSeeds) {
  std::vector<std::string> arguments = {"tiny.yaml", "--tune=training.learning_rate=0.0001,0.001,0.01",
                                        "--set=training.updates=24", "--seeds=2"};
  const nlohmann::json system = results(compare(arguments))["systems"][0];
  const nlohmann::json& tried = system["tried"];
  EXPECT_EQ(tried[0]["stages"].size(), 1);
  ASSERT_GT(tried.size(), 3);
  EXPECT_EQ(tried[3]["values"]["training.learning_rate"], 0.1);
  EXPECT_GE(system["tuned"]["training.learning_rate"], 0.01);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "out/runs"), {}), tried.size() + 1);
  for (const auto& run : std::filesystem::directory_iterator(folder / "out/runs"))
    EXPECT_FALSE(std::filesystem::exists(run.path() / "test")) << run.path();
  EXPECT_TRUE(
      mentions(read_bytes(folder / "out/report.md"), {"What was tried", "dropped", "successive halving"}));
  EXPECT_EQ(compare(arguments).err.find("Training"), std::string::npos);

  // Pausing changes no weight.
  const std::string rate = "--set=training.learning_rate=" + system["tuned"]["training.learning_rate"].dump();
  ASSERT_EQ(
      tolk({"train", "tiny.yaml", rate, "--set=training.updates=24", "--out=plain", "--threads=1"}).status,
      0);
  EXPECT_EQ(results(compare({"plain"}))["systems"][0]["training"]["validation_loss"].back()["value"],
            system["training"]["validation_loss"].back()["value"]);

  std::filesystem::remove_all(folder / "out");
  arguments.emplace_back(
      "--set=data.test={generate: reverse, pairs: 20, min_length: 3, max_length: 5, symbols: 3}");
  EXPECT_EQ(results(compare(arguments))["systems"][0]["tried"], tried);
}

TEST_F(Compare, OnValidLeavesTheTestSetUntouched) {
  folder.write("spared.yaml", "extends: tiny.yaml\ntraining: {evaluate_test: false}\n");
  const nlohmann::json spared = results(compare({"spared.yaml", "--vary=model.dropout=0,0.2"}));
  EXPECT_EQ(spared["on"], "valid");
  EXPECT_EQ(spared["test_sets"][0]["sentences"], 5);
  EXPECT_TRUE(mentions(spared["verdict"][0].get<std::string>(), {"on the validation set"}));
  EXPECT_THAT(spared["warnings"].dump(), testing::Not(testing::HasSubstr("--vary")));
  const nlohmann::json tested = results(compare({"spared.yaml", "--vary=model.dropout=0,0.2", "--on=test"}));
  EXPECT_EQ(tested["test_sets"][0]["sentences"], 12);
  EXPECT_TRUE(mentions(tested["warnings"].dump(), {"--vary are ranked on test data"}));

  EXPECT_EQ(results(compare({"tiny.yaml", "--on=valid"}))["on"], "valid");
  EXPECT_FALSE(std::filesystem::exists(folder / "out/runs/tiny/test"));
}

TEST_F(Compare, GroupsSeedsThatWereTrainedElsewhere) {
  for (const std::string run : {"1", "2", "3"}) {
    const std::string dropout = run == "3" ? "0.3" : "0.1";
    const Outcome outcome = tolk({"train", "tiny.yaml", "--set=training.seed=" + run,
                                  "--set=model.dropout=" + dropout, "--out", run, "--threads=1"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }
  EXPECT_TRUE(
      mentions(read_bytes(folder / "1/progress.html"), {"Finished", "4 updates", "<svg", "validation"}));
  expect_refusal(compare({"a=1,./1"}), 2, {"twice"});
  expect_refusal(compare({"a=1,tiny.yaml"}), 2, {"--seeds"});
  const Outcome outcome = compare({"same=1,2", "mixed=2,3"});
  const nlohmann::json grouped = results(outcome);
  EXPECT_EQ(grouped["systems"][0]["name"], "same");
  EXPECT_EQ(grouped["systems"][0]["training_by_seed"].size(), 2);
  EXPECT_EQ(grouped["test_sets"][0]["systems"][1]["chrf"]["by_seed"][0],
            grouped["test_sets"][0]["systems"][0]["chrf"]["by_seed"][1]);
  EXPECT_TRUE(mentions(grouped["warnings"].dump(), {"The runs of mixed differ in model.dropout"}));
  EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("data.train:")));
}

TEST_F(Compare, TestsAnOutsideMetricsScores) {
  std::string text;
  std::string low;
  std::string high;
  for (int line = 0; line < 20; ++line) {
    text += "a b c d\n";
    low += std::to_string(line / 100.0) + "\r\n";
    high += std::to_string(line / 100.0 + 0.01 * (line % 3)) + '\n';
  }
  for (const auto& [name, bytes] : {std::pair("text", text),
                                    {"low", low},
                                    {"high", high},
                                    {"long", low + "0.5\n"},
                                    {"bad", "0,5\n" + low}})
    folder.write(name, bytes);
  const auto with = [&](const std::string& scores) {
    return compare({"--source=text", "--reference=text", "--system=a=text", "--system=b=text",
                    "--scores=comet:a=low", "--scores=" + scores});
  };
  expect_refusal(with("comet:c=high"), 2, {"names no system", "a, b"});
  expect_refusal(with("other:b=high"), 2, {"comet of b needs 1 file"});
  expect_refusal(with("comet:b=long"), 1, {"long has 21"});
  expect_refusal(with("comet:b=bad"), 1, {"bad, line 1", "'0,5'"});
  const nlohmann::json test = results(with("comet:b=high"))["test_sets"][0];
  EXPECT_NEAR(test["systems"][0]["outside"]["comet"]["score"].get<double>(), 0.095, 1e-9);
  EXPECT_NEAR(test["pairs"][0]["outside"]["comet"]["gap"].get<double>(), -0.0095, 1e-9);
  EXPECT_EQ(test["pairs"][0]["outside"]["comet"]["significant"], true);
  EXPECT_TRUE(mentions(read_bytes(folder / "out/tables/main.tex"),
                       {"0.095\\makebox[4.5pt][l]{\\textsuperscript{$\\dagger$}}", "\\caption{",
                        "\\label{tab:main}", "95\\% confidence"}));
}

TEST_F(Compare, RefusesWhatTuningCannotJudge) {
  expect_refusal(compare({"tiny.yaml", "--tune=training.seed=1,2"}), 2, {"--seeds"});
  expect_refusal(compare({"tiny.yaml", "--tune=decoding.beam=1,2"}), 2, {"--on valid"});
  expect_refusal(compare({"tiny.yaml", "--tune=model.dropout=0.1,7"}), 1, {"model.dropout"});
  expect_refusal(compare({"tiny.yaml", "--tune=model.dropout=0,0.1", "--set=data.valid=none"}), 1,
                 {"data.valid"});
  expect_refusal(compare({"tiny.yaml", "--tune=model.decoder.dim=8,16", "--match=parameters"}), 2,
                 {"--match sets"});
  expect_refusal(compare_on_pairs({"lstm", "tiny.yaml", "--match=seconds"}), 2, {"no training log"});
}

TEST_F(Compare, CanPickTheBestModelByChrf) {
  ASSERT_EQ(tolk({"train", "tiny.yaml", "--set=training.best_by=chrf", "--set=training.updates=40",
                  "--out=run", "--threads=1"})
                .status,
            0);
  std::istringstream lines(read_bytes(folder / "run/metrics.jsonl"));
  double best = -1;
  for (std::string line; std::getline(lines, line);) {
    const nlohmann::json event = nlohmann::json::parse(line);
    if (event["event"] != "validation" || event["chrf"] == best) continue;
    EXPECT_EQ(event["best"], event["chrf"] > best) << line;
    best = std::max<double>(best, event["chrf"]);
  }
  EXPECT_GT(best, 0);
}

TEST_F(Compare, NamesTheMixerOfATransformer) {
  const std::string stack = "{type: transformer, layers: 1, dim: 8, mixer: lstm}";
  results(compare({"tiny.yaml", "--set=model.encoder=" + stack, "--set=model.decoder=" + stack}));
  EXPECT_TRUE(mentions(read_bytes(folder / "out/tables/fairness.csv"), {"transformer (lstm)"}));
}

TEST_F(Compare, SystemsGetTheSameKindOfDefaults) {
  folder.write("text.yaml", R"(
data:
  train: {generate: reverse, pairs: 10, min_length: 2, max_length: 3, symbols: 3}
  test: {generate: reverse, pairs: 12, min_length: 2, max_length: 3, symbols: 3}
decoding: {beam: 1, max_length: 4}
)");
  for (const std::string cell : {"gru", "lstm"}) {
    folder.write(cell + ".yaml", fmt::format("extends: text.yaml\nmodel: {{encoder: {0}, decoder: {0}}}\n",
                                             "{type: rnn, layers: 1, dim: 8, cell: " + cell + '}'));
  }
  const auto optimizers = [&](const Outcome& outcome) {
    const nlohmann::json systems = results(outcome)["systems"];
    std::vector<std::string> names;
    for (const nlohmann::json& system : systems) {
      const std::filesystem::path recipe =
          folder / "out/runs" / system["name"].get<std::string>() / "recipe.yaml";
      names.push_back(Section::read(recipe).flattened().at("training.optimizer"));
    }
    std::filesystem::remove_all(folder / "out");
    return names;
  };
  // --match gives the second recipe a budget, and only one of the last two has a shape.
  EXPECT_THAT(optimizers(compare({"gru.yaml", "lstm.yaml", "--match=seconds"})),
              testing::ElementsAre("muon", "muon"));
  EXPECT_THAT(optimizers(compare({"text.yaml", "lstm.yaml", "--set=training.updates=1"})),
              testing::ElementsAre("adamw", "adamw"));

  const nlohmann::json mixed = results(compare({"gru.yaml", "--vary=training.optimizer=muon,adamw"}));
  EXPECT_TRUE(mentions(mixed["warnings"].dump(), {"different optimisers"}));
  EXPECT_TRUE(mentions(mixed["methods"].dump(), {"both directions", "the last weights"}));
}

TEST_F(Compare, EveryTableFitsAColumnOfAnArticle) {
  if (std::system("kpsewhich booktabs.sty >/dev/null 2>&1") != 0)
    GTEST_SKIP() << "needs pdflatex and booktabs";
  results(compare({"A_long_name_with_WIDE_MW_letters&%=tiny.yaml", "--tune=model.dropout=0,0.1",
                   "--vary=decoding.beam=1,2,3,4,5,6", "--seeds=2"}));
  // Such weak models write letters of any script, for which pdflatex has no font. Those are set as an M.
  std::string article = R"(\documentclass[twocolumn]{article}\usepackage{booktabs}
\makeatletter\def\UTFviii@undefined@err#1{M}\makeatother\begin{document})";
  for (const auto& file : std::filesystem::directory_iterator(folder / "out/tables")) {
    if (file.path().extension() == ".tex")
      article += "\n\n\\noindent\\input{out/tables/" + file.path().filename().string() + '}';
  }
  folder.write("article.tex", article + "\\end{document}\n");
  const std::string command =
      "cd '" + folder.path().string() + "' && pdflatex -halt-on-error article.tex </dev/null >/dev/null";
  EXPECT_EQ(std::system(command.c_str()), 0) << read_bytes(folder / "article.log");
  EXPECT_THAT(read_bytes(folder / "article.log"), testing::Not(testing::HasSubstr("Overfull")));
}

}  // namespace
}  // namespace tolk
