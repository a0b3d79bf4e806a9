#include "data/encoded_pairs.h"

#include <string>
#include <utility>
#include <vector>

#include "base/jobs.h"
#include "text/unicode.h"

namespace tolk {
namespace {

Tokens encode_side(const TextPairs& pairs, std::string TextPair::*side, const Vocabulary& vocabulary,
                   int threads) {
  std::vector<Tokens> slices(threads);
  run_shares(threads, [&](int worker) {
    Tokens slice;
    for (std::size_t i = pairs.size() * worker / threads; i < pairs.size() * (worker + 1) / threads; ++i) {
      std::vector<int> ids = vocabulary.encode(to_nfc(pairs[i].*side));
      if (side == &TextPair::source) {
        ids = vocabulary.with_special_tokens(ids);
      } else {
        ids.push_back(vocabulary.eos_id());
      }
      slice.add(ids);
    }
    slices[worker] = std::move(slice);
  });
  Tokens all;
  for (const Tokens& slice : slices) {
    for (int i = 0; i < slice.sentences.count(); ++i) all.add(slice[i]);
  }
  return all;
}

}  // namespace

EncodedPairs encode_pairs(const TextPairs& pairs, const Vocabulary& source, const Vocabulary& target,
                          int threads) {
  return {encode_side(pairs, &TextPair::source, source, threads),
          encode_side(pairs, &TextPair::target, target, threads)};
}

}  // namespace tolk
