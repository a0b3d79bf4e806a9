#pragma once

#include <compare>
#include <map>
#include <vector>

namespace tolk {

enum class AttentionRole { encoder_self, decoder_self, cross };

// Which of a model's attentions.
struct AttentionPlace {
  AttentionRole role = AttentionRole::cross;
  int layer = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it means the 0 in the code that the compiler writes
  std::strong_ordering operator<=>(const AttentionPlace&) const = default;
};

// weights[head][query][key]. Queries come in the order in which they were computed, which for a batch of one
// sentence is that of its tokens. Each has a weight for every key that it could see.
using AttentionWeights = std::vector<std::vector<std::vector<float>>>;

// The softmaxes that a model computed, as it used them.
using AttentionRecord = std::map<AttentionPlace, AttentionWeights>;

}  // namespace tolk
