#include <fmt/core.h>
#include <gtest/gtest.h>

#include <csignal>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/threads.h"
#include "models/architectures.h"
#include "program.h"
#include "store/model_folder.h"
#include "support/errors.h"

namespace tolk {
namespace {

// A class exercise of 50 pairs.
class TrainCommand : public testing::Test {
 protected:
  TrainCommand() {
    using Words = std::vector<std::pair<std::string, std::string>>;
    const Words animals = {
        {"dog", "Hund"}, {"bird", "Vogel"}, {"fox", "Fuchs"}, {"bear", "Bär"}, {"fish", "Fisch"}};
    const Words verbs = {{"eats", "frisst"},
                         {"sleeps", "schläft"},
                         {"waits", "wartet"},
                         {"plays", "spielt"},
                         {"swims", "schwimmt"}};
    for (const auto& [animal, tier] : animals) {
      for (const auto& [verb, german_verb] : verbs) {
        english += fmt::format("The {0} {1} today.\nThe {0} {1} here.\n", animal, verb);
        german += fmt::format("Der {0} {1} heute.\nDer {0} {1} hier.\n", tier, german_verb);
      }
    }
    folder.write("zoo/a.en", english);
    folder.write("zoo/a.de", german);
  }

  std::vector<std::string> command(const std::string& out,
                                   const std::vector<std::string>& assignments = {}) const {
    std::vector<std::string> words = {"train", recipe, "--out", folder / out, "--threads", "1"};
    for (const std::string& assignment : assignments) words.insert(words.end(), {"--set", assignment});
    return words;
  }

  std::vector<nlohmann::json> events(const std::string& out) const {
    std::istringstream lines(read_bytes(folder / out / "metrics.jsonl"));
    std::vector<nlohmann::json> result;
    for (std::string line; std::getline(lines, line);) result.push_back(nlohmann::json::parse(line));
    return result;
  }

