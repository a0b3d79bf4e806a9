// Kills and full disks. TOLK_TRIALS=100 makes that many kills at random moments, and a tenth as many of each
// fault in each kind of write.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "base/progress.h"
#include "base/random.h"
#include "models/architectures.h"
#include "program.h"
#include "store/model_folder.h"
#include "support/errors.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

int kill_trials() {
  const char* count = std::getenv("TOLK_TRIALS");
  return count == nullptr ? 5 : std::stoi(count);
}

std::string metrics_without_times(const std::string& metrics) {
  std::istringstream lines(metrics);
  std::string result;
  for (std::string line; std::getline(lines, line);) {
    nlohmann::json event = nlohmann::json::parse(line);
    for (const char* key : {"train_seconds", "cpu_seconds", "target_tokens_per_second", "peak_memory_mb"})
      event.erase(key);
    result += event.dump() + "\n";
  }
  return result;
}

std::string page_without_time(std::string page) {
  const std::size_t end = page.find(" of training");
  const std::size_t begin = page.rfind(' ', end - 1);
  return page.erase(begin, end - begin);
}

// A checkpoint's header holds times too.
std::string tensors_alone(const std::string& checkpoint) {
  std::uint64_t header = 0;
  std::memcpy(&header, checkpoint.data(), sizeof header);
  return checkpoint.substr(sizeof header + header);
}

// All below a folder, hidden files too, apart from times and older checkpoints.
std::map<std::string, std::string> lasting_contents(const fs::path& folder) {
  std::map<std::string, std::string> contents;
  fs::path newest;
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    if (path.filename().string().starts_with("update-")) {
      newest = std::max(newest, path);
      continue;
    }
    const std::string bytes = fs::is_directory(path) ? "" : read_bytes(path);
    contents[path.lexically_relative(folder)] = path.extension() == ".jsonl"  ? metrics_without_times(bytes)
                                                : path.extension() == ".html" ? page_without_time(bytes)
                                                                              : bytes;
  }
  if (!newest.empty()) contents[newest.filename()] = tensors_alone(read_bytes(newest));
  return contents;
}

enum class Fault { full_disk, kill };

// One command that writes below `disk`. failing_disk/failing_disk.cpp says what a step is.
class Faults : public testing::Test {
 protected:
  std::vector<std::string> training(const fs::path& run) const {
    return {"train", recipe, "--out", run, "--threads", "1"};
  }

  Outcome run_on_disk(const std::vector<std::string>& command,
                      const std::string& setting = "DISK_FINE=1") const {
    const std::vector<std::string> environment = {"LD_PRELOAD=" TOLK_FAILING_DISK,
                                                  "ASAN_OPTIONS=verify_asan_link_order=0",
                                                  "DISK_FOLDER=" + disk.string(), setting};
    return run_tolk(command, {.environment = environment});
  }

  // `out` is then a copy of `start`, if there is one.
  void clear_disk(const fs::path& start = {}) const {
    fs::remove_all(disk);
    fs::create_directory(disk);
    if (!start.empty()) fs::copy(start, out, fs::copy_options::recursive);
  }

