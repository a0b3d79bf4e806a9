#include "train/train.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>

#include "base/log.h"
#include "events.h"
#include "kernels/products/weight_form.h"
#include "models/architectures.h"
#include "support/errors.h"
#include "support/file_size_limit.h"
#include "support/files.h"
#include "train/data/dataset.h"
#include "train/data/translation_data.h"
#include "train/gradients.h"
#include "train/run/changes.h"
#include "train/tasks/translation.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;
using Assignments = std::vector<std::string>;
using Status = TrainResult::Status;

constexpr std::string_view tiny_recipe = R"(
data:
  train: {generate: reverse, pairs: 100, min_length: 2, max_length: 5, symbols: 4}
  valid: {generate: reverse, pairs: 10, min_length: 2, max_length: 5, symbols: 4}
model:
  encoder: {layers: 1, dim: 8, heads: 2}
  decoder: {layers: 1, dim: 8, heads: 2}
training: {epochs: 3, batch_tokens: 60, micro_batch_tokens: 20, worker_tokens: 20, log_updates: 3,
           checkpoint_updates: 5, learning_rate: 0.02}
)";

std::map<fs::path, std::string> files_in(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = read_bytes(entry.path());
  }
  return files;
}

void zero_the_end(const fs::path& file) {
  const std::uintmax_t size = fs::file_size(file);
  fs::resize_file(file, size * 3 / 4);
  fs::resize_file(file, size);
}

TranslationObjective objective_for(const Recipe& recipe, const PairSpool& pairs) {
  const Vocabularies vocabularies = learn_vocabularies(pairs, recipe.vocabulary, 1);
  return {recipe, vocabularies, encode_corpus(pairs, corpus_encoding(recipe, vocabularies, 1)), {}, 1};
}

class Runs : public testing::Test {
 protected:
  Recipe recipe(const Assignments& assignments = {}) const {
    return load_recipe(recipe_file, assignments, architectures());
  }

  TrainResult run(const Assignments& assignments = {}) const {
    return train(recipe(assignments), architectures(), out, {.threads = threads});
  }

  TrainResult run_until(int last) const {
    return train(recipe(), architectures(), out, {threads, [last](int updates) { return updates >= last; }});
  }

  std::string log_of(const Assignments& assignments) const {
    std::string text;
    log::redirect([&](std::string_view line) { text.append(line) += '\n'; });
    EXPECT_NO_THROW(run(assignments));
    log::redirect({});
    return text;
  }

  Recipe recorded() const { return load_recipe(out / "recipe.yaml", {}, architectures()); }

  fs::path checkpoint(int update) const {
    return out / fmt::format("checkpoints/update-{:06}.safetensors", update);
  }

  // The optimiser's tensors, without the header, which holds times.
  static std::string last_tensors(const fs::path& run) {
    const int update = std::stoi(logged(run, "end", "updates").at(0));
    const std::string bytes = read_bytes(run / fmt::format("checkpoints/update-{:06}.safetensors", update));
    const std::size_t header =
        static_cast<unsigned char>(bytes[0]) + 256 * static_cast<unsigned char>(bytes[1]);
    return bytes.substr(8 + header);
  }

  void expect_equal_to_uninterrupted() const {
    const fs::path whole = folder / "whole";
    train(recipe(), architectures(), whole, {.threads = threads});
    EXPECT_TRUE(files_in(out / "model") == files_in(whole / "model"));
    EXPECT_TRUE(last_tensors(out) == last_tensors(whole));
    for (const std::string event : {"log", "validation"}) {
      for (const std::string key : {"update", "epoch", "loss", "target_tokens"}) {
        EXPECT_EQ(logged(out, event, key), logged(whole, event, key));
      }
    }
  }

