#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/random.h"
#include "text/vocabulary.h"

namespace tolk {

// Cuts the same text into other pieces, so that a model learns what words are made of. It has the effect
// of BPE-dropout (Provilkov et al. 2020), but works on ids, and its draws can be repeated, which those of
// SentencePiece cannot.
class SubwordDropout {
 public:
  SubwordDropout(const Vocabulary& vocabulary, float rate);

  // With the probability `rate`, a piece gives way to any two that spell it, and so may each of those.
  std::vector<int> operator()(std::span<const int> ids, Random random) const;

 private:
  void append(int id, Random random, std::vector<int>& ids) const;

  float rate_;
  std::vector<std::vector<std::array<int, 2>>> halves_;  // for each id
};

}  // namespace tolk
