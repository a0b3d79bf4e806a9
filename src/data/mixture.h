#pragma once

#include <span>
#include <vector>

#include "base/random.h"

namespace tolk {

// One corpus's stretch of the training examples.
struct CorpusShare {
  int examples = 0;
  double weight = 1;  // how often an epoch has each of them

  bool operator==(const CorpusShare&) const = default;
};

// In the order of the examples.
using Mixture = std::vector<CorpusShare>;

Mixture weighted(std::span<const int> corpus_sizes, std::span<const double> weights);

// The examples of one epoch, not yet shuffled. For a weight's fraction they take turns from epoch to epoch,
// in an order that follows from `random`, so that in time all are seen equally often.
std::vector<int> epoch_examples(const Mixture& mixture, Random random, int epoch);

// Says what an epoch takes from each corpus, if there is anything to mix.
void log_mixture(const Mixture& mixture);

}  // namespace tolk
