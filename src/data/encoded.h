#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "data/mixture.h"
#include "formats/pairs.h"
#include "tensor/tokens.h"
#include "text/vocabulary.h"

namespace tolk {

// Sentence pairs as ids. Every sentence, on both sides, ends in the end mark, and a source starts with
// its vocabulary's opening.
struct EncodedPairs {
  Tokens source;
  Tokens target;
  Mixture mixture;  // of training pairs; if it is empty, all count alike

  int size() const { return source.sentences.count(); }
  EncodedPairs select(std::span<const int> indices) const;
};

// Keeps every pair, in order.
EncodedPairs encode_pairs(const TextPairs& pairs, const Vocabulary& source, const Vocabulary& target,
                          int threads);

struct LengthLimits {
  int pieces = 256;             // on either side, without the end mark
  std::optional<double> ratio;  // of the longer side's pieces to the shorter's, each with its end mark
};

// The same without the pairs that have a blank side or pass a limit. Logs how many went and why, under
// `name`, such as "data.train". None left is an Error. `mixture` is that of `pairs`, if they have one.
EncodedPairs encode_clean_pairs(const TextPairs& pairs, Mixture mixture, const Vocabulary& source,
                                const Vocabulary& target, const LengthLimits& limits, std::string_view name,
                                int threads);

}  // namespace tolk
