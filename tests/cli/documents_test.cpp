#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "cli/program.h"
#include "support/errors.h"

// Documents through a real model, judged by their formats' own programs.
namespace tolk {
namespace {

const std::string document_model = source_path("tests/samples/models/format-3/transformer");

class TranslatedDocument : public testing::Test {
 protected:
  // What a shell command prints, which must succeed.
  std::string output_of(const std::string& command) const {
    const int status = std::system(fmt::format("{} >'{}' 2>&1", command, (folder_ / "log").string()).c_str());
    std::string printed = read_bytes(folder_ / "log");
    EXPECT_EQ(status, 0) << command << "\n" << printed;
    return printed;
  }

  std::string translate_file(const std::filesystem::path& input, const std::string& protect = "auto") const {
    std::string output = folder_ / ("out" + input.extension().string());
    const Outcome outcome = run_tolk({"translate", document_model, "-i", input, "-o", output, "--overwrite",
                                      "--protect", protect, "--threads", "1"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return output;
  }

  void expect_valid(const std::filesystem::path& input, const std::string& protect = "auto") const {
    SCOPED_TRACE(input.string() + ", --protect " + protect);
    const std::string output = translate_file(input, protect);
    if (input.extension() == ".xlf") {
      EXPECT_EQ(output_of(fmt::format("xmllint --noout --nonet '{}'", output)), "");
    } else if (input.extension() == ".srt" || input.extension() == ".vtt") {
      const std::string timings = "ffprobe -v error -show_entries packet=pts,duration -of csv ";
      EXPECT_EQ(output_of(timings + "'" + output + "'"), output_of(timings + "'" + input.string() + "'"));
    } else {
      // Fuzzy messages are checked only on request, and one of the public files has a faulty one.
      const char* fuzzy = input.extension() == ".pot" ? "--use-fuzzy" : "";
      const std::string counts =
          output_of(fmt::format("LC_ALL=C msgfmt --check --statistics {} -o /dev/null '{}'", fuzzy, output));
      EXPECT_EQ(counts.find("untranslated"), std::string::npos) << counts;
    }
  }

  static std::filesystem::path own(const std::string& name) {
    return source_path("tests/samples/documents/" + name);
  }
  static bool has_ffprobe() { return std::system("command -v ffprobe >/dev/null") == 0; }

  TemporaryFolder folder_;
};

TEST_F(TranslatedDocument, IsValidPoOrXliff) {
  for (const char* name : {"template.pot", "version-1.xlf", "version-2.xlf"}) {
    for (const char* protect : {"auto", "never"}) expect_valid(own(name), protect);
  }
}

TEST_F(TranslatedDocument, HasTheSameTimings) {
  if (!has_ffprobe()) GTEST_SKIP() << "needs ffprobe";
  for (const char* name : {"film.srt", "talk.vtt"}) expect_valid(own(name));
}

TEST_F(TranslatedDocument, IsValidForEachPublicSample) {
  SKIP_WITHOUT_DATA("formats");
  for (const auto& entry : std::filesystem::directory_iterator(outside_data("formats"))) {
    const std::filesystem::path& input = entry.path();
    const bool is_subtitles = input.extension() == ".srt" || input.extension() == ".vtt";
    if (input.extension() == ".po" || input.extension() == ".xlf" || (is_subtitles && has_ffprobe()))
      expect_valid(input);
  }
}

TEST_F(TranslatedDocument, HasEachSentenceTranslated) {
  EXPECT_TRUE(mentions(read_bytes(translate_file(own("template.pot"))),
                       {"msgstr \"Der Hund schläft. Die Katze wartet.\""}));
}

TEST_F(TranslatedDocument, MayBeAFolderWithAMemory) {
  folder_.write("en/a.md", "# The dog sleeps.\n\n- Thanks.\n");
  folder_.write("en/sub/b.html", "<p title='Thanks.'>The cat waits.</p><pre>Thanks.</pre>");
  folder_.write("en/c.json", R"({"Thanks.": "The dog sleeps."})");
  folder_.write("en/d.jsonl", "{\"en\": \"The cat waits.\"}\n");
  folder_.write("memory.tsv", "source\ttarget\nThanks.\tVielen Dank!\n");
  const Outcome outcome = run_tolk(
      {"translate", document_model, "-i", "en", "-o", "de", "--memory", "memory.tsv", "--columns", "en,de"},
      {.folder = folder_.path()});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_bytes(folder_ / "de/a.md"), "# Der Hund schläft.\n\n- Vielen Dank!\n");
  EXPECT_EQ(read_bytes(folder_ / "de/sub/b.html"),
            "<p title='Vielen Dank!'>Die Katze wartet.</p><pre>Thanks.</pre>");
  EXPECT_EQ(read_bytes(folder_ / "de/c.json"), R"({"Thanks.": "Der Hund schläft."})");
  EXPECT_EQ(read_bytes(folder_ / "de/d.jsonl"),
            "{\"en\": \"The cat waits.\", \"de\": \"Die Katze wartet.\"}\n");
  EXPECT_TRUE(mentions(outcome.err, {"2 from a memory"}));
}

TEST_F(TranslatedDocument, LeavesTheOutputAloneIfItIsRefused) {
  const std::string output = folder_.write("out.xlf", "kept");
  const auto expect_refusal = [&](const std::string& input, const std::string& count, int status,
                                  const std::string& cause) {
    const Outcome outcome =
        run_tolk({"translate", document_model, "-i", input, "-o", output, "--n-best", count});
    EXPECT_EQ(outcome.status, status);
    EXPECT_TRUE(mentions(outcome.err, {cause}));
    EXPECT_EQ(read_bytes(output), "kept");
  };
  expect_refusal(folder_.write("cut.xlf", read_bytes(own("version-1.xlf")).substr(0, 900)), "1", 1,
                 "cut short");
  expect_refusal(own("memory.tmx"), "1", 1, "translation memory");
  expect_refusal(own("version-1.xlf"), "2", 2, "--n-best");
}

}  // namespace
}  // namespace tolk
