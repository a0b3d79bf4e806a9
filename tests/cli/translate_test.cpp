#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <regex>
#include <set>
#include <sstream>

#include "cli/program.h"
#include "kernels/products/weight_form.h"
#include "support/errors.h"

// translate, score and info, on the stored sample models. Those know the pairs beside them by heart.
namespace tolk {
namespace {

using nlohmann::json;
using Words = std::vector<std::string>;

std::string sample(const std::string& name) { return source_path("tests/samples/models/" + name); }

const std::string sample_model = sample("format-1/transformer");

Words lines_in(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::vector<json> objects_in(const std::string& text) {
  std::vector<json> objects;
  for (const std::string& line : lines_in(text)) objects.push_back(json::parse(line));
  return objects;
}

std::string many(const std::string& text, int times) {
  std::string result;
  for (int time = 0; time < times; ++time) result += text;
  return result;
}

Outcome translate(const std::string& input, Words options = {}) {
  options.insert(options.begin(), {"translate", sample_model});
  return run_tolk(options, {.input = input});
}

void expect_failure(const Outcome& outcome, int status, const Words& parts) {
  EXPECT_EQ(outcome.status, status) << outcome.err;
  EXPECT_TRUE(mentions(outcome.err, parts));
}

class StoredSample : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Format1, StoredSample, testing::Values("format-1/transformer", "format-1/lstm"));
INSTANTIATE_TEST_SUITE_P(Format3, StoredSample,
                         testing::Values("format-3/transformer", "format-3/transformer-int8", "format-3/lstm",
                                         "format-3/lstm-int8"));

INSTANTIATE_TEST_SUITE_P(Format4, StoredSample,
                         testing::Values("format-4/transformer", "format-4/transformer-int8", "format-4/lstm",
                                         "format-4/lstm-int8"));
INSTANTIATE_TEST_SUITE_P(Format5, StoredSample,
                         testing::Values("format-5/mixers", "format-5/mixers-int8", "format-5/decoder-only",
                                         "format-5/decoder-only-int8"));

TEST_P(StoredSample, GivesItsRecordedTranslationsAndScores) {
  const std::string model = sample(GetParam());
  const Words targets = lines_in(read_bytes(sample("pairs.de")));
  const Words recorded = lines_in(read_bytes(model + ".scores"));
  EXPECT_EQ(lines_in(run_tolk({"translate", model, "-i", sample("pairs.en")}).out), targets);
  // The scores are those of the int8 kernel for all CPUs. The one for VNNI rounds activations in another way.
  const Launch without_vnni = {.launcher = {"/usr/bin/env", "DNNL_MAX_CPU_ISA=AVX2"}};
  const auto translated = objects_in(
      run_tolk({"translate", model, "-i", sample("pairs.en"), "--format", "jsonl"}, without_vnni).out);
  const Words scored = lines_in(
      run_tolk({"score", model, "--source", sample("pairs.en"), "--target", sample("pairs.de")}, without_vnni)
          .out);
  ASSERT_EQ(translated.size(), targets.size());
  ASSERT_EQ(scored.size(), targets.size());
  for (std::size_t line = 0; line < targets.size(); ++line) {
    EXPECT_EQ(translated[line]["translation"], targets[line]);
    EXPECT_EQ(translated[line]["complete"], true);
    // In int8, another CPU's last bit can decide which way an activation is rounded.
    const double tolerance = GetParam().ends_with("int8") ? 0.02 : 1e-3;
    EXPECT_NEAR(translated[line]["score"], std::stod(recorded.at(line)), tolerance);
    EXPECT_NEAR(std::stod(scored[line]), std::stod(recorded.at(line)), tolerance);
  }
}

TEST(Bf16, TranslatesAsFp32DoesOrIsRefused) {
  for (const std::string name : {"transformer", "lstm"}) {
    const auto translate = [&](const std::string& precision, const std::string& format) {
      return run_tolk({"translate", sample("format-1/" + name), "-i", sample("pairs.en"), "--precision",
                       precision, "--format", format});
    };
    if (has_bf16()) {
      EXPECT_EQ(translate("bf16", "text").out, read_bytes(sample("pairs.de")));
      EXPECT_NE(translate("bf16", "jsonl").out, translate("fp32", "jsonl").out);
    } else {
      expect_failure(translate("bf16", "text"), 1, {"AVX512_BF16", "fp32"});
    }
  }
  const TemporaryFolder folder;
  expect_failure(
      run_tolk({"export", sample_model, "--format", "tolk", "--precision", "bf16", "--out", folder / "no"}),
      2, {"not stored in bf16"});
}

TEST(Int8, TranslatesAsFp32DoesWhetherStoredOrMadeAtLoading) {
  const TemporaryFolder folder;
  for (const std::string name : {"transformer", "lstm"}) {
    const std::string original = sample("format-1/" + name);
    const std::string stored = folder / name;
    ASSERT_EQ(
        run_tolk({"export", original, "--format", "tolk", "--precision", "int8", "--out", stored}).status, 0);
    EXPECT_TRUE(mentions(run_tolk({"info", stored}).out, {"precision: int8"}));
    const auto output = [&](Words words) {
      words.insert(words.begin(), {"translate", "-i", sample("pairs.en")});
      return run_tolk(words).out;
    };
    EXPECT_EQ(output({stored}), read_bytes(sample("pairs.de")));
    EXPECT_EQ(output({stored, "--precision", "fp32"}), read_bytes(sample("pairs.de")));
    EXPECT_EQ(output({stored, "--format", "jsonl"}),
              output({original, "--format", "jsonl", "--precision", "int8"}));
    EXPECT_NE(output({stored, "--format", "jsonl"}), output({original, "--format", "jsonl"}));
  }
  expect_failure(run_tolk({"export", sample_model, "--format", "transformers", "--precision", "int8", "--out",
                           folder / "no"}),
                 2, {"only --format tolk"});
}

TEST_P(StoredSample, NeighboursAndBatchSizeChangeNothing) {
  const std::string line = "The bear here waits.\n";
  const std::string longer = many(many("A cat runs here ", 6) + "\n", 10);
  const Words command = {"translate", sample(GetParam()), "--format", "jsonl"};
  const json alone = objects_in(run_tolk(command, {.input = line}).out).at(0);
  for (const char* tokens : {"50", "5000"}) {
    Words batched = command;
    batched.insert(batched.end(), {"--batch-tokens", tokens});
    const json among = objects_in(run_tolk(batched, {.input = longer + line + longer}).out).at(10);
    EXPECT_EQ(among["translation"], alone["translation"]);
    EXPECT_NEAR(among["score"], alone["score"], 1e-3);
  }
}

TEST(TranslateCommand, GivesALineForEachLineInOrder) {
  const Words sources = lines_in(read_bytes(sample("pairs.en")));
  const Words targets = lines_in(read_bytes(sample("pairs.de")));
  std::string input;
  std::string expected;
  for (std::size_t line = 0; line < 5000; ++line) {
    const bool blank = line % 3 == 0;
    input += (blank ? std::string(line % 4, ' ') : sources[line % sources.size()]) + "\n";
    expected += (blank ? "" : targets[line % targets.size()]) + "\n";
  }
  const Outcome outcome = translate(input, {"--batch-tokens", "100", "--threads", "2"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(lines_in(outcome.out), lines_in(expected));
}

TEST(TranslateCommand, EmptyInputGivesEmptyOutput) {
  const Outcome outcome = translate("");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out + outcome.err, "");
}

TEST(TranslateCommand, OnlyLfEndsALine) {
  const Words lines = lines_in(translate("\uFEFFThanks.\r\nThe dog\rruns\u2028here\f.\nThe cat waits.").out);
  ASSERT_EQ(lines.size(), 3);
  EXPECT_EQ(lines[0], "Danke.");
  EXPECT_EQ(lines[2], "Die Katze wartet.");
}

TEST(TranslateCommand, BadBytesAreNamedAndTheLinesBeforeThemAnswered) {
  const std::string input = many("Thanks.\n", 6) + "The dog waits in the caf\xE9.\n";
  const Outcome outcome = translate(input);
  expect_failure(outcome, 1, {"line 7", "--encoding"});
  EXPECT_EQ(outcome.out, many("Danke.\n", 6));
  EXPECT_EQ(translate(input, {"--encoding", "windows-1252"}).out, outcome.out + "Der Hund wartet im Café.\n");
}

TEST(TranslateCommand, AVeryLongLineIsTranslatedInPartsWithAWarning) {
  const Outcome outcome = translate("Thanks.\n" + many("The dog runs ", 1000) + "\nThe cat waits.\n");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.err, {"line 2", "parts"}));
  const Words lines = lines_in(outcome.out);
  ASSERT_EQ(lines.size(), 3);
  EXPECT_GT(lines[1].size(), 500);
  EXPECT_EQ(lines[2], "Die Katze wartet.");
}

TEST(TranslateCommand, SplitsSentencesWithoutAWarningWhenAskedOrWhenTheModelSaysSo) {
  const std::string line = "The dog sleeps. Thanks. The cat waits.\n";
  const std::string apart = "Der Hund schläft. Danke. Die Katze wartet.\n";
  const Outcome outcome = translate(line, {"--split-sentences", "auto"});
  EXPECT_EQ(outcome.out + outcome.err, apart);
  // Nothing says whether a model of this format has seen paragraphs, and this one would lose sentences.
  EXPECT_EQ(translate(line).out, apart);
  const std::string whole = translate(line, {"--split-sentences", "never"}).out;
  EXPECT_NE(whole, apart);

  const TemporaryFolder folder;
  std::filesystem::copy(sample_model, folder.path());
  std::string config = read_bytes(folder / "config.yaml");
  folder.write("config.yaml", config.replace(0, config.find('\n'), "format: 2\nsplit_sentences: true"));
  EXPECT_EQ(run_tolk({"translate", folder.path()}, {.input = line}).out, apart);
  EXPECT_EQ(run_tolk({"translate", folder.path(), "--split-sentences", "never"}, {.input = line}).out, whole);
}

TEST(TranslateCommand, ThePrefixIsReadBeforeEachSentence) {
  EXPECT_EQ(translate("sleeps.\n\nwaits.\n", {"--prefix", "The dog"}).out,
            "Der Hund schläft.\n\nDer Hund wartet.\n");
}

TEST_P(StoredSample, GivesTokensAndAlignmentsAcrossSentences) {
  const auto lines = objects_in(
      run_tolk({"translate", sample(GetParam()), "--tokens", "--alignment", "--split-sentences", "auto"},
               {.input = "A bear runs. The dog sleeps in the café.\n\n"})
          .out);
  const json& line = lines.at(0);
  double nats = 0;
  for (const json& token : line["tokens"]) nats += std::log(token["probability"].get<double>());
  EXPECT_NEAR(nats, line["score"], 1e-3);
  EXPECT_EQ(line["source_words"], json({"A", "bear", "runs.", "The", "dog", "sleeps", "in", "the", "café."}));
  EXPECT_EQ(line["target_words"], json({"Ein", "Bär", "läuft.", "Der", "Hund", "schläft", "im", "Café."}));
  ASSERT_EQ(line["alignment"].size(), 8);
  for (int word = 0; word < 8; ++word) {
    EXPECT_EQ(line["alignment"][word][1], word);
    EXPECT_EQ(line["alignment"][word][0] < 3, word < 3);
  }
  for (const char* field : {"tokens", "source_words", "target_words", "alignment"}) {
    EXPECT_EQ(lines.at(1).at(field), json::array());
  }
}

bool matches(const std::string& text, const std::string& pattern) {
  return std::regex_match(text, std::regex(pattern));
}

// Deeper samples only know their pairs by heart, and align nothing.
class OneLayerSample : public StoredSample {};
INSTANTIATE_TEST_SUITE_P(, OneLayerSample,
                         testing::Values("format-1/transformer", "format-1/lstm", "format-3/transformer",
                                         "format-3/transformer-int8", "format-3/lstm", "format-3/lstm-int8",
                                         "format-4/transformer", "format-4/transformer-int8", "format-4/lstm",
                                         "format-4/lstm-int8"));

TEST(Mixers, LearnToReverseAndTagsFollowTheirLetters) {
  const TemporaryFolder folder;
  const std::string recipe = folder.write("reverse.yaml", R"(
data:
  train: {generate: reverse, pairs: 3000, min_length: 3, max_length: 7, symbols: 8}
  valid: none
vocabulary: {size: 274}
model:
  encoder: {layers: 1, dim: 32, heads: 2}
  decoder: {layers: 2, dim: 32, heads: 2}
  dropout: 0
training: {updates: 800, batch_tokens: 250, learning_rate: 0.01}
)");
  for (const std::string key : {"model.encoder=none", "model.decoder.mixer=ssru"}) {
    const std::string run = folder / key;
    ASSERT_EQ(run_tolk({"train", recipe, "--set", key, "--out", run, "--threads", "1"}).status, 0);
    EXPECT_EQ(run_tolk({"translate", run}, {.input = "a <b>b</b> c d e\nh g f <b>e</b> d c\n"}).out,
              "e d c <b>b</b> a\nc d <b>e</b> f g h\n")
        << key;
  }
}

TEST_P(OneLayerSample, TagsAndEmojiFollowTheirWords) {
  const Outcome outcome =
      run_tolk({"translate", sample(GetParam()), "--split-sentences", "auto"},
               {.input = "<i>The <b>dog</b> sleeps 🐕 here.</i> THE CAT WAITS.\n-- 3.50 --\n"});
  // The noun decides the article, so a model may link that to it too.
  EXPECT_TRUE(matches(outcome.out + outcome.err,
                      "<i>(Der <b>|<b>Der )Hund</b> schläft 🐕 hier.</i> DIE KATZE WARTET.\n-- 3.50 --\n"))
      << outcome.out << outcome.err;
}

// The imported samples have random weights, and so are as unwilling as a model can be.
TEST(TranslateCommand, ItemsSurviveTrainedAndImportedModels) {
  const TemporaryFolder folder;
  ASSERT_EQ(run_tolk({"import", source_path("tests/samples/transformers/t5"), "--out", folder / "t5"}).status,
            0);
  const std::string input =
      "Hi %1$s, {count} files are in <b>{{ dir }}</b>.\n<i>Close the door.</i>\n"
      "The dog sleeps 🐕 near Łódź. The cat waits 👩‍👧.\n";
  for (const std::string& model :
       Words{sample_model, sample("format-1/lstm"), sample("format-2/marian"), folder / "t5"}) {
    const Words lines = lines_in(run_tolk({"translate", model}, {.input = input}).out);
    ASSERT_EQ(lines.size(), 3);
    const std::string all = lines[0] + lines[2];
    for (const char* item : {"%1$s", "{count}", "<b>{{ dir }}</b>", "🐕", "Łódź", "👩‍👧"})
      EXPECT_TRUE(all.find(item) != std::string::npos && all.find(item) == all.rfind(item))
          << item << " in " << all;
    EXPECT_TRUE(matches(lines[1], "<i>.+</i>")) << lines[1];
    EXPECT_FALSE(matches(all, ".*(<unk>|⁇).*")) << all;
  }
  EXPECT_EQ(translate("The dog sleeps 🐕.\n", {"--protect", "never"}).out.find("🐕"), std::string::npos);
}

TEST(TranslateCommand, AnImportedModelTranslatesALineOf3000WordsInParts) {
  const Outcome outcome =
      run_tolk({"translate", sample("format-2/marian"), "--beam", "1", "--max-length", "8"},
               {.input = "the dog\n" + many("the dog and ", 1000) + "\nthe dog\n"});
  EXPECT_TRUE(mentions(outcome.err, {"line 2: too long", "stopped by its length limit"}));
  const Words lines = lines_in(outcome.out);
  ASSERT_EQ(lines.size(), 3);
  EXPECT_GT(lines[1].size(), 10 * lines[0].size());
  EXPECT_EQ(lines[2], lines[0]);
}

TEST(TranslateCommand, AGlossaryPutsItsTermsIn) {
  const TemporaryFolder folder;
  const std::string input = "The dog sleeps here.\nThe cat waits.\n";
  for (const std::string& file :
       Words{folder.write("terms.tsv", "dog\tKind\n"),
             folder.write("terms.csv", "\uFEFFGerman;English\r\n\"Kind\";Dog\r\n")}) {
    for (const char* protect : {"auto", "never"}) {
      const Outcome outcome = translate(input, {"--glossary", file, "--protect", protect});
      EXPECT_TRUE(matches(outcome.out, "[^\n]* Kind [^\n]*\nDie Katze wartet.\n"))
          << outcome.out << outcome.err;
    }
  }
  expect_failure(translate("", {"--glossary", folder / "absent.tsv"}), 1, {"absent.tsv"});
}

TEST(TranslateCommand, SeveralModelsFormAnEnsemble) {
  const std::string line = "The bear here waits.\n";
  const json alone = objects_in(translate(line, {"--format", "jsonl"}).out).at(0);
  const json twice = objects_in(translate(line, {sample_model, "--tokens", "--alignment"}).out).at(0);
  EXPECT_EQ(twice["translation"], alone["translation"]);
  EXPECT_NEAR(twice["score"], alone["score"], 1e-3);
  EXPECT_EQ(translate("The dog waits.\n", {sample("format-3/transformer-int8")}).out, "Der Hund wartet.\n");
  expect_failure(translate("", {sample("format-1/lstm")}), 1,
                 {"format-1/lstm", "different source vocabularies"});
}

TEST(TranslateCommand, OutputStoppedByALimitIsMarkedAndReportedWithoutAFlood) {
  const Outcome outcome = translate("\n" + many("The dog waits here.\n", 100),
                                    {"--max-length", "2", "--beam", "1", "--format", "jsonl"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(objects_in(outcome.out).at(1)["complete"], false);
  EXPECT_TRUE(mentions(outcome.err, {"line 2:", "--max-length", "100 flagged", "100 incomplete"}));
  EXPECT_LE(lines_in(outcome.err).size(), 21);  // ten for each kind of flag, and the counts
}

TEST(TranslateCommand, AnswersAtOnceOnAnOpenPipe) {
  RunningTolk program({"translate", sample_model});
  program.write_line("Thanks.");
  EXPECT_EQ(program.read_line(), "Danke.");
  program.write_line("");
  EXPECT_EQ(program.read_line(), "");
  program.write_line("A bear runs.");
  EXPECT_EQ(program.read_line(), "Ein Bär läuft.");
  EXPECT_EQ(program.finish().status, 0);
}

TEST(TranslateCommand, NBestListsAreDistinctAndSortedAndWidenTheBeam) {
  const json line =
      objects_in(translate("The dog waits.\n", {"--n-best", "7", "--format", "jsonl"}).out).at(0);
  const json& list = line["alternatives"];
  ASSERT_EQ(list.size(), 7);
  EXPECT_EQ(list[0]["translation"], line["translation"]);
  std::set<std::string> texts;
  for (const json& candidate : list) texts.insert(candidate["translation"].get<std::string>());
  EXPECT_EQ(texts.size(), 7);
  for (int rank = 1; rank < 7; ++rank) EXPECT_GE(list[rank - 1]["rank_score"], list[rank]["rank_score"]);
}

TEST(TranslateCommand, NBestAloneMeansTheMosesFormat) {
  const Words lines = lines_in(translate("\nThanks.\n", {"--n-best", "2"}).out);
  ASSERT_EQ(lines.size(), 3);
  EXPECT_EQ(lines[0], "0 |||  ||| F0= 0.000000 ||| 0.000000");
  EXPECT_TRUE(lines[1].starts_with("1 ||| Danke. ||| F0= -")) << lines[1];
  EXPECT_TRUE(lines[2].starts_with("1 ||| ")) << lines[2];
}

TEST(TranslateCommand, WithoutALengthPenaltyTheRankScoreIsTheScore) {
  const json line =
      objects_in(translate("Thanks.\n", {"--length-penalty", "0", "--format", "jsonl"}).out).at(0);
  EXPECT_EQ(line["rank_score"], line["score"]);
}

TEST(TranslateCommand, WritesNoPieceTwiceIfUnigramsAreBlocked) {
  // So high a length penalty makes the model loop.
  const auto repeats = [](const char* n) {
    const json line =
        objects_in(
            translate("The dog sleeps.\n", {"--length-penalty=10", "--no-repeat-ngram", n, "--tokens"}).out)
            .at(0);
    std::set<std::string> pieces;
    for (const json& token : line["tokens"]) pieces.insert(token["token"].get<std::string>());
    return line["tokens"].size() - pieces.size();
  };
  EXPECT_GT(repeats("0"), 0);
  EXPECT_EQ(repeats("1"), 0);
}

TEST(TranslateCommand, SaysThatAnNBestListForMosesHidesFlags) {
  const auto warns = [](const std::string& format) {
    return translate("A dog runs.\n", {"--sample", "--temperature", "5", "--n-best", "4", "--format", format})
               .err.find("3 doubtful translations below the first") != std::string::npos;
  };
  EXPECT_TRUE(warns("moses"));
  EXPECT_FALSE(warns("jsonl"));
}

TEST(TranslateCommand, RefusesWrongUsage) {
  expect_failure(translate("", {"--n-best", "3", "--format", "text"}), 2, {"jsonl", "moses"});
  expect_failure(translate("", {"--n-best", "3", "--beam", "2"}), 2, {"--beam 2", "--n-best 3"});
  expect_failure(translate("", {"--tokens", "--format", "text"}), 2, {"--tokens", "jsonl"});
  expect_failure(translate("", {"--beam", "0"}), 2, {"--beam"});
  expect_failure(translate("", {"--length-penalty", "nan"}), 2, {"--length-penalty"});
  expect_failure(translate("", {sample("pairs.en")}), 2, {"no model folder", "-i FILE"});
}

TEST(TranslateCommand, AFullDiskIsAnError) {
  expect_failure(translate("Thanks.\n", {"-o", "/dev/full"}), 1, {"/dev/full", "No space"});
  expect_failure(run_tolk({"translate", sample_model}, {.input = "Thanks.\n", .output = "/dev/full"}), 1,
                 {"standard output", "No space"});
}

TEST(TranslateCommand, NeverWritesOverItsInput) {
  const TemporaryFolder folder;
  const std::filesystem::path input = folder.write("in.en", "Thanks.\n");
  std::filesystem::create_hard_link(input, folder / "link");
  for (const char* output : {"in.en", "link"}) {
    expect_failure(translate("", {"-i", input, "-o", folder / output}), 1, {output, "same file"});
  }
  EXPECT_EQ(read_bytes(input), "Thanks.\n");
}

TEST(TranslateCommand, ReplacesTheOutputOnlyOnceTheInputIsKnownToBeGood) {
  const TemporaryFolder folder;
  const std::filesystem::path output = folder.write("out.de", "yesterday's work\n");
  expect_failure(translate("", {"-i", folder / "absent", "-o", output}), 1, {"absent"});
  expect_failure(translate("", {"-i", folder.path(), "-o", output}), 2, {"is a folder"});
  expect_failure(translate("", {"-i", folder.write("bad", "a\n\xFF\n"), "-o", output}), 1, {"line 2"});
  EXPECT_EQ(read_bytes(output), "yesterday's work\n");
  EXPECT_EQ(translate("", {"-i", folder.write("good", "Thanks.\n"), "-o", output}).status, 0);
  EXPECT_EQ(read_bytes(output), "Danke.\n");
}

Outcome score(const std::string& sources, const std::string& targets) {
  const TemporaryFolder folder;
  return run_tolk({"score", sample_model, "--source", folder.write("a.en", sources), "--target",
                   folder.write("a.de", targets)});
}

TEST(ScoreCommand, GivesANumberForEveryPairInOrder) {
  const Words sources = {"Thanks.\n", "Thanks.\n", many("The dog runs ", 200) + "\n", "\n", "Thanks.\n"};
  const Words targets = {"Danke.\n", "\n", many("Der Hund läuft ", 200) + "\n", "Danke.\n", "Ein Bär.\n"};
  const Words scores = lines_in(score(sources[0] + sources[1] + sources[2] + sources[3] + sources[4],
                                      targets[0] + targets[1] + targets[2] + targets[3] + targets[4])
                                    .out);
  ASSERT_EQ(scores.size(), 5);
  for (int pair = 0; pair < 5; ++pair) {
    EXPECT_NEAR(std::stod(scores[pair]), std::stod(score(sources[pair], targets[pair]).out), 1e-2);
  }
  EXPECT_GT(std::stod(scores[0]), std::stod(scores[4]));
}

TEST(ScoreCommand, ReadsThePrefixBeforeTheSource) {
  const TemporaryFolder folder;
  const Outcome outcome = run_tolk({"score", sample_model, "--prefix", "The dog", "--source", "-", "--target",
                                    folder.write("a.de", "Der Hund wartet.\n")},
                                   {.input = "waits.\n"});
  EXPECT_EQ(outcome.out, score("The dog waits.\n", "Der Hund wartet.\n").out);
}

TEST(ScoreCommand, ReadsAFileOfPairsInTheModelsDirection) {
  const TemporaryFolder folder;
  const std::string pairs = folder.write("a.csv", "de,en\nDanke.,Thanks.\n,Yes.\n");
  EXPECT_EQ(run_tolk({"score", sample_model, pairs}).out, score("Thanks.\nYes.\n", "Danke.\n\n").out);
  expect_failure(run_tolk({"score", sample_model, pairs, "--target", pairs}), 2, {"not both"});
}

TEST(ScoreCommand, UnequalLineCountsAreAnError) {
  const Outcome outcome = score(many("a\n", 17), many("b\n", 18));
  expect_failure(outcome, 1, {"a.en", "17", "a.de", "18"});
  EXPECT_EQ(outcome.out, "");
}

TEST(ScoreCommand, OnlyOneSideCanBeStandardInput) {
  expect_failure(run_tolk({"score", sample_model, "--source", "-", "--target", "-"}), 2, {"standard input"});
}

TEST(InfoCommand, DescribesTheModel) {
  EXPECT_TRUE(mentions(run_tolk({"info", sample_model}).out,
                       {"format: 1", "en to de", "pieces, shared", "type: transformer", "beam: 5"}));
  EXPECT_TRUE(mentions(run_tolk({"info", sample("format-1/lstm")}).out, {"target pieces", "cell: lstm"}));
}

TEST(InfoCommand, FindsDamage) {
  const TemporaryFolder run;
  std::filesystem::copy(sample_model, run / "model");
  std::filesystem::resize_file(run / "model/model.safetensors", 10000);
  expect_failure(run_tolk({"info", run.path()}), 1, {"model.safetensors", "cut short"});
}

}  // namespace
}  // namespace tolk
