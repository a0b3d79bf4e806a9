#pragma once

#include <span>
#include <vector>

#include "search/ensemble.h"
#include "store/vocabulary_files.h"

namespace tolk {

// Runs the model over one given translation, and returns the probability of each of its pieces and of the end
// mark. `source` is marked, and `target` is not. What the model attends to goes into `record`, if there is
// one.
std::vector<double> force_translation(Context& ctx, const Ensemble& model,
                                      const Vocabulary& target_vocabulary, std::span<const int> source,
                                      std::span<const int> target, AttentionRecord* record);

// Whether the decoder looks at the source's pieces, and not only at a context vector.
bool attends_to_source(const Model& model, const Vocabularies& vocabularies);

}  // namespace tolk
