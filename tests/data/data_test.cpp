#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/random.h"
#include "base/sha256.h"
#include "data/batches.h"
#include "data/corpus.h"
#include "data/duplicates.h"
#include "data/encode_corpus.h"
#include "data/encoded_pairs.h"
#include "data/hold_out.h"
#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

PairSpool spool_of(const std::vector<TextPairs>& corpora) {
  PairSpool spool;
  for (const TextPairs& pairs : corpora) {
    spool.start_corpus();
    for (const TextPair& pair : pairs) spool.add(pair);
  }
  return spool;
}

std::string hash_of(const TextPairs& pairs) { return content_hash(PairSpool(pairs)); }

TextPairs pairs_of(const std::vector<Corpus>& corpora) {
  TextPairs pairs;
  for (const Corpus& corpus : corpora)
    read_corpus(corpus, {}, [&](const TextPair& pair) { pairs.push_back(pair); });
  return pairs;
}

TextPairs generated(const ReversalTask& task) { return pairs_of({task}); }

// Enough of them to go through a file, and to be encoded in several blocks.
TextPairs long_pairs() {
  TextPairs pairs;
  for (int i = 0; i < 5000; ++i) pairs.push_back({std::to_string(i), i % 3 == 0 ? "a" : std::string(i, ' ')});
  return pairs;
}

TEST(Spool, GivesBackMoreThanItHoldsWithoutWhatWasErased) {
  TextPairs pairs = long_pairs();
  PairSpool spool =
      spool_of({{}, {pairs.begin(), pairs.begin() + 100}, {}, {pairs.begin() + 100, pairs.end()}});
  EXPECT_TRUE(spool.in_memory() == pairs);
  const auto round = [](const TextPair& pair) { return pair.source.ends_with('0'); };
  EXPECT_EQ(spool.erase_if(round), std::erase_if(pairs, round));
  EXPECT_TRUE(spool.in_memory() == pairs);
  EXPECT_EQ(spool.corpus_sizes(), (std::vector<std::size_t>{0, 90, 0, 4410}));
}

TEST(Corpora, AreReadInTurn) {
  const TemporaryFolder folder;
  const std::vector<Corpus> corpora = {
      ParallelFiles{{folder.write("a.en", "dog\n")}, {folder.write("a.de", "Hund\n")}},
      PairFile{{folder.write("b.txt", "Katze\tcat\n")}, {Columns{"2", "1"}}},
      ReversalTask{.count = 1, .min_length = 2, .max_length = 2, .symbols = 1}};
  EXPECT_EQ(pairs_of(corpora), (TextPairs{{"dog", "Hund"}, {"cat", "Katze"}, {"a a", "a a"}}));
}

TEST(Corpora, AreDownloadedOnlyWhenMissing) {
  const TemporaryFolder folder;
  const auto remote = folder.write("remote", "dog\tHund\n");
  const std::vector<Corpus> corpora = {
      PairFile{{folder / "data/a.tsv", "file://" + remote.string(), sha256("dog\tHund\n")}}};
  EXPECT_EQ(pairs_of(corpora), (TextPairs{{"dog", "Hund"}}));
  std::filesystem::remove(remote);
  EXPECT_EQ(pairs_of(corpora), (TextPairs{{"dog", "Hund"}}));
}

TEST(Corpora, HaveAHashThatSeesBordersAndOrder) {
  EXPECT_EQ(hash_of({{"ab", "c"}}), sha256("2 1 abc"));
  EXPECT_NE(hash_of({{"ab", "c"}}), hash_of({{"a", "bc"}}));
  EXPECT_NE(hash_of({{"a", "b"}, {"c", "d"}}), hash_of({{"c", "d"}, {"a", "b"}}));
}

TEST(Reversal, CoversEveryLengthAndSymbol) {
  const ReversalTask task{.count = 1000, .symbols = 3};
  std::set<std::size_t> lengths;
  std::set<char> characters;
  for (const auto& [source, target] : generated(task)) {
    ASSERT_EQ(target, std::string(source.rbegin(), source.rend()));
    lengths.insert(std::ranges::count(source, ' ') + 1);
    characters.insert(source.begin(), source.end());
  }
  EXPECT_EQ(lengths.size(), 56);
  EXPECT_EQ(*lengths.begin(), 5);
  EXPECT_EQ(characters, (std::set{' ', 'a', 'b', 'c'}));
}

TEST(Reversal, FollowsItsSeedAndRefusesNonsense) {
  EXPECT_EQ(generated({.count = 5}), generated({.count = 5}));
  EXPECT_NE(generated({.count = 5}), generated({.count = 5, .seed = 2}));
  EXPECT_ERROR(generated({.min_length = 9, .max_length = 8}), "min_length is 9", "max_length is 8");
  EXPECT_ERROR(generated({.symbols = 27}), "symbols is 27");
}