  // Checks exact resuming with one more key under `training`, and that the key changes the weights.
  void expect_exact_resuming_with(const std::string& key) {
    threads = 2;
    train(recipe(), architectures(), folder / "without", {.threads = threads});
    std::string yaml(tiny_recipe);
    recipe_file = folder.write("with.yaml", yaml.insert(yaml.find("epochs"), key + ", "));
    for (const int update : {1, 8, 17}) run_until(update);
    run();
    expect_equal_to_uninterrupted();
    EXPECT_FALSE(last_tensors(out) == last_tensors(folder / "without"));
  }

  TemporaryFolder folder;
  fs::path recipe_file = folder.write("tiny.yaml", tiny_recipe);
  fs::path out = folder / "run";
  int threads = 1;
};

TEST_F(Runs, SlicesAndMicroBatchesAddUpToOneBigBatch) {
  const Recipe no_dropout = recipe({"model.dropout=0"});
  TranslationObjective objective = objective_for(no_dropout, read_dataset(no_dropout.data, false).train);
  objective.parameters().pack(Parameters::Use::training);
  Batch batch(40);
  std::iota(batch.begin(), batch.end(), 0);

  Gradients whole(objective, {.micro_batch_tokens = 10000}, 1);
  Gradients parts(objective, {.micro_batch_tokens = 11}, 3);
  const BatchResult expected = whole.compute(batch, Random());
  const BatchResult actual = parts.compute(batch, Random());
  EXPECT_NEAR(actual.loss.smoothed, expected.loss.smoothed, 1e-2);
  double squares = 0;
  for (std::size_t i = 0; i < whole.sum().size(); ++i) {
    ASSERT_NEAR(parts.sum()[i], whole.sum()[i], 1e-5);
    squares += whole.sum()[i] * whole.sum()[i];
  }
  EXPECT_GT(squares, 0.01);
  EXPECT_NEAR(actual.gradient_norm, std::sqrt(squares), 1e-4);
}

TEST_F(Runs, StoppedAgainAndAgainEqualsUninterrupted) {
  threads = 2;
  for (const int update : {0, 1, 8, 10, 11}) EXPECT_EQ(run_until(update).status, Status::stopped);
  EXPECT_EQ(run().status, Status::finished);
  expect_equal_to_uninterrupted();
  EXPECT_EQ(files_in(out / "checkpoints").size(), 5);  // two checkpoints, the record, recipe and vocabulary
}

TEST_F(Runs, MuonResumesExactly) { expect_exact_resuming_with("optimizer: muon"); }

TEST_F(Runs, AutoIsBf16WhereTheCpuHasIt) {
  EXPECT_EQ(recipe().training.precision, has_bf16() ? Precision::bf16 : Precision::fp32);
  run();
  EXPECT_TRUE(mentions(read_bytes(out / "recipe.yaml"), {"precision: auto"}));
}

TEST_F(Runs, Fp32ResumesExactlyWhereBf16IsTheDefault) {
  if (!has_bf16()) GTEST_SKIP() << "needs a CPU with AVX512_BF16";
  expect_exact_resuming_with("precision: fp32");
}

TEST_F(Runs, ThreadsBeyondTheWorkersShareProductsAndKeepTheGradient) {
  const Recipe wide = recipe({"model.encoder.dim=128", "model.decoder.dim=128"});
  TranslationObjective objective = objective_for(wide, read_dataset(wide.data, false).train);
  objective.parameters().pack(Parameters::Use::training);
  Batch batch(40);
  std::iota(batch.begin(), batch.end(), 0);
  const auto gradient_on = [&](int count) {
    Gradients gradients(objective, {.batch_tokens = 200, .worker_tokens = 100}, count);
    EXPECT_EQ(gradients.workers(), 2);
    gradients.compute(batch, Random());
    return std::vector<float>(gradients.sum().begin(), gradients.sum().end());
  };
  const std::vector<float> shared = gradient_on(9);
  EXPECT_TRUE(shared == gradient_on(9));
  EXPECT_THAT(shared, testing::Pointwise(testing::FloatNear(1e-5), gradient_on(2)));
}