  // Notes what an undisturbed run leaves, and its steps.
  void rehearse(const std::vector<std::string>& command, const fs::path& start = {}) {
    clear_disk(start);
    const Outcome outcome = run_on_disk(command);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    expected = lasting_contents(disk);
    steps.clear();
    std::istringstream lines(outcome.err);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("disk: ")) steps.push_back(line);
    }
  }

  // Of the many writes that fill one file, only the first and the last count.
  std::vector<int> steps_that_mention(const std::string& part) const {
    std::vector<int> found;
    for (int step = 0; step < std::ssize(steps); ++step) {
      const bool inner = step > 0 && step + 1 < std::ssize(steps) && steps[step - 1] == steps[step] &&
                         steps[step + 1] == steps[step];
      if (!inner && steps[step].find(part) != std::string::npos) found.push_back(step);
    }
    EXPECT_FALSE(found.empty()) << part;
    return found;
  }

  void for_each_fault_in(const std::string& kind, const std::function<void(Fault, int step)>& trial) const {
    for (const Fault fault : {Fault::full_disk, Fault::kill}) {
      std::vector<int> chosen = steps_that_mention(kind);
      Random(steps.size()).fork(kind.size()).fork(static_cast<int>(fault)).shuffle(chosen);
      chosen.resize(std::min<std::size_t>(chosen.size(), (kill_trials() + 9) / 10));
      for (const int step : chosen) {
        SCOPED_TRACE(
            fmt::format("{} at step {}, {}", fault == Fault::kill ? "killed" : "full", step, steps[step]));
        trial(fault, step);
      }
      fmt::print("{} {} in {}\n", chosen.size(), fault == Fault::kill ? "kills" : "full disks", kind);
    }
  }

  void strike(const std::vector<std::string>& command, Fault fault, int step) const {
    const Outcome outcome =
        run_on_disk(command, fmt::format("DISK_{}_AT={}", fault == Fault::kill ? "KILL" : "FULL", step));
    EXPECT_EQ(outcome.status, fault == Fault::kill ? 128 + SIGKILL : 1);
    if (fault == Fault::kill) return;
    const std::string message =
        outcome.err.substr(std::min(outcome.err.rfind("error: "), outcome.err.size()));
    EXPECT_TRUE(mentions(message, {disk, "No space left"}));
  }

  void expect_as_rehearsed(const fs::path& place) const {
    std::map<std::string, std::string> contents = lasting_contents(place);
    for (const auto& [name, bytes] : expected) {
      const auto found = contents.extract(name);
      EXPECT_TRUE(found && found.mapped() == bytes) << name << " is missing or differs";
    }
    for (const auto& [name, bytes] : contents) ADD_FAILURE() << name << " was left behind";
  }

  void expect_recovery(const std::vector<std::string>& command) const {
    const Outcome outcome = run_on_disk(command);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_FALSE(mentions(outcome.err, {"passing over"}));
    expect_as_rehearsed(disk);
  }

  // Once a model has been saved, there always is one.
  void expect_run_to_open() const {
    const bool saved =
        fs::exists(out / "metrics.jsonl") && mentions(read_bytes(out / "metrics.jsonl"), {R"("best":true)"});
    if (saved || fs::exists(out / "model")) {
      EXPECT_NO_THROW(load_model(out, architectures()));
    }
  }

  // Import and export. The second fault comes while the folder of an earlier run is being replaced.
  void expect_whole_folder_or_none(const std::vector<std::string>& command) {
    rehearse(command);
    const auto whole = lasting_contents(out);
    for_each_fault_in("out", [&](Fault fault, int step) {
      clear_disk();
      strike(command, fault, step);
      EXPECT_TRUE(!fs::exists(out) || lasting_contents(out) == whole);
      expect_recovery(command);
      strike(command, fault, step);
      if (fault == Fault::kill) fs::remove_all(out / ".tolk.partial");
      EXPECT_TRUE(lasting_contents(out) == whole);
    });
  }

  TemporaryFolder folder;
  fs::path disk = folder / "disk";
  fs::path out = disk / "out";
  std::string sample = source_path("tests/samples/models/format-2/marian");
  std::string recipe = folder.write("tiny.yaml", R"(
data:
  train: {generate: reverse, pairs: 40, min_length: 2, max_length: 4, symbols: 4}
  valid: {generate: reverse, pairs: 4, min_length: 2, max_length: 4, symbols: 4}
  test: {generate: reverse, pairs: 4, min_length: 2, max_length: 4, symbols: 4}
model:
  encoder: {layers: 1, dim: 8, heads: 2}
  decoder: {layers: 1, dim: 8, heads: 2}
training:
  {epochs: 3, batch_tokens: 40, learning_rate: 0.02, log_updates: 1, checkpoint_updates: 2, validation_updates: 3,
   best_by: loss}
decoding: {beam: 1, max_length: 5}
)");
  std::vector<std::string> steps;
  std::map<std::string, std::string> expected;
};

TEST_F(Faults, AKillAtAnyMomentLosesNothing) {
  const Stopwatch watch;
  rehearse(training(out));
  double seconds = watch.seconds();
  clear_disk();

  const fs::path copy = folder / "copy";
  int kills = 0;
  int inside_writes = 0;
  for (int draw = 0; kills < kill_trials(); ++draw) {
    const bool fresh = !fs::exists(out);
    const double delay = seconds * Random().uniform(draw);
    RunningTolk running(training(out));
    std::this_thread::sleep_for(std::chrono::duration<double>(delay));
    running.send_signal(SIGKILL);
    if (const Outcome outcome = running.finish(); outcome.status != 128 + SIGKILL) {
      ASSERT_EQ(outcome.status, 0) << outcome.err;
      expect_as_rehearsed(disk);
      clear_disk();
      if (fresh) seconds = delay;  // The rehearsal was slower.
      continue;
    }
    if (!fs::exists(out)) continue;  // The program had not started yet.

    ++kills;
    inside_writes += std::ranges::any_of(fs::recursive_directory_iterator(out),
                                         [](const fs::path& path) { return path.extension() == ".partial"; });
    expect_run_to_open();
    // A copy is resumed to its end, and the run itself goes on to be killed again.
    fs::remove_all(copy);
    fs::copy(disk, copy, fs::copy_options::recursive);
    const Outcome resumed = run_tolk(training(copy / "out"));
    ASSERT_EQ(resumed.status, 0) << resumed.err;
    expect_as_rehearsed(copy);
    if (mentions(resumed.err, {"finished after"})) clear_disk();
  }
  fmt::print("{} kills, of which {} left a file half written\n", kills, inside_writes);
}

