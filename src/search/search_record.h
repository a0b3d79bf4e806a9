#pragma once

#include <vector>

namespace tolk {

// A token that could come next, with the model's log-probability for it.
struct RivalToken {
  int id = 0;
  float log_probability = 0;
  bool allowed = true;  // false if a constraint or the length limit rules it out
};

// The tree of one sentence's beam search, as beam_search() grew it.
struct SearchRecord {
  static constexpr int rivals = 5;  // the fewest tokens in Node::next

  // A hypothesis that was in the beam.
  struct Node {
    int parent = -1;               // an index into `nodes`; the root has none
    int id = 0;                    // its last token
    double log_probability = 0;    // of all its tokens
    std::vector<RivalToken> next;  // the likeliest first
  };

  // A hypothesis that EOS finished.
  struct Ending {
    int parent = 0;
    double log_probability = 0;
    double rank_score = 0;
  };

  std::vector<Node> nodes;  // step after step, and the best of a step first. The root is BOS
  std::vector<Ending> endings;
};

}  // namespace tolk