TEST_F(Runs, FrozenWeightsAreStoredOnceAndResumeExactly) {
  expect_exact_resuming_with("freeze: [encoder, embeddings]");
  const auto names_in = [](const fs::path& file) {
    const SafetensorsReader reader(file);
    std::string names;
    for (const auto& [name, entry] : reader.entries()) names += name + ' ';
    return names;
  };
  const std::string last = names_in(checkpoint(std::stoi(logged(out, "end", "updates").at(0))));
  EXPECT_THAT(last, testing::HasSubstr("variance.decoder.layer.0.ffn.up.weight"));
  EXPECT_THAT(last, testing::Not(testing::ContainsRegex("encoder|embedding")));
  const fs::path frozen = out / "checkpoints/frozen.safetensors";
  EXPECT_THAT(names_in(frozen), testing::HasSubstr("target_embedding"));

  const std::string own = read_bytes(frozen);
  train(recipe({"training.seed=2"}), architectures(), folder / "other");
  write_bytes(frozen, read_bytes(folder / "other/checkpoints/frozen.safetensors"));
  EXPECT_TRUE(mentions(log_of({"training.epochs=4"}), {"frozen.safetensors", "another run", "Resuming"}));
  EXPECT_TRUE(read_bytes(frozen) == own);

  zero_the_end(frozen);
  fs::remove_all(out / "model");
  EXPECT_ERROR(run({"training.epochs=5"}), "no checkpoint", "is whole");
}

TEST_F(Runs, Bf16GivesNearlyTheGradientOfFp32) {
  if (!has_bf16()) GTEST_SKIP() << "needs a CPU with AVX512_BF16";
  const Recipe settings = recipe({"model.dropout=0"});
  const TextPairs pairs = {{"a b c", "c b a"}, {"d a", "a d"}};
  TranslationObjective objective = objective_for(settings, PairSpool(pairs));
  const auto gradient_in = [&](Precision precision) {
    objective.parameters().set_matmul_precision(precision);
    objective.parameters().pack(Parameters::Use::training);
    Gradients gradients(objective, {}, 1);
    gradients.compute({0, 1}, Random(1));
    return std::vector<float>(gradients.sum().begin(), gradients.sum().end());
  };
  const std::vector<float> exact = gradient_in(Precision::fp32);
  const std::vector<float> rounded = gradient_in(Precision::bf16);
  double error = 0;
  double norm = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    error = std::hypot(error, rounded[i] - exact[i]);
    norm = std::hypot(norm, exact[i]);
  }
  EXPECT_GT(error, 1e-4 * norm);
  EXPECT_LT(error, 0.05 * norm);
}

TEST_F(Runs, ACutCheckpointIsNamedAndTheOneBeforeIsUsed) {
  run_until(19);
  fs::resize_file(checkpoint(19), fs::file_size(checkpoint(19)) - 100);
  testing::internal::CaptureStderr();
  run();
  EXPECT_TRUE(
      mentions(testing::internal::GetCapturedStderr(), {"update-000019", "Resuming after update 15"}));
  expect_equal_to_uninterrupted();
}

TEST_F(Runs, WithNoWholeCheckpointNothingIsOverwritten) {
  run_until(3);
  fs::resize_file(checkpoint(3), 10);
  const auto before = files_in(out);
  EXPECT_ERROR(run(), "no checkpoint", "is whole", "delete its update-*");
  EXPECT_TRUE(files_in(out) == before);
  fs::remove(checkpoint(3));
  run();
  expect_equal_to_uninterrupted();
}

TEST_F(Runs, AFailedWriteIsAnErrorAndLosesNothing) {
  {
    const FileSizeLimit limit(1000);
    EXPECT_ERROR(run(), "cannot write", "vocabulary");
  }
  const auto fail_to_write = [&](const std::string& file, rlim_t bytes) {
    const FileSizeLimit limit(bytes);
    EXPECT_ERROR(run(), "cannot write", file);
    EXPECT_NO_THROW(load_model(out, architectures()));
  };
  run_until(15);
  fail_to_write("model.safetensors", 8000);
  run_until(17);
  fail_to_write("metrics.jsonl", fs::file_size(out / "metrics.jsonl") + 10);
  fail_to_write("update-000020", 40000);
  run();
  expect_equal_to_uninterrupted();
}

