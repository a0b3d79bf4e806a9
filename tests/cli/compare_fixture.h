#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "cli/program.h"
#include "support/errors.h"

namespace tolk {

class Compare : public testing::Test {
 protected:
  Compare() {
    const std::filesystem::path samples = source_path("tests/samples/models");
    for (const char* name : {"pairs.en", "pairs.de"}) std::filesystem::copy(samples / name, folder / name);
    for (const char* name : {"lstm", "transformer"})
      std::filesystem::copy(samples / "format-1" / name, folder / name);
    folder.write("tiny.yaml", R"(
data:
  train: {generate: reverse, pairs: 60, min_length: 2, max_length: 4, symbols: 3}
  valid: {generate: reverse, pairs: 5, min_length: 2, max_length: 4, symbols: 3}
  test: {generate: reverse, pairs: 12, min_length: 2, max_length: 4, symbols: 3}
vocabulary: {size: 270}
model:
  encoder: {type: rnn, cell: gru, layers: 1, dim: 8}
  decoder: {type: rnn, cell: gru, layers: 1, dim: 8}
training: {updates: 4, batch_tokens: 20, log_updates: 2}
decoding: {beam: 1, max_length: 6}
)");
  }

  Outcome tolk(const std::vector<std::string>& arguments) const {
    return run_tolk(arguments, {.folder = folder.path()});
  }

  Outcome compare(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"compare", "--out=out", "--threads=1"});
    return tolk(arguments);
  }

  Outcome compare_on_pairs(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"--source=pairs.en", "--reference=pairs.de"});
    return compare(arguments);
  }

  nlohmann::json results(const Outcome& outcome) const {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(read_bytes(folder / "out/results.json"));
  }

  void expect_refusal(const Outcome& outcome, int status, const std::vector<std::string>& parts) const {
    EXPECT_EQ(outcome.status, status);
    EXPECT_TRUE(mentions(outcome.err, parts));
    EXPECT_FALSE(std::filesystem::exists(folder / "out"));
  }

  const TemporaryFolder folder;
};

}  // namespace tolk
