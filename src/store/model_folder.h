#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "nn/model.h"
#include "store/decoding.h"
#include "store/safetensors.h"
#include "store/vocabulary_files.h"

// A model folder holds all that translation needs: config.yaml, model.safetensors, and vocabulary.spm or
// else source.spm and target.spm.
namespace tolk {

inline constexpr int model_format = 1;

// What config.yaml says.
struct ModelConfig {
  std::string source_language;  // both are empty if the recipe named none
  std::string target_language;
  int longest_source = 256;  // the most pieces that training allowed; a longer line is translated in parts
  std::string model_yaml;    // ModelPlan::yaml
  Decoding decoding;
};

struct StoredModel {
  std::filesystem::path folder;
  int format = model_format;
  ModelConfig config;
  Vocabularies vocabularies;
  std::unique_ptr<Model> model;  // packed for translation
};

// Each weight under its name, as a view of `flat`: the parameters' own values, or a buffer that is laid
// out like them, such as an optimiser's moments.
std::vector<NamedMatrix> named_weights(const Parameters& parameters, std::span<float> flat,
                                       const std::string& prefix = "");

// Replaces `folder` whole or not at all. `weights` come from named_weights().
void save_model(const std::filesystem::path& folder, const ModelConfig& config,
                const Vocabularies& vocabularies, std::span<const NamedMatrix> weights);

// `path` is a model folder, or a run that has one.
StoredModel load_model(const std::filesystem::path& path, const Architectures& architectures,
                       int threads = 1);

}  // namespace tolk