  TemporaryFolder folder;
  std::string english;
  std::string german;
  std::string recipe = folder.write("zoo/tiny.yaml", R"(
data:
  languages: [en, de]
  train: {source: a.en, target: a.de}
  test: {source: a.en, target: a.de}
vocabulary: {size: 8000}
model:
  encoder: {layers: 1, dim: 32}
  decoder: {layers: 1, dim: 32}
training: {updates: 200, batch_tokens: 100, learning_rate: 0.01, log_updates: 10}
)");
};

TEST_F(TrainCommand, LearnsAClassExercise) {
  const Outcome trained = run_tolk({"train", "zoo/tiny.yaml", "--threads", "1"}, {.folder = folder.path()});
  ASSERT_EQ(trained.status, 0) << trained.err;
  EXPECT_EQ(trained.out, "");
  EXPECT_TRUE(mentions(trained.err, {"pieces", "Too few pairs", "Test set: BLEU 100.00"}));
  EXPECT_EQ(run_tolk({"translate", folder / "runs/zoo-tiny"}, {.input = english}).out, german);
  EXPECT_EQ(read_bytes(folder / "runs/zoo-tiny/test/translation.txt"), german);

  const int pieces = load_model(folder / "runs/zoo-tiny", architectures()).vocabularies.target.size();
  EXPECT_TRUE(mentions(trained.err, {fmt::format("only {} pieces, not the 8000", pieces)}));

  const nlohmann::json end = events("runs/zoo-tiny").back();
  EXPECT_EQ(end["event"], "end");
  EXPECT_EQ(end["updates"], 200);
  for (const char* key :
       {"epochs", "parameters", "train_seconds", "target_tokens_per_second", "peak_memory_mb"}) {
    EXPECT_GT(end[key], 0) << key;
  }

  // The same text in another folder is the same data.
  std::filesystem::copy(folder / "zoo", folder / "moved");
  const Outcome moved = run_tolk({"train", recipe, "--set", "data.dir=moved"}, {.folder = folder.path()});
  EXPECT_EQ(moved.status, 0);
  EXPECT_TRUE(mentions(moved.err, {"Changed: data.dir"}));
  const Outcome again = run_tolk({"train", recipe, "--set", "data.dir=moved"}, {.folder = folder.path()});
  EXPECT_EQ(again.status, 0);
  EXPECT_TRUE(mentions(again.err, {"finished after 200 updates"}));
}

TEST_F(TrainCommand, SignalsAndKillsLoseNothing) {
  // With a budget that is never reached, no run can end before its signal comes.
  const std::vector<std::string> endless = {"training.updates=100000000", "training.schedule=constant",
                                            "training.warmup_updates=0", "training.checkpoint_updates=7",
                                            "data.test=none"};
  int update = 0;
  for (const int signal : {SIGKILL, SIGTERM, SIGKILL, SIGINT, SIGHUP}) {
    RunningTolk running(command("broken", endless), {.launcher = with_default_signals});
    RunningTolk::await_file(folder / "broken/metrics.jsonl", fmt::format("\"update\":{},", update + 20));
    running.send_signal(signal);
    const Outcome outcome = running.finish();
    EXPECT_EQ(outcome.status, signal == SIGKILL ? 128 + SIGKILL : 1);
    EXPECT_TRUE(signal == SIGKILL || mentions(outcome.err, {"checkpoint", "same command again"}))
        << outcome.err;
    update = events("broken").back()["update"];
  }

  std::vector<std::string> finite = endless;
  finite.push_back(fmt::format("training.updates={}", update + 20));
  ASSERT_EQ(run_tolk(command("broken", finite)).status, 0);
  ASSERT_EQ(run_tolk(command("whole", finite)).status, 0);
  EXPECT_TRUE(read_bytes(folder / "broken/model/model.safetensors") ==
              read_bytes(folder / "whole/model/model.safetensors"));
  EXPECT_EQ(events("broken").size(), events("whole").size());
}

TEST_F(TrainCommand, ASecondOneOnALiveRunIsRefused) {
  const std::vector<std::string> endless = {"training.updates=100000000", "training.log_updates=1"};
  RunningTolk first(command("run", endless));
  RunningTolk::await_file(folder / "run/metrics.jsonl", "\"update\":1,");
  std::filesystem::create_directory_symlink(folder / "run", folder / "link");
  for (const std::string out : {"run", "link"}) {
    const Outcome second = run_tolk(command(out, endless));
    EXPECT_EQ(second.status, 1);
    EXPECT_TRUE(mentions(second.err, {"another process is training", out}));
  }
  first.send_signal(SIGTERM);
  EXPECT_TRUE(mentions(first.finish().err, {"same command again"}));
  int update = 0;
  for (const nlohmann::json& event : events("run")) EXPECT_EQ(event["update"], ++update);
}

TEST_F(TrainCommand, TakesTheThreadsThatItMayUseUnlessTold) {
  std::vector<std::string> words = {"train", recipe,           "--set", "training.updates=1",
                                    "--set", "data.test=none", "--out", folder / "a"};
  ASSERT_EQ(run_tolk(words, {.launcher = {"/usr/bin/env", "--unset=OMP_NUM_THREADS"}}).status, 0);
  EXPECT_EQ(events("a").back()["threads"], available_threads());
  for (const int threads : {1, 3}) {
    words.back() = folder / std::to_string(threads);
    ASSERT_EQ(run_tolk(words, {.environment = {fmt::format("OMP_NUM_THREADS={}", threads)}}).status, 0);
    EXPECT_EQ(events(std::to_string(threads)).back()["threads"], threads);
  }
  words.back() = folder / "b";
  words.insert(words.end(), {"--threads", std::to_string(available_threads() + 1)});
  ASSERT_EQ(run_tolk(words, {.environment = {"OMP_NUM_THREADS=1"}}).status, 0);
  EXPECT_EQ(events("b").back()["threads"], available_threads() + 1);
}

TEST_F(TrainCommand, ValuesThatCannotWorkAreRefusedBeforeTheCorpusIsRead) {
  for (const auto& [assignment, parts] : std::map<std::string, std::vector<std::string>>{
           {"model.encoder={dim: 100, heads: 8}", {"model.encoder.dim", "100", "model.encoder.heads", "8"}},
           {"model.decoder.layers=0", {"model.decoder.layers", "0"}},
           {"training.batch_tokens=many", {"training.batch_tokens", "many"}},
           {"model.encoder.cell=lstm", {"unknown key model.encoder.cell"}},
           {"training={seed: 1, seed: 2}", {"seed is given twice"}}}) {
    const Outcome outcome = run_tolk(command("run", {assignment, "data.dir=/nowhere"}));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(mentions(outcome.err, parts));
    EXPECT_TRUE(mentions(outcome.err, {"--set " + assignment}));
  }
}

TEST_F(TrainCommand, BadInputLeavesNoRunFolder) {
  const Outcome misspelt = run_tolk(command("run", {"training.epocs=3", "data.dir=/nowhere"}));
  EXPECT_EQ(misspelt.status, 1);
  EXPECT_TRUE(mentions(misspelt.err, {"--set training.epocs=3", "epochs"}));
  EXPECT_EQ(run_tolk(command("run", {"training.epochs"})).status, 2);

  folder.write("zoo/a.de", german + "Eins mehr.\n");
  const Outcome unequal = run_tolk(command("run"));
  EXPECT_EQ(unequal.status, 1);
  EXPECT_TRUE(mentions(unequal.err, {"a.en", "50", "a.de", "51"}));
  EXPECT_FALSE(std::filesystem::exists(folder / "run"));
}

TEST_F(TrainCommand, TheTargetLanguageChoosesTheTokeniserOfValidation) {
  const Outcome outcome =
      run_tolk(command("run", {"data.languages=[en, zh]", "data.valid.hold_out=3", "training.updates=2"}));
  EXPECT_TRUE(mentions(outcome.err, {"update 2: validation loss", "BLEU (tok:zh)"}));
}

TEST_F(TrainCommand, TheAdviceAfterDivergenceAndAfterAUselessRunWorks) {
  std::vector<std::string> keys = {"training.clip_norm=none", "training.weight_decay=1",
                                   "training.warmup_updates=0", "training.updates=100",
                                   "training.learning_rate=10"};
  const std::vector<std::string> advice = {"lower training.learning_rate", "another --out"};
  const Outcome diverged = run_tolk(command("diverged", keys));
  EXPECT_EQ(diverged.status, 1);
  EXPECT_TRUE(mentions(diverged.err, {"training diverged"}) && mentions(diverged.err, advice))
      << diverged.err;

  keys.back() = "training.learning_rate=1";
  const Outcome useless = run_tolk(command("useless", keys));
  EXPECT_TRUE(mentions(useless.err, {"next to nothing"}) && mentions(useless.err, advice)) << useless.err;

  keys.back() = "training.learning_rate=0.005";
  const Outcome good = run_tolk(command("good", keys));
  EXPECT_EQ(good.status, 0);
  EXPECT_FALSE(mentions(good.err, {"next to nothing"}));
}

TEST_F(TrainCommand, TheAdviceAfterRunningOutOfMemoryWorks) {
  if (TOLK_SANITIZED) GTEST_SKIP() << "AddressSanitizer cannot start with a limit on address space";
  const Launch cramped = {.launcher = {"/usr/bin/env", "prlimit", "--as=600000000"}};
  std::vector<std::string> keys = {
      "data.train={generate: reverse, pairs: 1000, min_length: 40, max_length: 40}",
      "data.test=none",
      "data.valid=none",
      "model.encoder={dim: 8, heads: 1, head_dim: 1024, ffn: 4096}",
      "training.updates=1",
      "training.batch_tokens=40000",
      "training.micro_batch_tokens=40000"};
  EXPECT_TRUE(mentions(run_tolk(command("run", keys), cramped).err,
                       {"out of memory", "Lower training.micro_batch_tokens"}));
  keys.back() = "training.micro_batch_tokens=500";
  ASSERT_EQ(run_tolk(command("run", keys), cramped).status, 0);

  std::string text;
  for (int word = 1; word <= 50'000; ++word) text += word % 50 == 0 ? "a\n" : "a ";
  std::vector<std::string> words = {
      "translate",      folder / "run",         "-i", folder.write("in", text), "--threads=1", "--beam=1",
      "--max-length=1", "--batch-tokens=100000"};
  EXPECT_TRUE(mentions(run_tolk(words, cramped).err, {"out of memory", "--batch-tokens"}));
  words.back() = "--batch-tokens=500";
  EXPECT_EQ(run_tolk(words, cramped).status, 0);
}

}  // namespace
}  // namespace tolk
