#pragma once

#include <filesystem>
#include <vector>

#include "store/vocabulary_files.h"
#include "tolk/section.h"

namespace tolk {

// The settings for marian-decoder that lie beside a model. They are empty if there are none.
Section read_decoder_settings(const std::filesystem::path& model);

// Reads the vocabularies that are `named`, or else those of the decoder's settings, or else the only .spm
// file beside the model. A .yml file holds only ids, and needs source.spm and target.spm beside it. The sizes
// are the rows of the model's embeddings.
Vocabularies read_marian_vocabularies(const std::filesystem::path& model,
                                      std::vector<std::filesystem::path> named, int source_size,
                                      int target_size);

}  // namespace tolk