TEST_F(Runs, AFinishedRunIsLeftAloneAndItsRecipeRepeatsIt) {
  run();
  const auto before = files_in(out);
  EXPECT_EQ(run().status, Status::already_finished);
  EXPECT_TRUE(files_in(out) == before);
  train(load_recipe(out / "recipe.yaml", {}, architectures()), architectures(), folder / "again",
        {.threads = threads});
  EXPECT_TRUE(files_in(folder / "again/model") == files_in(out / "model"));
}

TEST_F(Runs, AllowedChangesAreLoggedAndTakeEffect) {
  const int updates = run().updates;
  EXPECT_EQ(run({"decoding.beam=2", "data.test={generate: reverse, pairs: 3, max_length: 5}"}).updates,
            updates);
  EXPECT_EQ(load_model(out, architectures()).config.decoding.beam, 2);
  EXPECT_EQ(read_lines(out / "test/translation.txt").size(), 3);

  testing::internal::CaptureStderr();
  EXPECT_GT(run({"training.epochs=4", "training.learning_rate=0.01"}).updates, updates);
  EXPECT_TRUE(
      mentions(testing::internal::GetCapturedStderr(), {"training.learning_rate was 0.02 and is now 0.01"}));
  EXPECT_EQ(logged_numbers(out, "end", "epochs"), std::vector<double>{4});
  EXPECT_EQ(load_recipe(out / "recipe.yaml", {}, architectures()).training.budget.epochs, 4);
  EXPECT_FALSE(fs::exists(out / "test"));
}

TEST_F(Runs, AnotherModelOrOtherDataIsRefused) {
  run_until(2);
  const auto before = files_in(out);
  EXPECT_ERROR(run({"model.encoder.type=rnn"}), "model.encoder.type was transformer and is now rnn", "--out");
  EXPECT_ERROR(run({"training.seed=2"}), "training.seed");
  EXPECT_ERROR(run({"data.train.pairs=99"}), "other data", "data.train");
  EXPECT_ERROR(run({"data.valid=none"}), "other data", "data.valid");
  EXPECT_TRUE(files_in(out) == before);
}

TEST_F(Runs, AFolderOfOtherFilesIsRefused) {
  for (const std::string name : {"notes.txt", "recipe.yaml", "checkpoints/best.pt", "model/config.yaml"}) {
    fs::remove_all(out);
    write_bytes(out / name, "mine");
    EXPECT_ERROR(run(), "no run", "--out");
    EXPECT_EQ(files_in(out), (std::map<fs::path, std::string>{{name, "mine"}}));
  }
}

TEST_F(Runs, ALiveRunIsLocked) {
  const auto try_a_second = [&](int /*updates*/) {
    EXPECT_ERROR(run(), "another process is training");
    return true;
  };
  EXPECT_EQ(train(recipe(), architectures(), out, {.should_stop = try_a_second}).status, Status::stopped);
}

TEST_F(Runs, ANewerFormatIsRefused) {
  run_until(7);
  std::string bytes = read_bytes(checkpoint(7));
  const std::string field = R"("run_format":"3")";
  write_bytes(checkpoint(7), bytes.replace(bytes.find(field), field.size(), R"("run_format":"4")"));
  EXPECT_ERROR(run(), "update-000007", "format 4", "newer");
  write_bytes(out / "checkpoints/run.yaml", "format: 4\nnovelty: 1\n");
  EXPECT_ERROR(run(), "run.yaml", "format 4", "newer");
}

TEST_F(Runs, BothDirectionsResumeExactly) { expect_exact_resuming_with("both_directions: 0.5"); }

