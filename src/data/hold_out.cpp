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
  for (const unsigned char byte : to_nfc(trim(sentence))) lot = Random(lot).bits(byte);
  return lot;
}

}  // namespace

TextPairs hold_out(TextPairs& pairs, int count, std::string_view key) {
  std::vector<std::uint64_t> lots;
  lots.reserve(pairs.size());
  std::map<std::uint64_t, const TextPair*> chosen;  // the lowest lots so far, and one to spare
  for (const TextPair& pair : pairs) {
    lots.push_back(lot_of(pair.source));
    if (is_blank(pair.source) || is_blank(pair.target)) continue;
    const auto [entry, is_new] = chosen.emplace(lots.back(), &pair);
    if (!is_new && lot_of(pair.target) < lot_of(entry->second->target)) entry->second = &pair;
    if (std::ssize(chosen) - 1 > count) chosen.erase(std::prev(chosen.end()));
  }
  if (std::ssize(chosen) <= count) {
    throw Error(
        "{} is {}, but there are only {} different source sentences to take them from, and training needs "
        "some. Lower it, or add data",
        key, count, chosen.size());
  }
  chosen.erase(std::prev(chosen.end()));

  TextPairs held;
  for (const auto& entry : chosen) held.push_back(*entry.second);
  TextPairs rest;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (!chosen.contains(lots[i])) rest.push_back(std::move(pairs[i]));
  }
  if (const std::size_t others = pairs.size() - rest.size() - held.size(); others > 0) {
    log::info("{}: held out {} pairs, and dropped {} more with the same source sentences", key, held.size(),
              others);
  }
  pairs = std::move(rest);
  return held;
}

}  // namespace tolk
