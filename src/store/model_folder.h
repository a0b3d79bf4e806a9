#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "store/model_config.h"
#include "store/safetensors.h"
#include "store/vocabulary_files.h"

// A model folder holds all that running a model needs: config.yaml, model.safetensors and the vocabularies.
// Wherever a `path` is asked for, it is a model folder or a run that has one.
namespace tolk {

struct StoredModel {
  std::filesystem::path folder;
  int format = model_format;
  ModelConfig config;
  Vocabularies vocabularies;     // the source's has the prefix
  std::unique_ptr<Model> model;  // packed for translation
};

struct StoredEncoder {
  std::filesystem::path folder;
  int format = model_format;
  EncoderConfig config;
  Vocabulary vocabulary;
  std::unique_ptr<EncoderModel> model;  // packed, but not for training
};

// Each weight under its name, as a view of `flat`: the parameters' own values, or a buffer that is laid
// out like them, such as an optimiser's moments.
std::vector<NamedMatrix> named_weights(const Parameters& parameters, std::span<float> flat,
                                       const std::string& prefix = "");

// Both replace `folder` whole or not at all. `weights` come from named_weights().
void save_model(const std::filesystem::path& folder, const ModelConfig& config,
                const Vocabularies& vocabularies, std::span<const NamedMatrix> weights);
void save_encoder_model(const std::filesystem::path& folder, const EncoderConfig& config,
                        const Vocabulary& vocabulary, std::span<const NamedMatrix> weights);

std::filesystem::path find_model_folder(const std::filesystem::path& path);
ConfigFile open_model_config(const std::filesystem::path& path);
bool is_encoder_model(const std::filesystem::path& path);

// Each refuses a model of the other kind.
StoredModel load_model(const std::filesystem::path& path, const Architectures& architectures,
                       int threads = 1);
StoredEncoder load_encoder_model(const std::filesystem::path& path, const Architectures& architectures,
                                 int threads = 1);

}  // namespace tolk
