#pragma once

#include <string>
#include <vector>

#include "inspect/inspection/inspection.h"

// How the outputs of `tolk inspect` name tokens, and which ones they compare.
namespace tolk {

// Printable and never blank. A piece that continues a word starts with a middle dot.
std::string token_label(int id, const Vocabulary& vocabulary);

// A token of a source. Both count from 0.
struct TokenPlace {
  int sentence = 0;
  int position = 0;
};

// Two occurrences of one piece, which has one word vector and two vectors in context.
struct RepeatedToken {
  int id = 0;
  TokenPlace first, second;
  std::vector<std::pair<std::string, float>> cosines;  // of their vectors, by the name of the stage
};

// Pairs each token with the next occurrence of its piece in the same source. Then it pairs the nth occurrence
// in the first source with the nth in the second. Special tokens are left out.
std::vector<RepeatedToken> repeated_tokens(const Inspection& inspection);

}  // namespace tolk
