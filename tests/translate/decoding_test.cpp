// Sampling, MBR decoding and the shortlist, from text to text.
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "store/shortlist.h"
#include "translate/rewriting_model.h"

namespace tolk {
namespace {

using Texts = std::vector<std::string>;

const Vocabulary& small_vocabulary() {
  static const std::string_view text = "the dog sleeps and the cat waits. the dog waits and the cat sleeps";
  static const Vocabulary vocabulary = Vocabulary::learn({&text, 1}, {.size = 300}, 1);
  return vocabulary;
}

// A model that writes one of these texts, with these probabilities, whatever its source.
Script choosing_among(const std::map<std::string, double>& texts) {
  std::map<std::vector<int>, std::vector<double>> mass;
  for (const auto& [text, probability] : texts) {
    std::vector<int> prefix;
    for (const int id : small_vocabulary().with_special_tokens(small_vocabulary().encode(text))) {
      mass[prefix].resize(small_vocabulary().size());
      mass[prefix][id] += probability;
      prefix.push_back(id);
    }
  }
  return [=](const std::vector<int>&, const std::vector<int>& prefix) {
    std::vector<float> logits(small_vocabulary().size(), -100);
    for (std::size_t id = 0; mass.contains(prefix) && id < logits.size(); ++id)
      logits[id] = static_cast<float>(std::max(-100.0, std::log(mass.at(prefix)[id])));
    return logits;
  };
}

// Every candidate of every line. The Translator gets `at_once` lines in each call.
Texts texts_from(const Script& script, const Texts& lines, const TranslatorOptions& options,
                 std::size_t at_once = 1000) {
  const auto model = scripted_model(small_vocabulary().size(), script);
  Translator translator(*model, {small_vocabulary(), small_vocabulary()}, options);
  Texts texts;
  for (std::size_t first = 0; first < lines.size(); first += at_once) {
    for (const Translation& translation : translator.translate(
             std::span(lines).subspan(first, std::min(at_once, lines.size() - first)), first)) {
      for (const Candidate& candidate : translation.candidates) texts.push_back(candidate.text);
    }
  }
  return texts;
}

const std::map<std::string, double> one_outlier = {
    {"the cat", 0.31}, {"a dog sleeps", 0.25}, {"dog sleeps", 0.23}, {"my dog sleeps", 0.21}};

void expect_shares(const Texts& texts) {
  ASSERT_EQ(texts.size(), 1000);
  for (const auto& [text, probability] : one_outlier)
    EXPECT_NEAR(std::ranges::count(texts, text), 1000 * probability, 50) << text;
}

TEST(SampledTranslation, RepeatedLinesAndAnNBestListBothGiveTheModelsDistribution) {
  const Script script = choosing_among(one_outlier);
  expect_shares(texts_from(script, Texts(1000, "cat"), {.sampling = Sampling()}));
  const Texts listed = texts_from(script, {"cat"}, {.n_best = 1000, .sampling = Sampling()});
  expect_shares(listed);
  // The list is in the order of the draws, and not of the scores.
  EXPECT_EQ(std::set(listed.begin(), listed.begin() + 40).size(), 4);
}

TEST(SampledTranslation, DependsOnTheSeedButNotOnBatchesCallsOrThreads) {
  const Script script = choosing_among(one_outlier);
  Texts lines;
  for (int line = 0; line < 60; ++line)
    lines.push_back(line % 7 == 0 ? "" : "cat" + std::string(line % 5, 's'));
  const Texts expected = texts_from(script, lines, {.sampling = Sampling()});
  EXPECT_EQ(texts_from(script, lines, {.batch_tokens = 1, .sampling = Sampling()}), expected);
  EXPECT_EQ(texts_from(script, lines, {.batch_tokens = 20, .threads = 3, .sampling = Sampling()}, 11),
            expected);
  EXPECT_NE(texts_from(script, lines, {.sampling = Sampling(), .seed = 2}), expected);
}

TEST(Mbr, TakesTheConsensusWhereBeamSearchTakesTheLikeliest) {
  const Script script = choosing_among(one_outlier);
  EXPECT_EQ(texts_from(script, {"cat"}, {.decoding = {.length_penalty = 0}}), Texts{"the cat"});
  const Texts ranked = texts_from(script, {"cat"}, {.n_best = 9, .sampling = Sampling(), .mbr = 300});
  ASSERT_EQ(ranked.size(), 4);
  EXPECT_EQ(ranked.back(), "the cat");
  EXPECT_EQ(texts_from(script, {"cat"}, {.sampling = Sampling(), .mbr = 300}), Texts{ranked.front()});
}

TEST(Mbr, GivesASentenceTheSameTranslationOnEveryLine) {
  const Texts texts =
      texts_from(choosing_among(one_outlier), Texts(30, "cat"), {.sampling = Sampling(), .mbr = 1});
  EXPECT_EQ(texts, Texts(30, texts.front()));
}

TEST(Mbr, PrefersASampleThatKeepsThePlaceholder) {
  const Script script =
      choosing_among({{"the dog sleeps", 0.5}, {"a dog sleeps", 0.4}, {"cat %s", 0.05}, {"cat X1", 0.05}});
  EXPECT_EQ(texts_from(script, {"dog %s"}, {.protect = true, .sampling = Sampling(), .mbr = 100}),
            Texts{"cat %s"});
}

// Every sentence gets the pieces of `always`, and one with `trigger` also those of `brought`.
std::shared_ptr<const Shortlist> shortlist_of(const std::string& always, const std::string& trigger = "and",
                                              const std::string& brought = "") {
  const Vocabulary& vocabulary = small_vocabulary();
  Shortlist shortlist = {vocabulary.with_special_tokens(vocabulary.encode(always)), 8};
  shortlist.translations.assign(std::size_t{8} * vocabulary.size(), vocabulary.eos_id());
  std::ranges::copy(vocabulary.encode(brought),
                    shortlist.translations.begin() + std::ptrdiff_t{8} * vocabulary.encode(trigger).at(0));
  return std::make_shared<Shortlist>(shortlist);
}

TEST(ShortlistedTranslation, TakesNoPieceFromItsNeighbours) {
  const Script script = choosing_among({{"the cat", 0.9}, {"the dog", 0.1}});
  const TranslatorOptions options = {.shortlist = shortlist_of("the dog", "waits", "cat")};
  EXPECT_EQ(texts_from(script, {"sleeps", "waits", "and"}, options),
            (Texts{"the dog", "the cat", "the dog"}));
}

TEST(ShortlistedTranslation, KeepsALowScoreThatItsListRaises) {
  // With EOS, "dog" scores log(0.2) / 2 = -0.80 a piece, but log(0.2 / 0.7) / 2 = -0.63 among the listed
  // pieces.
  const auto model = scripted_model(
      small_vocabulary().size(),
      choosing_among(
          {{"dog", 0.2}, {"cat", 0.18}, {"the", 0.17}, {"and", 0.15}, {"waits", 0.15}, {"sleeps", 0.15}}));
  const Candidate best = Translator(*model, {small_vocabulary(), small_vocabulary()},
                                    {.shortlist = shortlist_of("the dog and cat")})
                             .translate(Texts{"sleeps"})[0]
                             .best();
  EXPECT_NEAR(best.mean_score, std::log(0.2 / 0.7) / 2, 1e-3);
  EXPECT_EQ(flag_names(best.flags), std::vector<std::string_view>{"low_score"});
}

TEST(ShortlistedTranslation, NeverBlocksAPlaceholderANumberOrATerm) {
  const Script script = rewriting(small_vocabulary(), [](std::string text) {
    if (const std::size_t place = text.find("cat"); place < text.size()) text.replace(place, 3, "Katze");
    return text + " sleeps";
  });
  const Texts lines = {"the %s waits", "{name} waits and {other} waits", "the 42 waits", "the cat waits"};
  TranslatorOptions options = {
      .decoding = {.beam = 1},
      .protect = true,
      .glossary = std::make_shared<Glossary>(std::vector<Term>{{"cat", "Katze"}}, "terms")};
  const Texts expected = texts_from(script, lines, options);
  EXPECT_EQ(expected.front(), "the %s waits sleeps");
  EXPECT_EQ(expected.back(), "the Katze waits sleeps");
  options.shortlist = shortlist_of("the waits and");
  EXPECT_EQ(texts_from(script, lines, options), expected);
  // With nothing to keep, the same list does hold the model back.
  EXPECT_EQ(texts_from(script, {"the waits"}, options).front().find("sleeps"), std::string::npos);
}

TEST(BlockedRepeats, NeverCostAPlaceholderOrANumber) {
  const Script copying = rewriting(small_vocabulary(), [](const std::string& text) { return text; });
  const TranslatorOptions options = {.decoding = {.beam = 1, .no_repeat_ngram = 2}, .protect = true};
  const Texts lines = {"the %s waits and the %s", "the 1000000 waits"};
  EXPECT_EQ(texts_from(copying, lines, options), lines);
  const Texts plain = {"the dog waits and the dog waits"};
  EXPECT_NE(texts_from(copying, plain, options), plain);
}

TEST(ShortlistedTranslation, LeavesSamplesAlone) {
  expect_shares(texts_from(choosing_among(one_outlier), {"cat"},
                           {.n_best = 1000, .sampling = Sampling(), .shortlist = shortlist_of("the cat")}));
}

}  // namespace
}  // namespace tolk