TEST_F(Runs, BothDirectionsTurnHalfOfThePairsRoundUntilTheirShareIsSpent) {
  const Recipe settings = recipe({"model.dropout=0", "training.both_directions=0.3"});
  const TextPairs pairs = {{"a b c", "d"}, {"d", "a b c"}};
  TranslationObjective objective = objective_for(settings, PairSpool(pairs));
  objective.parameters().pack(Parameters::Use::training);
  Gradients gradients(objective, {}, 1);
  const auto losses_at = [&](double spent, int example) {
    objective.set_progress(spent);
    std::map<double, int> counts;
    for (int draw = 0; draw < 200; ++draw) ++counts[gradients.compute({example}, Random(draw)).loss.nats];
    return counts;
  };
  const auto forward = losses_at(0.3, 0);
  const auto backward = losses_at(0.3, 1);
  auto early = losses_at(0.29, 0);
  EXPECT_EQ(forward.size(), 1);
  EXPECT_NEAR(early[forward.begin()->first], 100, 25);
  EXPECT_NEAR(early[backward.begin()->first], 100, 25);

  EXPECT_ERROR(run({"training.both_directions=0.3", "data.prefix=a"}), "both_directions", "data.prefix");
}

TEST_F(Runs, MinutesEndARun) {
  run({"training.epochs=none", "training.minutes=0.001", "data.valid=none"});
  EXPECT_GE(logged_numbers(out, "end", "train_seconds").at(0), 0.06);
  EXPECT_NO_THROW(load_model(out, architectures()));
}

TEST_F(Runs, TheTestSetCanStayUnseen) {
  const Assignments held = {"data.train.max_length=20", "data.train.pairs=1300", "data.test.hold_out=7",
                            "data.valid=auto"};
  const Dataset with = read_dataset(recipe(held).data, true);
  const Dataset without = read_dataset(recipe(held).data, false);
  EXPECT_EQ(with.test.front().size(), 7);
  EXPECT_GE(with.valid.front().size(), 50);
  EXPECT_TRUE(without.test.front().empty());
  EXPECT_TRUE(without.train.in_memory() == with.train.in_memory());

  run({"data.test.file=missing.tsv", "training.evaluate_test=false", "training.updates=2"});
  EXPECT_TRUE(logged(out, "test", "bleu").empty());
}

TEST_F(Runs, MixAndCleanTheirCorpora) {
  const std::string corpora =
      fmt::format("data.train=[{{file: {}, weight: 3}}, {{file: {}, columns: [en, de]}}]",
                  folder.write("a.csv", "Source;Target\na;b\na;b\nc;d\ne;f\n").string(),
                  folder.write("b.jsonl", R"({"de": "h", "en": "g"})").string());
  Assignments keys = {corpora,
                      "data.test.file=" + folder.write("test.tsv", "c\tx\n").string(),
                      "data.valid=none",
                      "data.duplicates=drop",
                      "data.overlap=drop",
                      "training.evaluate_test=false",
                      "training.epochs=1",
                      "training.batch_tokens=1"};
  EXPECT_TRUE(read_dataset(recipe(keys).data, false).train.in_memory() ==
              (TextPairs{{"a", "b"}, {"e", "f"}, {"g", "h"}}));
  EXPECT_EQ(run(keys).updates, 3 + 3 + 1);

  keys.front().replace(keys.front().find("weight: 3"), 9, "weight: 4");
  EXPECT_ERROR(run(keys), "another run", "data.train[0].weight was 3");
}