// 100 source sentences, each spelled in three ways, with a translation for each.
TextPairs thrice_translated() {
  TextPairs pairs;
  for (const char* spelling : {"caf\u00e9", "cafe\u0301", "caf\u00e9 "}) {
    for (int i = 0; i < 100; ++i)
      pairs.push_back({fmt::format("{} {}", i, spelling), std::to_string(pairs.size())});
  }
  return pairs;
}

TEST(HoldOut, NeverPutsASourceSentenceInTwoSets) {
  PairSpool train(thrice_translated());
  const TextPairs test = hold_out(train, 10, "data.test.hold_out");
  const TextPairs valid = hold_out(train, 20, "data.valid.hold_out");
  std::vector<std::size_t> counts;
  std::set<int> all;
  for (const TextPairs& part : {train.in_memory(), valid, test}) {
    std::set<int> sentences;
    for (const TextPair& pair : part) sentences.insert(std::stoi(pair.source));
    counts.insert(counts.end(), {part.size(), sentences.size()});
    all.merge(sentences);
  }
  EXPECT_EQ(counts, (std::vector<std::size_t>{210, 70, 20, 20, 10, 10}));
  EXPECT_EQ(all.size(), 100);
}

TEST(HoldOut, DoesNotDependOnTheOrder) {
  TextPairs pairs = thrice_translated();
  PairSpool ordered(pairs);
  Random().shuffle(pairs);
  PairSpool shuffled(pairs);
  EXPECT_EQ(hold_out(ordered, 10, "key"), hold_out(shuffled, 10, "key"));
}

TEST(HoldOut, TakesASourceSentenceOutOfEveryCorpus) {
  const TextPairs pairs = thrice_translated();
  PairSpool whole(pairs);
  PairSpool halves = spool_of({{pairs.begin(), pairs.begin() + 150}, {pairs.begin() + 150, pairs.end()}});
  EXPECT_EQ(hold_out(halves, 10, "key"), hold_out(whole, 10, "key"));
  EXPECT_EQ(halves.in_memory(), whole.in_memory());
}

TEST(HoldOut, LeavesSomethingToTrainOn) {
  PairSpool pairs(TextPairs{{"a", "1"}, {"a", "2"}, {"b", "3"}, {"c", ""}});
  EXPECT_ERROR(hold_out(pairs, 2, "data.valid.hold_out"), "data.valid.hold_out is 2", "only 2");
}

// One piece for the leading space, and one for each byte.
Vocabulary byte_vocabulary() {
  return Vocabulary::learn(std::vector<std::string_view>{" "}, {.size = VocabularyOptions::min_size}, 1);
}

TEST(Encoding, KeepsEveryPairInOrderWithEos) {
  const Vocabulary vocabulary = byte_vocabulary();
  const TextPairs pairs = {{"dog", "Hund"}, {"cat", ""}, {"", "Maus"}};
  for (const int threads : {1, 2, 5}) {
    const EncodedPairs encoded = encode_pairs(pairs, vocabulary, vocabulary, threads);
    ASSERT_EQ(encoded.size(), 3);
    for (int i = 0; i < 3; ++i) {
      EXPECT_EQ((TextPair{vocabulary.decode(encoded.source[i]), vocabulary.decode(encoded.target[i])}),
                pairs[i]);
      EXPECT_EQ(encoded.source[i].back(), vocabulary.eos_id());
      EXPECT_EQ(encoded.target[i].back(), vocabulary.eos_id());
    }
  }
}

TEST(Encoding, AMappedFileHasEveryBlockAndRefusesToBeCut) {
  const Vocabulary vocabulary = byte_vocabulary();
  const TemporaryFolder folder;
  std::string bytes;
  encode_corpus(PairSpool(long_pairs()), {vocabulary, vocabulary, {}, 2},
                [&](std::string_view more) { bytes += more; });
  const EncodedCorpus corpus(File(folder.write("ids", bytes), O_RDONLY));
  ASSERT_EQ(corpus.corpus_sizes(), std::vector{1667});
  for (int pair = 0; pair < 1667; ++pair) {
    ASSERT_EQ(vocabulary.decode(corpus[pair].source), std::to_string(3 * pair));
    ASSERT_EQ(vocabulary.decode(corpus[pair].target), "a");
  }
  for (const std::string& cut : {std::string(), bytes.substr(4), bytes.substr(0, bytes.size() - 4)})
    EXPECT_ERROR(EncodedCorpus(File(folder.write("cut", cut), O_RDONLY)), "cut is damaged");
}

