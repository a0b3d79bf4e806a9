#include "formats/file_formats.h"

#include <gtest/gtest.h>

#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

FileFormat format_of(const std::string& name, std::string_view bytes, FileUse use,
                     std::optional<FileFormat> named = {}) {
  return input_format(TemporaryFolder().write(name, bytes), named, use);
}

TEST(FileFormats, ThatNoCommandReadsAreRefusedWithTheirConverter) {
  const std::vector<std::pair<std::string, std::string>> converters = {
      {"a.rst", "sphinx-build"},   {"a.XML", "android2po"},   {"a.yml", "yaml2po"},
      {"a.mdx.gz", "md2po"},       {"a.adoc", "asciidoc2po"}, {"a.strings", "prop2po"},
      {"a.properties", "prop2po"}, {"a.ass", "ffmpeg"},       {"a.docx", "tikal"},
      {"a.mo", "msgunfmt"},        {"a.sgm", "sed"}};
  for (const auto& row : converters) {
    const std::string& name = row.first;
    for (const FileUse use : {FileUse::lines, FileUse::tabbed_lines, FileUse::parallel, FileUse::translation,
                              FileUse::pairs, FileUse::scoring, FileUse::table}) {
      EXPECT_ERROR(format_of(name, "{}", use), name, row.second);
      EXPECT_EQ(format_of(name, "{}", use, FileFormat::text), FileFormat::text);
    }
  }
}

TEST(FileFormats, AreReadOnlyByTheCommandsThatTheySuit) {
  EXPECT_EQ(format_of("a.json", "", FileUse::pairs), FileFormat::jsonl);
  EXPECT_EQ(format_of("a.json", "", FileUse::translation), FileFormat::json);
  EXPECT_EQ(format_of("a.arb", "{}", FileUse::translation), FileFormat::json);
  EXPECT_ERROR(format_of("a.arb", "{}", FileUse::pairs), "arb2po");
  EXPECT_EQ(format_of("a.md.gz", "", FileUse::translation), FileFormat::markdown);
  EXPECT_ERROR(format_of("a.html", "", FileUse::lines), "html2po", "--input-format text");
  EXPECT_EQ(format_of("a.sdlxliff", "", FileUse::translation), FileFormat::xliff);
  EXPECT_ERROR(format_of("a.po", "", FileUse::lines), ".po files");
  EXPECT_ERROR(format_of("a.txt", "", FileUse::scoring, FileFormat::srt), "cannot be read as srt", "tmx");
  EXPECT_EQ(format_of("a.tsv", "one\ncolumn\n", FileUse::translation), FileFormat::text);
  EXPECT_ERROR(format_of("a.tsv", "two\tcolumns\n", FileUse::translation), "cut -f");
  EXPECT_ERROR(format_of("a.tsv", "two\tcolumns\n", FileUse::parallel), "alone");
  EXPECT_EQ(format_of("a.tsv", "two\ttexts\n", FileUse::tabbed_lines), FileFormat::text);
}

TEST(FileFormats, LeaveLanguagesTheirCodes) {
  for (const char* name : {"train.ts", "dev.arb", "train.de", "text"}) {
    EXPECT_EQ(format_of(name, "Avuxeni.\n", FileUse::parallel), FileFormat::text) << name;
    EXPECT_NO_THROW(check_output_format(name, FileFormat::text));
  }
  EXPECT_ERROR(format_of("app.ts", "\uFEFF<?xml version='1.0'?><TS/>", FileUse::translation), "ts2po");
}

TEST(FileFormats, AreSeenUnderAnotherNameOnlyIfTheyAreUnmistakable) {
  for (const char* markup :
       {"# A note\n\nmsgid \"\"\n", "<?xml version='1.0'?>", "<!DOCTYPE html>", "{\n  \"a\": 1\n}",
        "WEBVTT\n", "1\r\n00:00:01,000 --> 00:00:02,000\r\n", "<tstset setid='a'>"}) {
    EXPECT_ERROR(format_of("a.txt", markup, FileUse::translation), "a.txt starts like", "--input-format")
        << markup;
  }
  for (const char* text :
       {"", "{\nA dog.", "{count} dogs", "<html><b>A dog.</b></html>", "1\n2\n", "# 1\nmsgid is a word"})
    EXPECT_EQ(format_of("a.txt", text, FileUse::translation), FileFormat::text) << text;
}

}  // namespace
}  // namespace tolk
