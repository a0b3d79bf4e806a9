#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "convert/hub/source.h"
#include "formats/pairs.h"
#include "tolk/architecture.h"

// This folder imports models from Hugging Face's transformers, and exports them to it. Start at
// import_by_name() and export_model(), which pick a family from the table in families/families.h. hub/ finds
// and downloads a model's files, tokenizers/ converts its vocabulary, and torch/ reads pytorch_model.bin.
// marian/ imports Marian's own files.
namespace tolk {

struct ImportOptions {
  std::string prefix;                // T5's task or Marian's language tag
  std::vector<std::string> without;  // generation settings to leave out
  // Of a .npz, which records none, or the default direction of a model with language codes.
  Languages languages;
  std::vector<std::filesystem::path> vocabularies;  // of a .npz: one for both sides, or one for each
};

// Makes a model folder from a model of transformers. `out` appears whole or not at all.
void import_model(const ModelSource& source, const ImportOptions& options, const Architectures& architectures,
                  const std::filesystem::path& out);

// The same for the .npz file of a Transformer that Marian trained.
void import_marian_npz(const std::filesystem::path& file, const ImportOptions& options,
                       const Architectures& architectures, const std::filesystem::path& out);

// Calls the one of those two that suits `name`: a folder, a .npz file, or a model on the hub.
void import_by_name(const std::string& name, const std::optional<std::string>& revision,
                    const ImportOptions& options, const Architectures& architectures,
                    const std::filesystem::path& out);

}  // namespace tolk
