#include "store/model_folder.h"

#include <new>

#include "base/error.h"
#include "base/files.h"
#include "store/language_codes.h"
#include "store/shortlist.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

constexpr const char* config_file = "config.yaml";

// The file is opened first, so that a damaged one is found before memory is taken for the model.
template <class Network, class... Arguments>
std::unique_ptr<Network> read_network(const fs::path& folder,
                                      const std::optional<InferenceOptions>& inference,
                                      const Arguments&... arguments) {
  const SafetensorsReader weights(folder / weights_file);
  std::unique_ptr<Network> network;
  try {
    network = std::make_unique<Network>(arguments...);
  } catch (const std::bad_alloc&) {
    throw Error(
        "{} describes a model that is too large for the memory. If {}, of {} bytes, cannot hold such a "
        "model, use the weights and the settings that were saved together.",
        (folder / config_file).string(), weights_file, fs::file_size(folder / weights_file));
  }
  load_weights(weights, network->parameters(), inference);
  return network;
}

void save_model_files(const fs::path& folder, const std::string& config, const Vocabularies& vocabularies,
                      std::span<const NamedMatrix> weights, const Shortlist* shortlist = nullptr) {
  write_model_folder(folder, [&](const fs::path& staging) {
    write_file_atomically(staging / config_file, config);
    save_vocabularies(staging, vocabularies);
    write_safetensors(staging / weights_file, weights);
    if (shortlist) write_shortlist(staging / shortlist_file, *shortlist);
    // An earlier model's vocabularies under other names would be loaded in place of these.
    for (const fs::path& name : vocabulary_file_names()) {
      if (!fs::exists(staging / name)) fs::remove(folder / name);
    }
  });
  // An earlier shortlist may go only now that no config names it.
  if (!shortlist) fs::remove(folder / shortlist_file);
}

}  // namespace

void write_model_folder(const fs::path& folder, const std::function<void(const fs::path& staging)>& fill) {
  write_folder(folder, fill, {.first = weights_file, .last = {config_file, "config.json"}});
}

void save_model(const fs::path& folder, const ModelConfig& config, const Vocabularies& vocabularies,
                std::span<const NamedMatrix> weights) {
  save_model_files(folder, config_text(config), vocabularies, weights, config.shortlist.get());
}

void save_encoder_model(const fs::path& folder, const EncoderConfig& config, const Vocabulary& vocabulary,
                        std::span<const NamedMatrix> weights) {
  save_model_files(folder, config_text(config), {vocabulary, vocabulary}, weights);
}

fs::path find_model_folder(const fs::path& path) {
  for (const fs::path& folder : {path, path / "model"}) {
    if (fs::exists(folder / config_file)) return folder;
  }
  if (fs::exists(path / "model" / weights_file))
    throw Error("{} is missing. Restore it from a copy.", (path / "model" / config_file).string());
  if (fs::exists(path / "recipe.yaml")) {
    throw Error("the run {0} has no model yet, or has lost it. `tolk train {1} --out {0}` makes one.",
                path.string(), (path / "recipe.yaml").string());
  }
  if (fs::exists(path / "config.json")) {
    throw Error("{} is a Hugging Face folder. Turn it into a model with `tolk import` first.", path.string());
  }
  const char* cause = !fs::exists(path)         ? "it does not exist"
                      : !fs::is_directory(path) ? "it is a file"
                                                : "it holds no config.yaml";
  throw Error("{} is not a model: {}. Name a folder that `tolk train` or `tolk import` wrote.", path.string(),
              cause);
}

ConfigFile open_model_config(const fs::path& path) {
  return ConfigFile(find_model_folder(path) / config_file);
}

bool is_encoder_model(const fs::path& path) { return open_model_config(path).is_encoder(); }

Precision model_precision(const fs::path& path) {
  return stored_precision(SafetensorsReader(find_model_folder(path) / weights_file));
}

StoredModel load_model(const fs::path& path, const Architectures& architectures,
                       const std::optional<InferenceOptions>& inference) {
  const fs::path folder = find_model_folder(path);
  ConfigFile file(folder / config_file);
  if (file.is_encoder()) {
    throw Error(
        "{} is an encoder with no decoder, so it cannot translate. Use it with `tolk embed`, `fill-mask` or "
        "`classify`, or as a recipe's model.encoder.from.",
        path.string());
  }
  Vocabularies vocabularies = load_vocabularies(folder);
  ModelPlan plan;
  ModelConfig config = file.translation(architectures, vocabularies.shared(), plan);
  if (file.has_shortlist())
    config.shortlist = std::make_shared<Shortlist>(read_shortlist(folder / shortlist_file, vocabularies));
  // Up to format 3, an import kept only one of T5's tasks.
  if (file.format() < 4 && vocabularies.source.find("<extra_id_0>"))
    config.tasks = published_t5_tasks(config.prefix);
  vocabularies = in_direction(vocabularies, config.task());
  return {
      folder, file.format(), config, vocabularies,
      read_network<Model>(folder, inference, plan, vocabularies.source.size(), vocabularies.target.size())};
}

StoredEncoder load_encoder_model(const fs::path& path, const Architectures& architectures,
                                 const std::optional<InferenceOptions>& inference) {
  const fs::path folder = find_model_folder(path);
  ConfigFile file(folder / config_file);
  if (!file.is_encoder()) {
    throw Error(
        "{} is a translation model, but an encoder such as BERT is needed. Get one with `tolk import`, or "
        "train one with `task: pretrain` or `task: classify`.",
        path.string());
  }
  const Vocabulary vocabulary = load_vocabulary(folder);
  ModelPlan plan;
  const EncoderConfig config = file.encoder(architectures, plan);
  return {folder, file.format(), config, vocabulary,
          read_network<EncoderModel>(folder, inference, plan, vocabulary.size(), config.heads)};
}

}  // namespace tolk
