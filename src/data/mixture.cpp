#include "data/mixture.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "base/error.h"
#include "base/log.h"

namespace tolk {
namespace {

std::int64_t examples_in_epoch(const CorpusShare& share) {
  return std::max<std::int64_t>(std::llround(share.weight * share.examples), std::min(share.examples, 1));
}

std::int64_t epoch_size(const Mixture& mixture) {
  std::int64_t size = 0;
  for (const CorpusShare& share : mixture) size += examples_in_epoch(share);
  if (size > INT_MAX) throw Error("an epoch would have {} examples. Lower the weights in data.train", size);
  return size;
}

}  // namespace

Mixture weighted(std::span<const int> corpus_sizes, std::span<const double> weights) {
  Mixture mixture;
  for (const int size : corpus_sizes) mixture.push_back({size, weights[mixture.size()]});
  return mixture;
}

std::vector<int> epoch_examples(const Mixture& mixture, Random random, int epoch) {
  std::vector<int> examples;
  examples.reserve(epoch_size(mixture));
  int first = 0;
  for (const CorpusShare& share : mixture) {
    if (share.examples == 0) continue;
    std::vector<int> own(share.examples);
    std::iota(own.begin(), own.end(), first);
    for (std::int64_t copy = 0; copy < examples_in_epoch(share) / share.examples; ++copy)
      examples.insert(examples.end(), own.begin(), own.end());

    const std::int64_t extra = examples_in_epoch(share) % share.examples;
    if (extra > 0) random.fork(first).shuffle(own);
    for (std::int64_t turn = epoch * extra; turn < (epoch + 1) * extra; ++turn)
      examples.push_back(own[turn % share.examples]);
    first += share.examples;
  }
  return examples;
}

void log_mixture(const Mixture& mixture) {
  if (mixture.size() == 1 && mixture.front().weight == 1) return;
  const auto size = static_cast<double>(epoch_size(mixture));
  for (std::size_t corpus = 0; corpus < mixture.size(); ++corpus) {
    const CorpusShare& share = mixture[corpus];
    log::info("data.train[{}]: {} pairs with weight {} make {} of an epoch's {:.0f} ({:.1f}%)", corpus,
              share.examples, share.weight, examples_in_epoch(share), size,
              100 * examples_in_epoch(share) / size);
  }
}

}  // namespace tolk
