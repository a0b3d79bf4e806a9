#include "data/documents.h"

#include <gtest/gtest.h>

#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

TEST(Documents, EndAtBlankLinesHeadingsAndFiles) {
  const TemporaryFolder folder;
  const std::vector paths = {
      folder.write("a.txt", "Dr. Berg came. He sat.\nHe left.\n \n\nIt rained.\n== Later ==\nIt stopped."),
      folder.write("b.txt", "下雨了。天晴了。\n")};
  EXPECT_EQ(read_documents(paths, "", ""), (std::vector<Document>{{"Dr. Berg came.", "He sat.", "He left."},
                                                                  {"It rained."},
                                                                  {"It stopped."},
                                                                  {"下雨了。", "天晴了。"}}));
}

TEST(Documents, SplitTokenisedText) {
  const TemporaryFolder folder;
  const std::vector paths = {
      folder.write("wiki.txt",
                   " \n = = Crabs = = \n \n It is H. vulgaris . <unk> eat 1 @.@ 5 half @-@ crabs . so . . "
                   ". do we ( at times . ) too . \" \n")};
  EXPECT_EQ(read_documents(paths, "en", ""),
            (std::vector<Document>{{"It is H. vulgaris .", "[UNK] eat 1.5 half-crabs .",
                                    "so . . . do we ( at times . ) too . \""}}));
}

TEST(Documents, NeedSomeText) {
  const TemporaryFolder folder;
  const std::vector paths = {folder.write("a.txt", "\n = Title = \n")};
  EXPECT_ERROR(read_documents(paths, "", ""), "a.txt", "no text");
}

}  // namespace
}  // namespace tolk
