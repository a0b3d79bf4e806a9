#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "data/encoded_corpus.h"
#include "data/pair_spool.h"
#include "text/vocabulary/vocabulary.h"

namespace tolk {

struct LengthLimits {
  int pieces = 256;             // on either side, without EOS
  std::optional<double> ratio;  // of the longer side's pieces to the shorter's, each with EOS
};

struct CorpusEncoding {
  Vocabulary source;
  Vocabulary target;
  LengthLimits limits;
  int threads = 1;
  std::vector<Vocabulary> corpus_sources;  // if not empty, `source` with the prefix of each corpus
};

using ByteSink = std::function<void(std::string_view)>;

// Writes the bytes of an EncodedCorpus, without the pairs that have a blank side or exceed a limit. Logs how
// many were dropped and why. It is an Error if none is left.
void encode_corpus(const PairSpool& text, const CorpusEncoding& encoding, const ByteSink& write);
EncodedCorpus encode_corpus(const PairSpool& text, const CorpusEncoding& encoding);

// Removes from `pairs` those that encode_corpus() would drop, and returns their number.
std::size_t drop_beyond_limits(TextPairs& pairs, const CorpusEncoding& encoding);

}  // namespace tolk