// Made by `tolk train` and stopped by a signal. Later versions must go on resuming them.
TEST_F(Runs, AStoredRunOfEachFormatResumesWithItsOwnDefaults) {
  for (const std::string format : {"1", "2", "2-frozen", "3"}) {
    out = folder / format;
    fs::copy(source_path(fmt::format("tests/samples/runs/format-{}", format)), out,
             fs::copy_options::recursive);
    const std::string metrics = read_bytes(out / "metrics.jsonl");
    const double loss_before = logged_numbers(out, "log", "loss").back();
    const auto update = static_cast<int>(logged_numbers(out, "log", "update").back());

    const Recipe shorter =
        load_recipe(out / "recipe.yaml", {fmt::format("training.updates={}", update + 60)}, architectures());
    EXPECT_EQ(train(shorter, architectures(), out).status, Status::finished);
    EXPECT_TRUE(read_bytes(out / "metrics.jsonl").starts_with(metrics));
    EXPECT_LT(logged_numbers(out, "log", "loss").back(), loss_before);
    EXPECT_EQ(recorded().protect, format == "1");
    EXPECT_EQ(recorded().training.worker_tokens, format == "3" ? 250 : 1);
    EXPECT_EQ(recorded().split_sentences == SplitSentences::never, format == "1" || format == "2");
    EXPECT_EQ(train(shorter, architectures(), out).status, Status::already_finished);
  }
}

TEST_F(Runs, AnOlderRunStaysInFp32UnlessItIsToldOtherwise) {
  fs::copy(source_path("tests/samples/runs/format-2"), out, fs::copy_options::recursive);
  const RunFolder stored = RunFolder::unlocked(out);
  EXPECT_TRUE(mentions(yaml::write(with_defaults_of_run(recipe(), stored, architectures()).keys),
                       {"precision: fp32"}));
  EXPECT_TRUE(mentions(
      yaml::write(with_defaults_of_run(recipe({"training.precision=auto"}), stored, architectures()).keys),
      {"precision: auto"}));
}

TEST_F(Runs, AZeroedCheckpointIsNamedAndTheOneBeforeIsUsed) {
  run_until(19);
  zero_the_end(checkpoint(19));
  EXPECT_TRUE(mentions(log_of({}), {"update-000019", "checksum", "Resuming after update 15"}));
  expect_equal_to_uninterrupted();
}

TEST_F(Runs, AFinishedRunNeverClaimsValuesThatItWasNotTrainedWith) {
  run();
  const auto before = files_in(out);
  for (const std::string assignment :
       {"training.learning_rate=1", "training.epochs=2", "training.updates=5"}) {
    EXPECT_TRUE(mentions(log_of({assignment}), {"nothing was trained", "another --out"}));
    EXPECT_TRUE(files_in(out) == before) << assignment;
  }
  run({"training.learning_rate=1", "decoding.beam=2"});
  EXPECT_EQ(recorded().training.schedule.learning_rate, 0.02);
  EXPECT_EQ(recorded().decoding.beam, 2);
}

TEST_F(Runs, TheRecipeTellsOfValuesThatChangedOnTheWay) {
  run_until(7);
  const int updates = run({"training.learning_rate=0.01"}).updates;
  run({"training.learning_rate=0.01", "training.epochs=4"});
  EXPECT_TRUE(read_bytes(out / "recipe.yaml")
                  .starts_with(fmt::format("# Up to update 7, training.learning_rate was 0.02.\n"
                                           "# Up to update {}, training.epochs was 3.\n",
                                           updates)));
}

TEST_F(Runs, WithoutItsCheckpointsARunKeepsItsModelAndBothRemediesWork) {
  for (const int last : {12, 1000}) {
    out = folder / std::to_string(last);
    run_until(last);
    for (int update = 0; update < 100; ++update) fs::remove(checkpoint(update));
    const auto before = files_in(out);
    EXPECT_ERROR(run(), "lost its checkpoints", "model.from=" + out.string(),
                 "delete " + (out / "model").string());
    EXPECT_TRUE(files_in(out) == before);
  }
  EXPECT_EQ(train(recipe({"model.from=" + out.string()}), architectures(), folder / "next").status,
            Status::finished);
  fs::remove_all(out / "model");
  run();
  expect_equal_to_uninterrupted();
}

TEST_F(Runs, ARunWithoutWeightsBeginsAgainWithAnyRecipe) {
  run_until(0);
  fs::remove(checkpoint(0));
  EXPECT_EQ(run({"model.encoder.layers=2", "training.batch_tokens=30", "data.train.pairs=50"}).status,
            Status::finished);
  EXPECT_EQ(recorded().training.batch_tokens, 30);
}

