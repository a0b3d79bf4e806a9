#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <zstd.h>

#include "base/files.h"
#include "formats/lines.h"
#include "formats/pairs.h"
#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

using Lines = std::vector<std::string>;

std::string utf16le(std::u16string_view text) {
  std::string bytes;
  for (const char16_t unit : text) bytes += {static_cast<char>(unit & 0xFF), static_cast<char>(unit >> 8)};
  return bytes;
}

Lines lines_of(std::string_view bytes, const std::string& encoding = "",
               const std::string& name = "text.en") {
  return read_lines(TemporaryFolder().write(name, bytes), encoding);
}

TEST(Lines, EndOnlyAtLineFeeds) {
  for (const std::string inner : {"\r", "\f", "\u0085", "\u2028", "\u2029"}) {
    EXPECT_EQ(lines_of("one" + inner + "two\n"), Lines{"one" + inner + "two"});
  }
  EXPECT_EQ(lines_of("a\r\n\r\n b \nc"), (Lines{"a", "", " b ", "c"}));
  EXPECT_EQ(lines_of("\n"), Lines{""});
  EXPECT_EQ(lines_of("a"), Lines{"a"});
  EXPECT_EQ(lines_of(""), Lines{});
}

TEST(Lines, EndedByCarriageReturnsAloneGetAWarning) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(lines_of("a\rb\r"), Lines{"a\rb"});
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), {"text.en is one line", "CR"}));
}

TEST(Lines, FollowAByteOrderMarkAndDropIt) {
  const Lines expected = {"café 🐕", "\u010a"};  // U+010A holds the byte of LF in UTF-16
  EXPECT_EQ(lines_of("\uFEFFcafé 🐕\n\u010a\n"), expected);
  EXPECT_EQ(lines_of(utf16le(u"\uFEFFcafé 🐕\r\n\u010a\r\n")), expected);
  EXPECT_EQ(lines_of("\uFEFFcafé 🐕\n\u010a\n", "windows-1252"), expected);
  EXPECT_EQ(lines_of("\uFEFF"), Lines{});
}

TEST(Lines, InAnotherEncodingNeedItsName) {
  const std::string bytes = "1\n2\n3\n4\n5\n6\ncaf\xe9\n8\n";
  EXPECT_ERROR(lines_of(bytes), "text.en", "line 7", "--encoding");
  EXPECT_EQ(lines_of(bytes, "windows-1252")[6], "café");
  EXPECT_ERROR(lines_of(bytes, "klingon"), "klingon");
  EXPECT_ERROR(lines_of("a\ncut \xf0\x9f"), "line 2");
  EXPECT_ERROR(lines_of(utf16le(u"dog\n")), "line 1", "--encoding utf-16le");
  EXPECT_EQ(lines_of(utf16le(u"dog\n"), "utf-16le"), Lines{"dog"});
}

TEST(Lines, SurviveEveryBlockBoundary) {
  Lines lines;
  for (int i = 0; i < 40000; ++i) lines.push_back(fmt::format("🐕é{}长", i));
  lines.emplace_back(300000, 'x');
  std::string bytes;
  for (const std::string& line : lines) bytes += line + "\r\n";
  EXPECT_EQ(lines_of(bytes), lines);
  EXPECT_ERROR(lines_of(bytes + "\xff\n"), "line 40002");

  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  EXPECT_EQ(lines_of(packed, "", "text.zst"), lines);
}

TEST(Lines, ComeFromAPipeAsSoonAsTheyAreWhole) {
  const TemporaryFolder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  File writer(folder / "pipe", O_RDWR);
  LineReader reader(folder / "pipe");
  EXPECT_FALSE(reader.ready());
  writer.write("a\n");
  EXPECT_EQ(reader.next(), "a");
  writer.write("b\ncaf\xc3");
  EXPECT_TRUE(reader.ready());
  EXPECT_EQ(reader.next(), "b");
  EXPECT_FALSE(reader.ready());
  writer.write("\xa9");
  writer.close();
  EXPECT_TRUE(reader.ready());
  EXPECT_EQ(reader.next(), "café");
  EXPECT_EQ(reader.next(), std::nullopt);
  EXPECT_EQ(reader.line_number(), 3);
}

// The samples hold "Zeile 1" to "Zeile 300", compressed by each format's own program.
class Compressed : public testing::TestWithParam<std::string> {
 protected:
  const std::string bytes_ = read_bytes(source_path("tests/samples/compressed/" + GetParam()));
};

INSTANTIATE_TEST_SUITE_P(InEachFormat, Compressed, testing::Values("lines.gz", "lines.xz", "lines.zst"));

TEST_P(Compressed, FilesAreReadWholeEvenWhenJoined) {
  Lines expected;
  for (int i = 0; i < 600; ++i) expected.push_back(fmt::format("Zeile {}", i % 300 + 1));
  EXPECT_EQ(lines_of(bytes_ + bytes_, "", GetParam()), expected);
}

TEST_P(Compressed, FilesCutAnywhereAreErrors) {
  for (std::size_t size = 1; size < bytes_.size(); ++size) {
    EXPECT_ERROR(lines_of(bytes_.substr(0, size), "", GetParam()), GetParam(), "cut short") << size;
    EXPECT_ERROR(lines_of(bytes_ + bytes_.substr(0, size), "", GetParam()), "cut short") << size;
  }
  EXPECT_ERROR(lines_of("", "", GetParam()), "cut short");
  EXPECT_ERROR(lines_of("plain text that is not compressed\n", "", GetParam()), "not compressed");
}

