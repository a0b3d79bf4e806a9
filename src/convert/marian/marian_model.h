#pragma once

#include <filesystem>

#include "convert/families/families.h"

// This folder reads the files that Marian itself writes: model.npz with its settings, and the vocabularies
// beside it. Start here. Marian models in transformers' form are in families/marian.cpp.
namespace tolk {

ImportedTranslator read_marian_npz(const std::filesystem::path& file, const ImportOptions& options);

}  // namespace tolk
