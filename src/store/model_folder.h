#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "store/model_config.h"
#include "store/vocabulary_files.h"
#include "store/weights_file.h"

// This folder saves and loads models. Start here. A model folder holds all that running a model needs:
// config.yaml (model_config.h), model.safetensors (weights_file.h), the vocabularies (vocabulary_files.h)
// and perhaps a shortlist (shortlist.h). A `path` below is a model folder, or a run that has one.
namespace tolk {

inline constexpr const char* weights_file = "model.safetensors";

struct StoredModel {
  std::filesystem::path folder;
  int format = model_format;
  ModelConfig config;
  Vocabularies vocabularies;          // the source vocabulary adds config.prefix
  std::shared_ptr<Model> model;       // ready to run; copies share it
  bool knows_target_language = true;  // false if a prefix asks for a language that the config does not name
};

struct StoredEncoder {
  std::filesystem::path folder;
  int format = model_format;
  EncoderConfig config;
  Vocabulary vocabulary;
  std::unique_ptr<EncoderModel> model;  // ready to run
};

// write_folder() for a model of tolk or transformers. The weights are put in place first, since they identify
// an interrupted write. The config comes last, since a folder without it is not a model.
void write_model_folder(const std::filesystem::path& folder,
                        const std::function<void(const std::filesystem::path& staging)>& fill);

// Both leave other files in `folder` as they are. `weights` come from held_weights().
void save_model(const std::filesystem::path& folder, const ModelConfig& config,
                const Vocabularies& vocabularies, std::span<const NamedMatrix> weights);
void save_encoder_model(const std::filesystem::path& folder, const EncoderConfig& config,
                        const Vocabulary& vocabulary, std::span<const NamedMatrix> weights);

std::filesystem::path find_model_folder(const std::filesystem::path& path);
ConfigFile open_model_config(const std::filesystem::path& path);
bool is_encoder_model(const std::filesystem::path& path);
Precision model_precision(const std::filesystem::path& path);

// Each refuses a model of the other kind. See load_weights() for `inference`.
StoredModel load_model(const std::filesystem::path& path, const Architectures& architectures,
                       const std::optional<InferenceOptions>& inference = {});
StoredEncoder load_encoder_model(const std::filesystem::path& path, const Architectures& architectures,
                                 const std::optional<InferenceOptions>& inference = {});

}  // namespace tolk