TEST_F(Runs, ALostOrDamagedModelIsMadeAgainAsTheErrorsAdvise) {
  for (const std::string valid : {"data.valid.pairs=10", "data.valid=none"}) {
    fs::remove_all(out);
    const int updates = run({valid}).updates;
    fs::remove_all(out / "model");
    EXPECT_ERROR(load_model(out, architectures()),
                 fmt::format("tolk train {0}/recipe.yaml --out {0}", out.string()));
    EXPECT_EQ(train(recorded(), architectures(), out).updates, updates);
    EXPECT_NO_THROW(load_model(out, architectures()));

    const fs::path weights = out / "model/model.safetensors";
    zero_the_end(weights);
    EXPECT_ERROR(run({valid}), "checksum", "delete " + weights.string());
    fs::remove(weights);
    EXPECT_TRUE(mentions(log_of({valid}), {"has lost the weights"}));
    EXPECT_NO_THROW(load_model(out, architectures()));
    EXPECT_EQ(logged_numbers(out, "end", "best_update").at(0), updates);
  }
}

TEST_F(Runs, AModelOfLostUpdatesDoesNotPassForTheRecordedOne) {
  Assignments keys = {"training.epochs=100", "training.updates=15", "training.best_by=loss",
                      "training.validation_updates=5"};
  run(keys);
  ASSERT_EQ(logged_numbers(out, "end", "best_update").at(0), 15);
  const std::string lost = read_bytes(out / "model/model.safetensors");
  zero_the_end(out / "checkpoints/update-000015.safetensors");
  keys.emplace_back("training.learning_rate=5");
  EXPECT_TRUE(mentions(log_of(keys), {"Resuming after update 10", "has lost the weights of update 10"}));
  EXPECT_EQ(logged_numbers(out, "end", "best_update").at(0), 10);
  EXPECT_NE(read_bytes(out / "model/model.safetensors"), lost);
}

TEST_F(Runs, AUsersFilesStay) {
  Assignments keys = {"data.test={generate: reverse, pairs: 3, max_length: 5}"};
  fs::create_directories(out / "lost+found");
  run(keys);
  const Assignments names = {"notes", "model/notes", "model/more/notes", "test/notes",
                             "checkpoints/my.partial"};
  for (const std::string& name : names) write_bytes(out / name, "mine");
  keys.insert(keys.end(), {"training.epochs=6", "decoding.beam=2"});
  run(keys);
  for (const std::string& name : names) EXPECT_EQ(read_bytes(out / name), "mine") << name;

  EXPECT_ERROR(run({fmt::format("data.test={{source: {0}/test/source.txt, target: {0}/test/reference.txt}}",
                                out.string())}),
               "test/source.txt", "Copy it");
}

TEST_F(Runs, WhatCleaningWouldDropIsNotValidatedOn) {
  std::string pairs;
  for (int pair = 0; pair < 10; ++pair) pairs += fmt::format("{0} a\tb {0}\n", pair);
  for (const char* word : {"a ", "b "}) {
    for (int count = 0; count < 300; ++count) pairs += word;
    pairs += "\tc\n";
  }
  // Only one pair is left to train on, and the fixed order of the held-out ones makes it a short one.
  EXPECT_TRUE(mentions(
      log_of({"data.train.file=" + folder.write("long.tsv", pairs).string(), "data.valid.hold_out=11"}),
      {"kept 9 held-out pairs, and dropped 2"}));
}

