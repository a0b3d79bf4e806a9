#include <gtest/gtest.h>

#include <sstream>

#include "cli/program.h"
#include "support/errors.h"

namespace tolk {
namespace {

void expect_wrong_usage(const std::vector<std::string>& arguments, const std::vector<std::string>& parts) {
  const Outcome outcome = run_tolk(arguments);
  EXPECT_EQ(outcome.status, 2) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(mentions(outcome.err, parts));
}

TEST(CommandLine, EveryListedCommandHasHelpWithAnExample) {
  const Outcome overview = run_tolk({"--help"});
  EXPECT_EQ(overview.status, 0);
  EXPECT_TRUE(mentions(overview.out, {"\n  train ", "\n  translate ", "\n  evaluate "}));
  std::istringstream lines(overview.out);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("  ") || line[2] == ' ' || line[2] == '-') continue;
    const std::string name = line.substr(2, line.find(' ', 2) - 2);
    const Outcome help = run_tolk({name, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_TRUE(mentions(help.out, {"Usage: tolk " + name}));
    EXPECT_TRUE(mentions(help.out.substr(help.out.find("Example:")), {"tolk " + name}));
    EXPECT_EQ(run_tolk({"help", name}).out, help.out);
  }
}

TEST(CommandLine, GivesItsVersion) {
  RunningTolk program({"--version"});
  EXPECT_TRUE(program.read_line().starts_with("tolk "));
  const Outcome rest = program.finish();
  EXPECT_EQ(rest.status, 0);
  EXPECT_TRUE(mentions(rest.out, {"instruction set: ", "oneDNN: ", "MPI: ", "products: fp32 by "}));
}

TEST(CommandLine, NeedsAKnownCommand) {
  expect_wrong_usage({}, {"Usage: tolk COMMAND", "evaluate"});
  expect_wrong_usage({"tranlsate"}, {"'tranlsate'", "did you mean 'translate'?"});
}

TEST(CommandLine, RefusesUnknownAndShortenedOptions) {
  expect_wrong_usage({"evaluate", "--referense=a", "b"}, {"--referense;", "did you mean --reference?"});
  expect_wrong_usage({"evaluate", "--ref", "a", "b"}, {"unknown option --ref"});
  expect_wrong_usage({"evaluate", "-r", "a", "b", "-x"}, {"unknown option -x", "tolk evaluate --help"});
}

TEST(CommandLine, RefusesWhatIsMissingOrLeftOver) {
  expect_wrong_usage({"evaluate", "a"}, {"--reference FILE is missing"});
  expect_wrong_usage({"export", "a", "--out", "b"}, {"--format tolk|transformers is missing"});
  expect_wrong_usage({"evaluate", "-r", "a"}, {"HYPOTHESIS is missing"});
  expect_wrong_usage({"evaluate", "a", "--reference"}, {"--reference", "missing"});
  expect_wrong_usage({"evaluate", "a", "--reference", "--json"}, {"--reference needs a value"});
  expect_wrong_usage({"evaluate", "-r", "a", "b", "--json=yes"}, {"--json"});
  expect_wrong_usage({"evaluate", "-r", "a", "b", "--tokenize", "zh", "--tokenize", "13a"},
                     {"--tokenize", "once"});
  expect_wrong_usage({"info", "model", "stray"}, {"'stray'"});
}

TEST(CommandLine, RefusesBadValues) {
  expect_wrong_usage({"evaluate", "-r", "a", "b", "--metric", "meteor"},
                     {"'meteor'", "bleu, chrf, chrf++, ter"});
  for (const std::string value : {"0", "-1", "1.5", "2x", "", "99999999999"}) {
    expect_wrong_usage({"evaluate", "-r", "a", "b", "--threads", value},
                       {"--threads", "whole number", "'" + value + "'"});
  }
}

TEST(CommandLine, TwoDashesEndTheOptions) {
  const TemporaryFolder folder;
  folder.write("--help", "a b c d\n");
  const Outcome outcome =
      run_tolk({"evaluate", "--reference=--help", "--", "--help"}, {.folder = folder.path()});
  EXPECT_TRUE(mentions(outcome.out, {"100.00  --help"}));
}

TEST(CommandLine, AFailedWriteIsAnError) {
  const TemporaryFolder folder;
  const std::string text = folder.write("text", "a b c d\n");
  for (const auto& arguments :
       std::vector<std::vector<std::string>>{{"--help"}, {"evaluate", "-r", text, text}}) {
    const Outcome outcome = run_tolk(arguments, {.output = "/dev/full"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(mentions(outcome.err, {"standard output", "No space left"}));
  }
}

}  // namespace
}  // namespace tolk