TEST(Cleaning, DropsBothSidesAndCountsEachReason) {
  const Vocabulary vocabulary = byte_vocabulary();
  TextPairs pairs = {{"", "a"}, {"a", " "}, {"\u00a0", "too long"}};
  for (int i = 0; i < 20; ++i) pairs.insert(pairs.end(), {{"four", "a"}, {"a", "four"}});
  for (int i = 100; i < 157; ++i) pairs.push_back({std::to_string(i), std::to_string(i)});
  Random().shuffle(pairs);

  testing::internal::CaptureStderr();
  const EncodedCorpus kept = encode_corpus(PairSpool(pairs), {vocabulary, vocabulary, {4}, 2});
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(),
                       {"57 of 100", "3 with an empty side", "40 longer than 4", "data.max_length"}));
  ASSERT_EQ(kept.targets().count(), 57);
  for (int pair = 0; pair < 57; ++pair) EXPECT_EQ(kept[pair].source, kept[pair].target);
  EXPECT_ERROR(encode_corpus(PairSpool(pairs), {vocabulary, vocabulary, {3}, 2}), "data.train", "97 longer",
               "data.max_length");
}

TEST(Cleaning, JudgesTheLengthRatioWithoutThePrefixAndKeepsTheMixture) {
  const Vocabulary target = byte_vocabulary();
  const Vocabulary source = target.with_prefix("a long task:");
  // With the leading space and EOS, a side has two pieces more than letters.
  const PairSpool pairs =
      spool_of({{{"a", "1234567"}, {"a", "12345678"}}, {{"", "a"}, {"12345678", "a"}}, {{"a", "a"}}});
  const auto clean = [&](std::optional<double> ratio, const std::vector<std::string>& logged) {
    testing::internal::CaptureStderr();
    const EncodedCorpus kept = encode_corpus(pairs, {source, target, {99, ratio}});
    Mixture mixture = weighted(kept.corpus_sizes(), std::vector{3.0, 1.0, 1.0});
    log_mixture(mixture);
    EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), logged));
    return mixture;
  };
  EXPECT_EQ(
      clean(3, {"kept 2 of 5", "2 with a length ratio above 3 (data.max_length_ratio)", "3 of an epoch's 4"}),
      (Mixture{{1, 3}, {0, 1}, {1, 1}}));
  EXPECT_EQ(clean({}, {"kept 4 of 5", "kept 2 pairs with a length ratio", "data.max_length_ratio"}),
            (Mixture{{2, 3}, {1, 1}, {1, 1}}));
}

TEST(Cleaning, CountsRepeatsAndDropsOnlyWhatIsAsked) {
  const std::vector<TextPairs> corpora = {
      {{"caf\u00e9", "Café"}, {"dog", "Hund"}, {"", "leer"}, {"cat", "Katze"}, {"bird", "Vogel"}},
      {{"cafe\u0301 ", "Café"}, {"dog", "Köter"}, {"", "leer"}, {" cat", "Kater"}}};
  const auto clean = [&](DeduplicationRules rules, const std::vector<std::string>& logged) {
    PairSpool left = spool_of(corpora);
    testing::internal::CaptureStderr();
    log_duplicates(deduplicate(left, {{"cat", "Mieze"}, {"", ""}}, {{"bird", "Vogel"}}, rules), rules);
    EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), logged));
    return std::pair(left.in_memory(), left.corpus_sizes());
  };
  EXPECT_EQ(clean({}, {"warning: data.train: kept 3 pairs", "data.overlap", "kept 1 duplicate of",
                       "data.duplicates"}),
            std::pair(spool_of(corpora).in_memory(), std::vector<std::size_t>{5, 4}));
  EXPECT_EQ(
      clean({.drop_duplicates = true, .drop_overlap = true},
            {"dropped 3 pairs", "2 in data.valid and 1 in data.test", "dropped 1 duplicate of"}),
      std::pair(
          TextPairs{{"caf\u00e9", "Café"}, {"dog", "Hund"}, {"", "leer"}, {"dog", "Köter"}, {"", "leer"}},
          std::vector<std::size_t>{3, 2}));

  PairSpool only(TextPairs{{"cat", "Katze"}});
  EXPECT_ERROR(deduplicate(only, {{"cat", "Mieze"}}, {}, {.drop_overlap = true}), "nothing is left",
               "data.overlap");
}

TEST(PretrainedVocabulary, SeesComposedAccents) {
  const Vocabulary cased(WordPieces{.pieces = {"[UNK]", "[CLS]", "[SEP]", "\u00e9"}}, "vocab.txt");
  EXPECT_EQ(encode_pairs({{"e\u0301", "e\u0301"}}, cased, cased, 1).target.ids, std::vector({3, 2}));
}