TEST_F(Faults, InEachKindOfWriteOfARunLoseNothing) {
  rehearse(training(out));
  for (const char* kind : {"mkdir", "fsync", "run.yaml", "recipe.yaml", "checkpoints/.vocabulary",
                           "metrics.jsonl", "update-", ".model.", "model/.tolk.", ".test."}) {
    for_each_fault_in(kind, [&](Fault fault, int step) {
      clear_disk();
      strike(training(out), fault, step);
      expect_run_to_open();
      if (fault == Fault::full_disk && fs::exists(out / "metrics.jsonl")) {
        EXPECT_NO_THROW(metrics_without_times(read_bytes(out / "metrics.jsonl")));
      }
      expect_recovery(training(out));
    });
  }
}

TEST_F(Faults, WhileAFinishedRunIsChangedLoseNothing) {
  const fs::path before = folder / "before";
  ASSERT_EQ(run_tolk(training(before)).status, 0);
  std::vector<std::string> command = training(out);
  command.insert(command.end(), {"--set", "training.epochs=4", "--set", "decoding.beam=2"});
  rehearse(command, before);
  for_each_fault_in("out", [&](Fault fault, int step) {
    clear_disk(before);
    strike(command, fault, step);
    expect_run_to_open();
    expect_recovery(command);
  });
}

TEST_F(Faults, AModelThatAnEarlierVersionLeftAsideIsPutBack) {
  rehearse(training(out));
  fs::rename(out / "model", out / ".model.old");
  expect_recovery(training(out));
}

TEST_F(Faults, InExportToAnEmptyFolderLeaveNoModelUntilItIsWhole) {
  const fs::path empty = folder / "empty";
  fs::create_directory(empty);
  const std::vector<std::string> command = {"export", sample, "--format", "tolk", "--out", out};
  rehearse(command, empty);
  for (const int step : steps_that_mention("rename /out/.tolk.partial/")) {
    clear_disk(empty);
    strike(command, Fault::kill, step);
    EXPECT_FALSE(fs::exists(out / "config.yaml"));
    expect_recovery(command);
  }
}

TEST_F(Faults, InImportLeaveAWholeModelOrNone) {
  expect_whole_folder_or_none({"import", source_path("tests/samples/transformers/t5"), "--out", out});
}

TEST_F(Faults, InExportLeaveAWholeModelOrNone) {
  expect_whole_folder_or_none({"export", sample, "--format", "transformers", "--out", out});
  expect_whole_folder_or_none({"export", sample, "--format", "tolk", "--precision", "int8", "--out", out});
}

// A translation over an older one.
class OutputFaults : public Faults {
 protected:
  OutputFaults() {
    std::string lines;
    for (int line = 0; line < 600; ++line) lines += "a dog and the cat\n";
    // Small batches make for many writes.
    command = {
        "translate",         sample,       "-i", folder.write("in.txt", lines), "-o", out, "--max-length=4",
        "--batch-tokens=40", "--threads=1"};
  }

  // Says whether it is the old one.
  bool expect_old_or_whole() const {
    const std::string found = read_bytes(out);
    EXPECT_TRUE(found == "old\n" || found == expected.at("out"));
    return found == "old\n";
  }

  fs::path old = folder.write("old", "old\n");
  std::vector<std::string> command;
};

TEST_F(OutputFaults, AtEachStepLeaveTheOldFileOrTheWholeNewOne) {
  rehearse(command, old);
  for (const int step : steps_that_mention("out")) {
    for (const Fault fault : {Fault::full_disk, Fault::kill}) {
      clear_disk(old);
      strike(command, fault, step);
      EXPECT_TRUE(expect_old_or_whole()) << steps[step];
      EXPECT_TRUE(fault == Fault::kill || lasting_contents(disk).size() == 1) << steps[step];
    }
  }
  expect_recovery(command);
}

TEST_F(OutputFaults, AKillAtAnyMomentLeavesTheOldFileOrTheWholeNewOne) {
  const Stopwatch watch;
  rehearse(command, old);
  double seconds = watch.seconds();
  int kills = 0;
  int inside_writes = 0;
  for (int draw = 0; kills < kill_trials(); ++draw) {
    clear_disk(old);
    const double delay = seconds * Random().uniform(draw);
    RunningTolk running(command);
    std::this_thread::sleep_for(std::chrono::duration<double>(delay));
    running.send_signal(SIGKILL);
    if (running.finish().status == 0) {
      EXPECT_FALSE(expect_old_or_whole());
      seconds = delay;  // The rehearsal was slower.
      continue;
    }
    ++kills;
    inside_writes += fs::exists(disk / ".out.partial");
    expect_old_or_whole();
  }
  expect_recovery(command);
  fmt::print("{} kills, of which {} came while the output was written\n", kills, inside_writes);
}

}  // namespace
}  // namespace tolk