TEST_F(Runs, ARunOfFormat1DoesNotTakeUpTheNewDefaultForSplitting) {
  fs::copy(source_path("tests/samples/runs/format-1"), out, fs::copy_options::recursive);
  // The sample predates the key. Later runs of format 1 recorded it, even if the user's recipe lacked it.
  const std::string yaml = read_bytes(out / "recipe.yaml");
  for (const char* name : {"recipe.yaml", "checkpoints/recipe.yaml"})
    write_bytes(out / name, yaml + "  split_sentences: false\n");
  recipe_file = folder.write("own.yaml", yaml);
  const auto update = static_cast<int>(logged_numbers(out, "log", "update").back());
  run({fmt::format("training.updates={}", update + 60)});
  EXPECT_EQ(recorded().split_sentences, SplitSentences::never);
  EXPECT_EQ(load_model(out, architectures()).config.split_sentences, SplitSentences::if_lost);
}

TEST_F(Runs, AModelSplitsParagraphsUnlessItWasTrainedOnThem) {
  const auto splitting = [&](const std::string& name, const std::string& pairs, const std::string& setting) {
    out = folder / name;
    const std::string file = folder.write(name + ".tsv", "A dog runs.\tEin Hund läuft.\n" + pairs);
    run({"data.train={file: " + file + "}", "data.valid={file: " + file + "}", "data.overlap=keep",
         "decoding.split_sentences=" + setting});
    return load_model(out, architectures()).config.split_sentences;
  };
  const std::string paragraph = "A cat sits. It purrs.\tEine Katze sitzt. Sie schnurrt.\n";
  EXPECT_EQ(splitting("sentences", "Dr. Lee sits.\tDr. Lee sitzt.\n", "auto"), SplitSentences::always);
  EXPECT_EQ(splitting("paragraphs", paragraph, "auto"), SplitSentences::never);
  // These change the finished run.
  EXPECT_EQ(splitting("paragraphs", paragraph, "true"), SplitSentences::always);
  EXPECT_EQ(splitting("paragraphs", paragraph, "auto"), SplitSentences::never);
}

TEST_F(Runs, AModelReadsPlaceholdersIfItWasTrainedOnThem) {
  const auto reads_placeholders = [&](const std::string& name, const std::string& pair) {
    out = folder / name;
    const std::string file = folder.write(name + ".tsv", "A dog runs.\tEin Hund läuft.\n" + pair);
    run({"data.train={file: " + file + "}", "data.valid={file: " + file + "}", "data.overlap=keep"});
    return load_model(out, architectures()).config.reads_placeholders;
  };
  EXPECT_FALSE(reads_placeholders("prose", "50% are cats.\t50 % sind Katzen.\n"));
  EXPECT_TRUE(reads_placeholders("printf", "%s sits.\t%s sitzt.\n"));
  EXPECT_TRUE(reads_placeholders("braces", "{name} sits.\t{name} sitzt.\n"));
}

TEST_F(Runs, ScoresMeasureTheModelWithoutProtectionUnlessAsked) {
  // Protection would copy the tag, and keep the digit.
  const std::string file = folder.write("tags.tsv",
                                        "<2fr> 2 cats\tdeux chats\n<2de> 2 cats\tzwei Katzen\n"
                                        "<2fr> 2 dogs run far\tdeux chiens courent loin\n"
                                        "<2de> 2 dogs run far\tzwei Hunde laufen weit\n");
  Assignments keys = {"data.train.file=" + file,
                      "data.valid.file=" + file,
                      "data.test.file=" + file,
                      "model={dropout: 0, encoder: {dim: 32}, decoder: {dim: 32}}",
                      "training.epochs=150",
                      "training.learning_rate=0.01",
                      "training.validation_updates=1000",
                      "training.checkpoint_updates=1000"};
  run(keys);
  EXPECT_NEAR(logged_numbers(out, "validation", "bleu").back(), 100, 1e-6);
  EXPECT_NEAR(logged_numbers(out, "test", "bleu").back(), 100, 1e-6);
  keys.emplace_back("decoding.protect=auto");
  out = folder / "protected";
  run(keys);
  EXPECT_LT(logged_numbers(out, "validation", "bleu").back(), 80);
  EXPECT_LT(logged_numbers(out, "test", "bleu").back(), 80);
}

}  // namespace
}  // namespace tolk
