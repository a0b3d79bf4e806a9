#pragma once

#include <map>
#include <vector>

#include "tolk/operators.h"

namespace tolk {

// weights[head][query][key]. Queries come in the order in which they were computed, which for a batch of one
// sentence is that of its tokens. Each has a weight for every key that it could see.
using AttentionWeights = std::vector<std::vector<std::vector<float>>>;

// The softmaxes that a model computed, as it used them.
using AttentionRecord = std::map<AttentionPlace, AttentionWeights>;

// The layers that have attention in this role. A hybrid may lack it in some.
inline std::vector<int> layers_of(const AttentionRecord& record, AttentionRole role) {
  std::vector<int> layers;
  for (const auto& [place, weights] : record) {
    if (place.role == role) layers.push_back(place.layer);
  }
  return layers;
}

}  // namespace tolk
