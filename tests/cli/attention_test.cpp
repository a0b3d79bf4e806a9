#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "cli/program.h"
#include "support/errors.h"

namespace tolk {
namespace {

Outcome draw_attention(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {"attention", source_path("tests/samples/models/format-1/transformer")});
  return run_tolk(arguments);
}

TEST(AttentionCommand, DrawsEachKindInTheTerminal) {
  const Outcome outcome = draw_attention({"The dog waits."});
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(mentions(outcome.out, {"Der Hund wartet.", "Encoder self-attention", "Decoder self-attention",
                                     "Cross-attention, layer 1, mean of the heads"}));
}

TEST(AttentionCommand, WritesWhatWasChosenInTheFormatOfTheExtension) {
  const TemporaryFolder folder;
  for (const char* name : {"a.json", "a.svg", "a.html"}) {
    const Outcome outcome = draw_attention({"waits.", "--prefix", "The cat", "--target", "Ein Bär", "--kind",
                                            "cross", "--head", "2", "--words", "-o", folder / name});
    EXPECT_EQ(outcome.out + outcome.err, "");
  }
  EXPECT_TRUE(read_bytes(folder / "a.svg").starts_with("<svg "));
  EXPECT_TRUE(read_bytes(folder / "a.html").starts_with("<!DOCTYPE html>"));
  const nlohmann::json panels = nlohmann::json::parse(read_bytes(folder / "a.json"))["attention"];
  ASSERT_EQ(panels.size(), 1);
  EXPECT_EQ(panels[0]["rows"][1]["text"], "Bär");
  EXPECT_EQ(panels[0]["columns"][1]["text"], "cat");
  ASSERT_EQ(panels[0]["maps"].size(), 1);
  EXPECT_EQ(panels[0]["maps"][0]["head"], 2);
}

TEST(AttentionCommand, RefusesWhatItCannotDraw) {
  const auto expect_refusal = [](const std::vector<std::string>& arguments, int status,
                                 const std::string& cause) {
    const Outcome outcome = draw_attention(arguments);
    EXPECT_EQ(outcome.status, status);
    EXPECT_TRUE(mentions(outcome.err, {cause}));
  };
  expect_refusal({}, 2, "TEXT is missing");
  expect_refusal({" "}, 2, "TEXT is empty");
  expect_refusal({"caf\xE9"}, 2, "UTF-8");
  expect_refusal({"Thanks.", "-o", "a.png"}, 2, ".svg");
  expect_refusal({"Thanks.", "--head", "3"}, 1, "--head up to 2");
  expect_refusal({std::string(600, '#')}, 1, "at most 512");
  expect_refusal({std::string(505, '#'), "--target", "Ja", "-o", "/no/such/folder/a.svg"}, 1, "--mean");
}

// A model of random weights and eight positions, whose decoder has no attention.
TEST(ModelWithLimits, IsRefusedAnAlignmentAndTheScoreOfALongSource) {
  const TemporaryFolder folder;
  const std::string pairs = folder.write("pairs", "a\nb\n");
  const std::string files = "{source: pairs, target: pairs}";
  const std::string recipe =
      folder.write("recipe.yaml", "data: {train: " + files + ", valid: " + files + R"(, max_length: 6}
model:
  encoder: {type: bert, layers: 1, dim: 8, heads: 1, max_positions: 8}
  decoder: {type: rnn, layers: 1, dim: 8, attention: none}
training: {updates: 1}
)");
  const Outcome trained = run_tolk({"train", recipe, "--out", folder / "run", "--threads", "1"});
  ASSERT_EQ(trained.status, 0) << trained.err;

  const Outcome aligned = run_tolk({"translate", folder / "run", "--alignment"}, {.input = "a\n"});
  EXPECT_EQ(aligned.status, 1);
  EXPECT_TRUE(mentions(aligned.err, {"no attention", "--alignment"}));

  const Outcome scored = run_tolk({"score", folder / "run", "--source", "-", "--target", pairs},
                                  {.input = "a\na b a b a b a b a\n"});
  EXPECT_EQ(scored.status, 1);
  EXPECT_EQ(scored.out, "");
  EXPECT_TRUE(mentions(scored.err, {"line 2", "8 positions"}));
}

}  // namespace
}  // namespace tolk
