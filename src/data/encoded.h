#pragma once

#include <span>
#include <string_view>

#include "formats/pairs.h"
#include "tensor/tokens.h"
#include "text/vocabulary.h"

namespace tolk {

// Sentence pairs as ids. Every sentence, on both sides, ends in the end mark, and a source starts with
// its vocabulary's opening.
struct EncodedPairs {
  Tokens source;
  Tokens target;

  int size() const { return source.sentences.count(); }
  EncodedPairs select(std::span<const int> indices) const;
};

// Keeps every pair, in order.
EncodedPairs encode_pairs(const TextPairs& pairs, const Vocabulary& source, const Vocabulary& target,
                          int threads);

// The same without the pairs that have a blank side, or a side of more than `max_length` pieces (not counting
// the end mark). Logs how many went and why, under `name`, such as "data.train". None left is an Error.
EncodedPairs encode_clean_pairs(const TextPairs& pairs, const Vocabulary& source, const Vocabulary& target,
                                int max_length, std::string_view name, int threads);

}  // namespace tolk
