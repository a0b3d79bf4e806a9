#include "data/hold_out.h"

#include <cstdint>
#include <iterator>
#include <map>
#include <unordered_set>
#include <utility>

#include "base/counted.h"
#include "base/error.h"
#include "base/log.h"
#include "base/random.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// A hash that puts sentences in a fixed random order. It ignores how accents are composed, and white space at
// either end. Changing it changes every held-out set.
std::uint64_t hash_of(std::string_view sentence) {
  std::uint64_t hash = 0;
  for (const unsigned char byte : normalised_sentence(sentence)) hash = Random(hash).bits(byte);
  return hash;
}

// The `count` sources with the lowest hashes. Of several translations, each has the one with the lowest hash.
std::map<std::uint64_t, TextPair> lowest_hashes(const PairSpool& corpora, const CorpusChoice& among,
                                                std::size_t count) {
  std::map<std::uint64_t, TextPair> chosen;
  const auto consider = [&](const TextPair& pair) {
    const std::uint64_t hash = hash_of(pair.source);
    if (chosen.size() == count && hash > chosen.rbegin()->first) return;
    if (is_blank(pair.source) || is_blank(pair.target)) return;
    const auto [entry, is_new] = chosen.emplace(hash, pair);
    if (!is_new && hash_of(pair.target) < hash_of(entry->second.target)) entry->second = pair;
    if (chosen.size() > count) chosen.erase(std::prev(chosen.end()));
  };
  corpora.for_each(consider, among);
  return chosen;
}

}  // namespace

TextPairs choose_hold_out(const PairSpool& corpora, const CorpusChoice& chosen, int count,
                          std::string_view key) {
  // One more shows that some are left to train on.
  auto lowest = lowest_hashes(corpora, chosen, count + std::size_t{1});
  if (std::ssize(lowest) <= count) {
    throw Error(
        "{} is {}, but there are only {} different source sentences to take them from, and training needs "
        "some. Lower it, or add data",
        key, count, lowest.size());
  }
  lowest.erase(std::prev(lowest.end()));
  TextPairs held;
  for (auto& entry : lowest) held.push_back(std::move(entry.second));
  return held;
}

TextPairs hold_out(PairSpool& corpora, int count, std::string_view key) {
  TextPairs held = choose_hold_out(corpora, {}, count, key);
  std::unordered_set<std::uint64_t> sources;
  for (const TextPair& pair : held) sources.insert(hash_of(pair.source));
  const std::size_t taken =
      corpora.erase_if([&](const TextPair& pair) { return sources.contains(hash_of(pair.source)); });
  if (taken > held.size()) {
    log::info("{}: held out {}, and dropped {} more with the same source sentences", key,
              counted(held.size(), "pair"), taken - held.size());
  }
  return held;
}

std::size_t erase_sentences_of(const TextPairs& held, PairSpool& corpora, const CorpusChoice& chosen) {
  std::unordered_set<std::string> sentences;
  for (const TextPair& pair : held)
    sentences.insert({normalised_sentence(pair.source), normalised_sentence(pair.target)});
  sentences.erase("");
  if (sentences.empty()) return 0;
  const auto is_held = [&](const TextPair& pair) {
    return sentences.contains(normalised_sentence(pair.source)) ||
           sentences.contains(normalised_sentence(pair.target));
  };
  return corpora.erase_if(is_held, chosen);
}

}  // namespace tolk
