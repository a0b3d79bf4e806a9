#include "data/hold_out.h"

#include <cstdint>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/random.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// The sentence's place in a fixed random order. Spellings that differ only in how accents are composed, or
// in the space around them, share one. Changing this changes every held-out set.
std::uint64_t lot_of(std::string_view sentence) {
  std::uint64_t lot = 0;
  for (const unsigned char byte : sentence_form(sentence)) lot = Random(lot).bits(byte);
  return lot;
}

// The `count` lowest lots among the sources, each with its lowest translation.
std::map<std::uint64_t, TextPair> lowest_lots(const PairSpool& corpora, std::size_t count) {
  std::map<std::uint64_t, TextPair> chosen;
  corpora.for_each([&](const TextPair& pair) {
    const std::uint64_t lot = lot_of(pair.source);
    if (chosen.size() == count && lot > chosen.rbegin()->first) return;
    if (is_blank(pair.source) || is_blank(pair.target)) return;
    const auto [entry, is_new] = chosen.emplace(lot, pair);
    if (!is_new && lot_of(pair.target) < lot_of(entry->second.target)) entry->second = pair;
    if (chosen.size() > count) chosen.erase(std::prev(chosen.end()));
  });
  return chosen;
}

}  // namespace

TextPairs hold_out(PairSpool& corpora, int count, std::string_view key) {
  auto chosen = lowest_lots(corpora, count + std::size_t{1});  // one to spare
  if (std::ssize(chosen) <= count) {
    throw Error(
        "{} is {}, but there are only {} different source sentences to take them from, and training needs "
        "some. Lower it, or add data",
        key, count, chosen.size());
  }
  chosen.erase(std::prev(chosen.end()));

  const std::size_t taken =
      corpora.erase_if([&](const TextPair& pair) { return chosen.contains(lot_of(pair.source)); });
  TextPairs held;
  for (auto& entry : chosen) held.push_back(std::move(entry.second));
  if (taken > held.size()) {
    log::info("{}: held out {} pairs, and dropped {} more with the same source sentences", key, held.size(),
              taken - held.size());
  }
  return held;
}

}  // namespace tolk