TEST(PretrainedVocabulary, AddsSpecialTokensAndWarnsOfWhatItLacks) {
  const Vocabulary bert(WordPieces{.pieces = {"[UNK]", "[CLS]", "[SEP]", "a"}}, "vocab.txt");
  testing::internal::CaptureStderr();
  const EncodedCorpus kept =
      encode_corpus(PairSpool(TextPairs{{"a", "a"}, {"a", "a 狗"}}), {bert, bert, {9}});
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), {"1 of 2 targets", "'狗'"}));
  EXPECT_EQ(kept[1].source, std::vector({1, 3, 2}));
  EXPECT_EQ(kept[1].target, std::vector({3, 0, 2}));
}

Sentences random_lengths(int count, int longest) {
  Sentences sentences;
  for (int i = 0; i < count; ++i) sentences.add(1 + static_cast<int>(Random(7).below(longest, i)));
  return sentences;
}

TEST(Batches, HoldEveryPairOnceWithinTheBudget) {
  const Sentences targets = random_lengths(500, 40);
  for (const int budget : {1, 30, 200, 100000}) {
    std::vector<int> seen(500);
    for (const Batch& batch : shuffled_batches(targets, budget, 1, 0)) {
      int tokens = 0;
      for (const int pair : batch) {
        ++seen[pair];
        tokens += targets.length(pair);
      }
      EXPECT_TRUE(tokens <= budget || batch.size() == 1);
    }
    EXPECT_EQ(seen, std::vector<int>(500, 1));
  }
  EXPECT_TRUE(shuffled_batches({}, 10, 1, 0).empty());
}

TEST(Batches, AreNearlyFull) {
  const Sentences targets = random_lengths(5000, 40);
  EXPECT_LT(shuffled_batches(targets, 200, 1, 0).size(), targets.rows() / 200 * 102 / 100);
}

TEST(Batches, FollowFromSeedAndEpoch) {
  const Sentences targets = random_lengths(100, 40);
  EXPECT_EQ(shuffled_batches(targets, 200, 1, 3), shuffled_batches(targets, 200, 1, 3));
  EXPECT_NE(shuffled_batches(targets, 200, 1, 3), shuffled_batches(targets, 200, 1, 4));
  EXPECT_NE(shuffled_batches(targets, 200, 1, 3), shuffled_batches(targets, 200, 2, 3));
}

TEST(Batches, MixCorporaByTheirWeights) {
  const Sentences targets = random_lengths(60, 40);
  std::vector<int> seen(60);
  for (int epoch = 0; epoch < 4; ++epoch) {
    std::size_t pairs = 0;
    for (const Batch& batch :
         shuffled_batches(targets, 200, 1, epoch, {{40, 0.25}, {0, 9}, {10, 1}, {10, 2.5}})) {
      pairs += batch.size();
      for (const int pair : batch) ++seen[pair];
    }
    EXPECT_EQ(pairs, 10 + 10 + 25);
  }
  for (int pair = 0; pair < 60; ++pair) EXPECT_EQ(seen[pair], pair < 40 ? 1 : pair < 50 ? 4 : 10) << pair;
  // Stored runs go on in the order that they had without weights.
  EXPECT_EQ(shuffled_batches(targets, 200, 1, 3, {{45}, {15}}), shuffled_batches(targets, 200, 1, 3));
}

TEST(Batches, CanKeepTheCorpusOrder) {
  Sentences targets;
  for (const int length : {4, 6, 7, 12, 1}) targets.add(length);
  EXPECT_EQ(ordered_batches(targets, 10), (std::vector<Batch>{{0, 1}, {2}, {3}, {4}}));
}

TEST(RealText, SurvivesAVocabularyWithFewerPiecesThanItHasCharacters) {
  SKIP_WITHOUT_DATA("tatoeba/cmn.txt");
  const TextPairs pairs = read_pair_file(outside_data("tatoeba/cmn.txt"),
                                         {.languages = {"zh", "en"}, .table = {Columns{"2", "1"}}});
  ASSERT_EQ(pairs.size(), 29155);
  std::vector<std::string_view> sentences;
  for (const TextPair& pair : pairs) sentences.emplace_back(pair.source);
  const Vocabulary vocabulary = Vocabulary::learn(sentences, {.size = 1000}, 2);
  EXPECT_EQ(vocabulary.size(), 1000);
  for (const std::string_view sentence : sentences)
    ASSERT_EQ(vocabulary.decode(vocabulary.encode(sentence)), sentence);
}

}  // namespace
}  // namespace tolk