TEST(ParallelFiles, NeedEqualLineCounts) {
  const TemporaryFolder folder;
  EXPECT_ERROR(read_parallel(folder.write("a.en", std::string(1000, '\n')),
                             folder.write("a.de", std::string(1001, '\n'))),
               "a.en has 1000", "a.de has 1001", "blank lines at the end");
  EXPECT_ERROR(read_parallel(folder.write("b.en", "a\nb\n"), folder.write("b.de", "a\n")),
               "missing or extra line");
}

TEST(PairFiles, OfOtherFormatsAreRefused) {
  const TemporaryFolder folder;
  EXPECT_ERROR(read_pair_file(folder.write("a.TMX.gz", "")), "a.TMX.gz", ".tmx files");
  EXPECT_ERROR(read_parallel(folder.write("en.srt", ""), folder.write("de.srt", "")), ".srt files");
}

TextPairs tsv_pairs(std::string_view bytes, const Languages& languages = {},
                    std::optional<Columns> columns = {}) {
  return read_pair_file(TemporaryFolder().write("pairs.tsv", bytes), {.languages = languages}, columns);
}

const TextPairs dog = {{"dog", "Hund"}};

TEST(Tsv, SplitsAtTabsAndNowhereElse) {
  EXPECT_EQ(tsv_pairs("\"Go,\t\"Geh;\tcredits\r\n\n \t\t\nsaid\"\t\n"),
            (TextPairs{{"\"Go,", "\"Geh;"}, {"said\"", ""}}));
}

TEST(Tsv, TakesColumnsByNumber) {
  EXPECT_EQ(tsv_pairs("Hund\t7\tdog\n", {}, Columns{3, 1}), dog);
  EXPECT_EQ(tsv_pairs("de\ten\nHund\tdog\n", {}, Columns{2, 1}), dog);
  EXPECT_ERROR(tsv_pairs("a\tb\n", {}, Columns{0, 1}), "from 1");
}

TEST(Tsv, RefusesARowWithTooFewColumns) {
  EXPECT_ERROR(tsv_pairs("a\tb\n\nc d\n"), "pairs.tsv, line 3", "no tab");
  EXPECT_ERROR(tsv_pairs("My title\na\tb\n"), "line 1", "no tab");
  EXPECT_ERROR(tsv_pairs("a\tb\n", {}, Columns{1, 3}), "line 1", "column 3");
}

TEST(Tsv, FollowsItsHeader) {
  for (const std::string header : {"de\ten", "DE-at\ten_GB", " German \tENGLISH", "Deutsch\teng",
                                   "Target\tSource", "My title\t\n\nde\ten"}) {
    EXPECT_EQ(tsv_pairs(header + "\nHund\tdog\n", {"en", "de"}), dog) << header;
  }
  EXPECT_EQ(tsv_pairs("en\tde\ndog\tHund\n"), dog);
  EXPECT_EQ(tsv_pairs("id\tsource\ttarget\n1\tdog\tHund\n"), dog);
  EXPECT_EQ(tsv_pairs("nds\ten\nHund\tdog\n", {"en", "nds"}), dog);
  EXPECT_EQ(tsv_pairs("de-CH\tde-AT\ten\nx\tHund\tdog\n", {"en", "de-AT"}), dog);
}

TEST(Tsv, RefusesAHeaderThatLeavesTheColumnsOpen) {
  EXPECT_ERROR(tsv_pairs("en\tde\n", {"en", "fi"}), "line 1", "en, de", "fi");
  EXPECT_ERROR(tsv_pairs("en\tde\tfr\n"), "en, de, fr", "--languages");
  EXPECT_ERROR(tsv_pairs("en\tde-CH\tde-AT\n", {"en", "de"}), "de-CH, de-AT");
}

std::string warnings_about(std::string_view tsv) {
  testing::internal::CaptureStderr();
  tsv_pairs(tsv);
  return testing::internal::GetCapturedStderr();
}

TEST(Tsv, WarnsOfASpreadsheetsQuotesAndOfStrayTabs) {
  EXPECT_TRUE(mentions(warnings_about("a\tb\n\"say \"\"hi\"\"\"\tc\n"), {"line 2", "quotation marks"}));
  EXPECT_TRUE(mentions(warnings_about("\"a\"\t\"b\"\n"), {"line 1", "quotation marks"}));
  EXPECT_TRUE(mentions(warnings_about("a\tb\n\nc\td\te\n"), {"line 3", "holds a tab"}));
  EXPECT_EQ(warnings_about("a\tb\n\"Stop!\"\t\"Halt!\"\t\n"), "");
  EXPECT_EQ(warnings_about("Say \"yes\".\t\"Ja?\"\"Ja.\"\n"), "");
  EXPECT_EQ(warnings_about(""), "");
}

TEST(Tsv, TakesNoPairForAHeader) {
  for (const char* row : {"German\tDeutsch", "no\tno", "He-Man is here\tEs-Dur ist da", "source\tQuelle"}) {
    EXPECT_EQ(tsv_pairs(row, {"en", "de"}).size(), 1) << row;
  }
}

}  // namespace
}  // namespace tolk
