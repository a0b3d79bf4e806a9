// Every expected figure here is sacreBLEU 2.6.0's.
#include "metrics/metric.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

namespace tolk {
namespace {

using Lines = std::vector<std::string>;

const Lines translations = {"The cat sat on the mat.", "", "In the park, a dog runs (quickly).",
                            "ΟΔΟΣ Über İstanbul", "Nothing was said."};
const Lines reference_a = {"The cat sat on a mat.", "It rains.", "A dog runs quickly in the park.",
                           "οδος über i\u0307stanbul", ""};
const Lines reference_b = {"On the mat sat the cat.", "Rain.", "In the park, a dog is running fast.",
                           "Die Straße", "Silence was all."};

// `expected` is BLEU, chrF, chrF++ and TER.
void expect_scores(const Lines& hypotheses, const std::vector<Lines>& references,
                   std::array<double, 4> expected, bool lowercase = false) {
  const std::array metrics = {make_bleu(BleuTokenizer::v13a, lowercase), make_chrf(lowercase),
                              make_chrf_plus_plus(lowercase), make_ter()};
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    EXPECT_NEAR(metrics[i]->corpus_score(hypotheses, references), expected[i], 5e-5) << metrics[i]->name();
  }
}

TEST(Metrics, EmptyLinesKeepTheirPlaces) {
  expect_scores(translations, {reference_a}, {18.7695, 52.8148, 50.7545, 55.5556});
}

TEST(Metrics, TwoReferences) {
  expect_scores(translations, {reference_a, reference_b}, {43.2225, 45.9907, 44.8914, 36.8421});
}

TEST(Metrics, LowercaseKnowsFinalSigmaAndDottedI) {
  expect_scores(translations, {reference_a}, {29.2561, 72.8027, 71.7631, 55.5556}, /*lowercase=*/true);
}

TEST(Metrics, OnlyEmptyLines) {
  expect_scores(Lines(5), {reference_a}, {0, 0, 0, 100});
  expect_scores(Lines(5), {reference_a, reference_b}, {0, 0, 0, 84.2105});
  expect_scores(translations, {Lines(5)}, {0, 0, 0, 100});
  expect_scores(Lines(1), {Lines(1)}, {0, 0, 0, 0});
}

TEST(Metrics, OrdersWithoutAMatch) {
  expect_scores({"a b c d e"}, {{"a b x d e"}}, {30.2138, 26, 37.1429, 20});
  expect_scores({"a b c"}, {{"a b c"}}, {0, 100, 100, 0});
  expect_scores({"w x y z"}, {{"a b c d"}}, {0, 0, 0, 100});
}

TEST(Metrics, BleuTakesTheShorterOfEquallyCloseReferences) {
  expect_scores({"a b c d e"}, {{"a b c d e f"}, {"a b c d"}}, {100, 91.3677, 92.4855, 20});
}

TEST(Metrics, SummedStatisticsScoreAnySelectionOfSentences) {
  for (const auto& metric : {make_bleu(BleuTokenizer::v13a), make_chrf_plus_plus(), make_ter()}) {
    Statistics total;
    Lines hypotheses;
    std::vector<Lines> references(1);
    const std::vector<Statistics> sentences = metric->statistics(translations, {&reference_a, 1});
    for (const int line : {2, 0, 2, 1}) {
      total += sentences[line];
      hypotheses.push_back(translations[line]);
      references[0].push_back(reference_a[line]);
    }
    EXPECT_EQ(metric->score(total), metric->corpus_score(hypotheses, references)) << metric->name();
  }
}

TEST(Metrics, Signatures) {
  EXPECT_EQ(make_bleu(BleuTokenizer::character, true)->signature(2),
            "nrefs:2|case:lc|eff:no|tok:char|smooth:exp|version:2.6.0");
  EXPECT_EQ(make_chrf_plus_plus()->signature(1),
            "nrefs:1|case:mixed|eff:yes|nc:6|nw:2|space:no|version:2.6.0");
  EXPECT_EQ(make_ter()->signature(1), "nrefs:1|case:lc|tok:tercom|norm:no|punct:yes|asian:no|version:2.6.0");
}

std::string numbered_words(int count, const std::function<int(int)>& number = std::identity()) {
  std::string line;
  for (int i = 0; i < count; ++i) line += std::to_string(number(i)) + ' ';
  return line;
}

void expect_edits(const std::string& hypothesis, const std::string& reference, int edits) {
  const double words = std::ranges::count(reference, ' ');
  EXPECT_DOUBLE_EQ(make_ter()->corpus_score({hypothesis}, std::vector<Lines>{{reference}}),
                   100 * edits / words);
}

TEST(Ter, ShiftsAtMostTenWords) {
  expect_edits(numbered_words(22, [](int i) { return (i + 10) % 22; }), numbered_words(22), 1);
  expect_edits(numbered_words(22, [](int i) { return (i + 11) % 22; }), numbered_words(22), 2);
}

TEST(Ter, ShiftsByAtMostFiftyPlaces) {
  expect_edits(numbered_words(51, [](int i) { return (i + 1) % 51; }), numbered_words(51), 1);
  expect_edits(numbered_words(52, [](int i) { return (i + 1) % 52; }), numbered_words(52), 2);
}

TEST(Ter, StaysNearTheDiagonal) {
  expect_edits(numbered_words(100, [](int i) { return i + 60; }), numbered_words(160), 120);
  expect_edits("0 70", numbered_words(150), 150);
}

TEST(Ter, StopsAfterAThousandCandidates) {
  expect_edits(numbered_words(60, [](int i) { return i * i % 7; }),
               numbered_words(60, [](int i) { return i * i * i % 5; }), 28);
}

TEST(ExpectedChrf, IsTheMeanOfEachPairsSentenceScore) {
  Lines texts = {"aaaa aaa", "aa", "The cat sat on the mat.", "The cat sat on the mat.",
                 "Thecat sat on the mat."};
  for (const Lines& more : {translations, reference_a, reference_b})
    texts.insert(texts.end(), more.begin(), more.end());
  const std::vector<double> expected = expected_chrf(texts);
  ASSERT_EQ(expected.size(), texts.size());
  for (std::size_t index = 0; index < texts.size(); ++index) {
    double sum = 0;
    for (const std::string& reference : texts)
      sum += make_chrf()->corpus_score({texts[index]}, std::vector<Lines>{{reference}});
    EXPECT_NEAR(expected[index], sum / texts.size(), 1e-9) << texts[index];
  }
}

}  // namespace
}  // namespace tolk
