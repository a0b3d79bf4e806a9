#include <fmt/core.h>
#include <gtest/gtest.h>

#include <csignal>
#include <fstream>

#include "cli/program.h"
#include "models/architectures.h"
#include "store/model_folder.h"
#include "support/errors.h"

namespace tolk {
namespace {

class SeveralRanks : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  void SetUp() override {
#ifdef TOLK_MPIRUN
    mpirun = TOLK_MPIRUN;
#else
    GTEST_SKIP() << "needs a build with MPI";
#endif
  }

  // MPI leaves memory unfreed, and here its ranks must not spin, since they share cores with other tests.
  Launch on_ranks(int count) const {
    return {.environment = {"ASAN_OPTIONS=detect_leaks=0", "OMPI_MCA_mpi_yield_when_idle=1"},
            .launcher = {mpirun, "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca",
                         "btl", "self,vader", "--mca", "pml", "ob1", "-n", std::to_string(count)}};
  }

  Words training(const std::string& run, const Words& keys = {}, int threads = 1) const {
    Words words = {"train", recipe, "--out", folder / run, "--threads", std::to_string(threads)};
    for (const std::string& key : keys) words.push_back("--set=" + key);
    return words;
  }

  double greatest_difference(const std::string& one, const std::string& other) const {
    const StoredModel first = load_model(folder / one, architectures());
    const StoredModel second = load_model(folder / other, architectures());
    const auto values = second.model->parameters().values();
    double most = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      most = std::max<double>(most, std::abs(values[i] - first.model->parameters().values()[i]));
    return most;
  }

  static std::vector<pid_t> ranks_of(const RunningTolk& job) {
    std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", job.pid()));
    return {std::istream_iterator<pid_t>(children), {}};
  }

  std::string mpirun;
  TemporaryFolder folder;
  // Epsilon is large so that a gradient of pure rounding, such as a key's bias has, moves nothing.
  std::string recipe = folder.write("tiny.yaml", R"(
data:
  train: {generate: reverse, pairs: 200, min_length: 1, max_length: 12, symbols: 4}
  valid: none
model:
  encoder: {layers: 1, dim: 8, heads: 2}
  decoder: {layers: 1, dim: 8, heads: 2}
  dropout: 0
training: {updates: 40, batch_tokens: 40, worker_tokens: 10, log_updates: 1, checkpoint_updates: 5, schedule: constant,
           warmup_updates: 0, epsilon: 1e-3}
)");
};

TEST_F(SeveralRanks, EqualOneProcessWithinRounding) {
  ASSERT_EQ(run_tolk(training("alone")).status, 0);
  const Outcome outcome = run_tolk(training("ranks"), on_ranks(3));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(mentions(outcome.err, {"3 threads of 3 ranks"}));
  EXPECT_EQ(outcome.err.find("Training "), outcome.err.rfind("Training "));
  EXPECT_LT(greatest_difference("alone", "ranks"), 1e-4);
  EXPECT_TRUE(mentions(run_tolk(training("ranks"), on_ranks(2)).err, {"finished after 40 updates"}));
}

TEST_F(SeveralRanks, OfOneThreadEqualAsManyThreadsExactly) {
  const Words keys = {"model.dropout=0.2",         "training.optimizer=muon",
                      "data.valid.hold_out=5",     "training.validation_updates=2",
                      "training.patience=2",       "training.updates=500",
                      "training.learning_rate=0.3"};
  EXPECT_TRUE(mentions(run_tolk(training("threads", keys, 2)).err, {"Stopping early"}));
  EXPECT_EQ(run_tolk(training("ranks", keys), on_ranks(2)).status, 0);
  EXPECT_EQ(greatest_difference("threads", "ranks"), 0);
}

TEST_F(SeveralRanks, AllTakeTheDefaultsThatTheFirstChose) {
  const Words no_budget = {"training.updates=none", "data.train.pairs=4"};
  EXPECT_TRUE(mentions(run_tolk(training("threads", no_budget, 2)).err, {"training.optimizer: muon"}));
  EXPECT_EQ(run_tolk(training("ranks", no_budget), on_ranks(2)).status, 0);
  EXPECT_EQ(greatest_difference("threads", "ranks"), 0);
}

TEST_F(SeveralRanks, EndTogetherOnTheFirstOnesClock) {
  EXPECT_EQ(
      run_tolk(training("run", {"training.updates=none", "training.minutes=0.001"}), on_ranks(2)).status, 0);
}

TEST_F(SeveralRanks, EndWhenOneIsKilledOrStoppedAndResumeWithAnotherCount) {
  const Words endless = {"training.updates=1000000", "training.learning_rate=0.0001"};
  for (const int signal : {SIGKILL, SIGTERM}) {
    const std::string run = std::to_string(signal);
    RunningTolk job(training(run, endless), on_ranks(2));
    RunningTolk::await_file(folder / run / "metrics.jsonl", R"("update":7,)");
    kill(ranks_of(job).at(1), signal);
    const Outcome ended = job.finish();
    EXPECT_NE(ended.status, 0);
    EXPECT_TRUE(mentions(ended.err, {signal == SIGKILL ? "signal 9" : "with a checkpoint"}));

    const auto logged = std::ranges::count(read_bytes(folder / run / "metrics.jsonl"), '\n');
    const Words rest = {fmt::format("training.updates={}", logged + 10), endless.back()};
    const Outcome resumed = run_tolk(training(run, rest), on_ranks(3));
    EXPECT_EQ(resumed.status, 0);
    EXPECT_TRUE(mentions(resumed.err, {"Resuming after update"}));
    run_tolk(training(run + "-alone", rest));
    EXPECT_LT(greatest_difference(run, run + "-alone"), 1e-4);
  }
}

TEST_F(SeveralRanks, EndWhenTheFirstFails) {
  folder.write("full/other", "");
  const Outcome outcome = run_tolk(training("full"), on_ranks(2));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"no run that can be resumed"}));
}

}  // namespace
}  // namespace tolk
