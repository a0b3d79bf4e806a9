#include <gmock/gmock.h>

#include "compare/analysis/analysis.h"
#include "compare/protocol/contrastive_set.h"
#include "compare/protocol/names.h"
#include "compare/protocol/sweep.h"
#include "compare/protocol/systems.h"
#include "compare/protocol/words.h"
#include "compare/report/report.h"
#include "render/document.h"
#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;

std::vector<std::string> bucket_labels(const std::vector<int>& lengths) {
  std::vector<std::string> labels;
  std::size_t lines = 0;
  for (const LengthBucket& bucket : length_buckets(lengths)) {
    labels.push_back(bucket.label());
    lines += bucket.lines.size();
  }
  EXPECT_EQ(lines, lengths.size());
  return labels;
}

TEST(LengthBuckets, SuitTheData) {
  std::vector<int> lengths;
  for (int i = 0; i < 1000; ++i) lengths.push_back(5 + i % 56);
  EXPECT_THAT(bucket_labels(lengths), ElementsAre("5–10", "11–20", "21–30", "31–40", "41–50", "51–60"));
  for (int& length : lengths) length = 4 + length % 15;
  lengths.insert(lengths.end(), {0, 300});
  EXPECT_THAT(bucket_labels(lengths), ElementsAre("0–6", "7–9", "10–12", "13–15", "16–300"));
  EXPECT_THAT(bucket_labels({7}), ElementsAre("7"));
}

TEST(ComparisonNames, AreAsShortAsTheyCanBeAndDistinct) {
  EXPECT_THAT(unique_names(short_names({"/a/x/lstm", "/a/y/lstm", "/a/gru", "/a/gru"})),
              ElementsAre("x/lstm", "y/lstm", "gru", "gru-2"));
  EXPECT_EQ(file_name_for("../a b/<中>"), "a-b-中");
}

TEST(Sweeps, GiveEveryCombination) {
  const auto all = sweep_combinations(parse_sweeps(
      {"model.encoder.dim=8,16", "model.decoder.dim={a: 1, b: 2},'x,y'", "data.dir=/d/a/,/d/b"}, "--vary"));
  ASSERT_EQ(all.size(), 8);
  EXPECT_EQ(all[0][0].label, "encoder.dim=8");
  EXPECT_EQ(all[0][1].assignment, "model.decoder.dim={a: 1, b: 2}");
  EXPECT_EQ(all[0][2].label, "dir=a");
  EXPECT_EQ(all[7][1].assignment, "model.decoder.dim='x,y'");
  EXPECT_ERROR(parse_sweeps({"a=1,,2"}, "--vary"), "empty value");
  EXPECT_ERROR(parse_sweeps({"a=1", "a=2"}, "--vary"), "twice");
}

std::string with_brackets(std::string_view output, std::string_view reference) {
  std::string text;
  for (const HighlightedSpan& span : highlight_differences(output, reference))
    text += span.highlighted ? '[' + span.text + ']' : span.text;
  return text;
}

TEST(HighlightedDifferences, FollowWordsWithOrWithoutSpaces) {
  EXPECT_EQ(with_brackets("A big red  dog runs!", "A dog runs."), "A [big red]  dog runs[!]");
  EXPECT_EQ(with_brackets("我们喜欢音乐。", "我们喜欢电影。"), "我们喜欢[音乐]。");
  EXPECT_EQ(with_brackets("", "A dog."), "");
  EXPECT_EQ(with_brackets("A dog", ""), "[A dog]");
  EXPECT_THAT(folded_words("Didn't 我们喜欢, ÄB?"), ElementsAre("didn't", "我们", "喜欢", "äb"));
}

TEST(ErrorAnalysis, CountsRepeatsOmissionsAndMatches) {
  const TestSet test{.references = {{"The dog sees the cat.", "It rains a lot."}}};
  const std::vector<SeedOutputs> outputs = {{{"The dog dog dog sees the cat.", "It rains."}}};
  TestResults results{.systems = {{}}};
  analyse_errors(test, outputs, {{"dog", 10}}, results);
  const ErrorProfile& errors = results.systems[0].errors;
  EXPECT_DOUBLE_EQ(errors.length_ratio, 1);
  EXPECT_DOUBLE_EQ(errors.repeated_words, 200.0 / 9);
  EXPECT_DOUBLE_EQ(errors.dropped_words, 200.0 / 9);
  EXPECT_DOUBLE_EQ(errors.short_sentences, 50);
  EXPECT_THAT(errors.most_dropped, ElementsAre("a", "lot"));
  EXPECT_THAT(errors.f1_by_frequency, ElementsAre(DoubleEq(1200.0 / 14), 50));
  EXPECT_EQ(results.frequencies.at(1).name, "10–99");
}

