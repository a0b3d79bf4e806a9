#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "cli/program.h"
#include "support/errors.h"

namespace tolk {
namespace {

Outcome run_inspect(const std::string& model, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"inspect", source_path("tests/samples/models") / model});
  return run_tolk(arguments);
}

TEST(InspectCommand, SummarisesInTheTerminal) {
  const Outcome outcome = run_inspect(
      "format-1/lstm", {"The dog waits.", "--against", "The cat waits.", "--target", "Die Katze wartet."});
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(mentions(outcome.out, {"lstm in 1 layer", "Context: 32 numbers", "Der Hund wartet.",
                                     "Each token of the reference", "Each token of the translation",
                                     "Cross-entropy", "The same token twice"}));
}

// Later versions may add keys, but must keep those of the sample.
TEST(InspectCommand, StillWritesFormat1) {
  const TemporaryFolder folder;
  const Outcome outcome =
      run_inspect("format-1/lstm", {"dog dog", "--target", "Hund", "--beam", "1", "-o", folder / "a.json"});
  ASSERT_EQ(outcome.out + outcome.err, "");
  const nlohmann::json written = nlohmann::json::parse(read_bytes(folder / "a.json")).flatten();
  nlohmann::json sample =
      nlohmann::json::parse(read_bytes(source_path("tests/samples/inspect/format-1.json"))).flatten();
  sample.erase("/model");
  for (const auto& [path, value] : sample.items()) {
    ASSERT_TRUE(written.contains(path)) << path;
    if (value.is_number_float()) {
      ASSERT_NEAR(written[path], value, 1e-3) << path;
    } else {
      ASSERT_EQ(written[path], value) << path;
    }
  }
}

TEST(InspectCommand, ReadsThePrefixBeforeTheText) {
  const Outcome outcome = run_inspect("format-1/transformer", {"waits.", "--prefix", "The cat"});
  EXPECT_TRUE(mentions(outcome.out, {"Die Katze wartet."}));
}

TEST(InspectCommand, RefusesWithARemedy) {
  const TemporaryFolder folder;
  const auto expect_refusal = [](const Outcome& outcome, int status, const std::vector<std::string>& words) {
    EXPECT_EQ(outcome.status, status);
    EXPECT_TRUE(mentions(outcome.err, words));
  };
  const std::string model = "format-1/transformer";
  expect_refusal(run_inspect(model, {}), 2, {"TEXT is missing"});
  expect_refusal(run_inspect(model, {"dog", "--against", " "}), 2, {"--against is empty"});
  expect_refusal(run_inspect(model, {"dog", "--against", "\xff"}), 2, {"UTF-8"});
  expect_refusal(run_inspect(model, {"dog", "-o", folder / "a.svg"}), 2, {".html or .json"});
  expect_refusal(run_inspect(model, {"dog", "--beam", "500"}), 2, {"--beam", "30"});
  expect_refusal(run_inspect(model, {std::string(300, '#')}), 1, {"at most 256", "one short sentence"});
  expect_refusal(run_inspect("format-2/classifier", {"dog", "--beam", "2"}), 1,
                 {"does not translate", "--beam"});
}

}  // namespace
}  // namespace tolk
