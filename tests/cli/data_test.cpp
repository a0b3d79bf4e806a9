#include <gtest/gtest.h>

#include "program.h"
#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

TEST(DataCommand, PrintsOneRowOfTwoFieldsForEachPair) {
  const TemporaryFolder folder;
  const Outcome outcome = run_tolk({"data", folder.write("a.en", "one\rtwo\r\n\n b\u2028c"),
                                    folder.write("a.de", "eins\tzwei\nleer\nd\n")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "one two\teins zwei\n\tleer\n b c\td\n");
  EXPECT_TRUE(mentions(outcome.err, {"spaces", "2 of the pairs"}));
}

TEST(DataCommand, PicksColumnsByLanguage) {
  const Outcome outcome =
      run_tolk({"data", "-", "--languages", "de,en"}, {.input = "en\tfr\tde\ndog\tchien\tHund\n"});
  EXPECT_EQ(outcome.out, "Hund\tdog\n");
  EXPECT_TRUE(mentions(outcome.err, {"line 1 is the header"}));
}

TEST(DataCommand, TakesTheUsersWordOnAnAmbiguousTable) {
  const Launch launch{.input = "Nr\tFrage\tAntwort\n1\t\"a \"\"b\"\"\"\tc\n"};
  EXPECT_EQ(run_tolk({"data", "-", "--columns", "antwort,Frage"}, launch).out, "c\ta \"b\"\n");
  EXPECT_EQ(run_tolk({"data", "-", "--columns=3,2", "--header=true", "--quotes=text"}, launch).out,
            "c\t\"a \"\"b\"\"\"\n");
}

TEST(DataCommand, NeedsTheNameOfAnotherEncoding) {
  const Launch launch{.input = "tea\tth\xe9\n"};
  const Outcome refused = run_tolk({"data", "-"}, launch);
  EXPECT_EQ(refused.status, 1);
  EXPECT_TRUE(mentions(refused.err, {"standard input, line 1", "--encoding"}));
  EXPECT_EQ(run_tolk({"data", "-", "--encoding", "windows-1252"}, launch).out, "tea\tthé\n");
}

TEST(DataCommand, FailsOnAFullDisk) {
  const Outcome outcome = run_tolk({"data", "-"}, {.input = "dog\tHund\n", .output = "/dev/full"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"standard output", "No space left"}));
}

TEST(DataCommand, RefusesWrongUsage) {
  const std::vector<std::vector<std::string>> commands = {{"data"},
                                                          {"data", "a", "b", "c"},
                                                          {"data", "-", "-"},
                                                          {"data", "-", "--columns", "0,1"},
                                                          {"data", "-", "--languages", "en"},
                                                          {"data", "-", "--languages", "en,"}};
  for (const auto& command : commands) EXPECT_EQ(run_tolk(command).status, 2) << command.back();
}

}  // namespace
}  // namespace tolk