TEST(ContrastiveSets, CountPairsSentencesAndCategories) {
  const TemporaryFolder folder;
  const ContrastiveSet set(folder.write("set.tsv",
                                        "Pronouns\nRight\tSource\tWrong\tcategory\r\ner\tit\tsie\tnear\n\ner"
                                        "\tit\tes\tnear\nsie\tshe\ter\n"),
                           "");
  ASSERT_EQ(set.pairs(),
            (TextPairs{{"it", "er"}, {"it", "sie"}, {"it", "es"}, {"she", "sie"}, {"she", "er"}}));
  EXPECT_DOUBLE_EQ(set.facts().sentence_chance, (100.0 / 3 + 50) / 2);
  const ContrastiveScores scores = set.accuracy(std::vector<std::vector<double>>{{-1, -2, -1, -1, -3}});
  EXPECT_DOUBLE_EQ(scores.pairs, 200.0 / 3);
  EXPECT_DOUBLE_EQ(scores.sentences, 50);
  EXPECT_THAT(scores.by_category, ElementsAre(50, 100));

  EXPECT_ERROR(ContrastiveSet(folder.write("a.tsv", "a\tb\tc\na\tb\n"), ""), "a.tsv, line 2", "'wrong'");
  EXPECT_ERROR(ContrastiveSet(folder.write("b.tsv", "a\tb\tb\n"), ""), "line 1", "the same");
  EXPECT_ERROR(ContrastiveSet(folder.write("c.tsv", "source\tright\twrong\n"), ""), "no rows");
  EXPECT_ERROR(ContrastiveSet(folder.write("d.tsv", "right\twrong\tcategory\na\tb\tc\n"), ""), "'source'");
}

TEST(Documents, ShowUsersTextAsTyped) {
  const std::string text = "=</script><b>|`%&_\"\x1b";
  const ReportTable table{.columns = {{"System"}, {"BLEU", 1, BestValue::highest}},
                          .rows = {{text, {1234.5, 0.5}}, {std::string("中文"), 2.0}}};
  const Chart chart{.title = text, .categories = {{text}}, .series = {{text, 0, {{0, 0}}}}};
  const ReportSection part{
      text, text, {"1. " + text}, {text}, {chart}, {table}, {{text, {{text, text, {{text, true}}}}}}};
  const ReportDocument document{text, {part}, {part}};

  const std::string html = document_as_html(document);
  for (const char* raw : {"</script>", "<b>", "\x1b", "nan"})
    EXPECT_THAT(html, testing::Not(testing::HasSubstr(raw)));
  EXPECT_TRUE(mentions(html, {"<mark>=&lt;/script&gt;&lt;b&gt;|`%&amp;_&quot;␛</mark>"}));
  EXPECT_TRUE(mentions(document_as_markdown(document),
                       {R"(| =&lt;/script\>&lt;b\>\|\`%&amp;\_"␛ | **1,234.5** ± 0.5 |)", "\n1\\. ="}));
  EXPECT_EQ(table_as_csv(table),
            "System,BLEU,BLEU margin\n\"'=</script><b>|`%&_\"\"␛\",1234.5000,0.5000\n中文,2,\n");
  EXPECT_TRUE(
      mentions(table_as_latex(table), {R"(\textless{}b\textgreater{}\textbar{})",
                                       R"(\textasciigrave{}\%\&\_)", R"(\textbf{1,234.5} $\pm$ 0.5 \\)"}));
  EXPECT_TRUE(mentions(document_for_terminal(document),
                       {"\n=</script><b>|`%&_\"␛  1,234.5 ± 0.5\n中文" + std::string(28, ' ') + "2.0\n"}));
}

}  // namespace
}  // namespace tolk
