#include "store/model_folder.h"

#include <yaml-cpp/yaml.h>

#include "base/error.h"
#include "base/files.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

constexpr const char* config_file = "config.yaml";
constexpr const char* weights_file = "model.safetensors";

std::string config_text(const ModelConfig& config) {
  YAML::Node root;
  root["format"] = model_format;
  root["languages"]["source"] = config.source_language;
  root["languages"]["target"] = config.target_language;
  root["longest_source"] = config.longest_source;
  root["model"] = YAML::Load(config.model_yaml);
  root["decoding"] = YAML::Load(config.decoding.yaml());
  return YAML::Dump(root) + "\n";
}

fs::path find_model_folder(const fs::path& path) {
  for (const fs::path& folder : {path, path / "model"}) {
    if (fs::exists(folder / config_file)) return folder;
  }
  if (fs::exists(path / "recipe.yaml")) {
    throw Error("the run {} has no model yet. Let `tolk train` go on until it has validated once.",
                path.string());
  }
  const char* cause = !fs::exists(path)         ? "it does not exist"
                      : !fs::is_directory(path) ? "it is a file"
                                                : "it holds no config.yaml";
  throw Error("{} is not a model: {}. Name a folder that `tolk train` wrote, or the model/ inside it.",
              path.string(), cause);
}

// Comes before all else, since a newer format may differ in anything.
int read_model_format(Section& keys) {
  if (!keys.has("format"))
    keys.refuse("format", "`format` is missing. Name a folder that `tolk train` wrote.");
  const int format = keys.integer("format", model_format, {.min = 1});
  if (format > model_format) {
    keys.refuse("format",
                fmt::format("the model has format {}, but this tolk reads up to format {}. Use a newer tolk.",
                            format, model_format));
  }
  return format;
}

}  // namespace

std::vector<NamedMatrix> named_weights(const Parameters& parameters, std::span<float> flat,
                                       const std::string& prefix) {
  std::vector<NamedMatrix> named;
  named.reserve(parameters.weights().size());
  for (const Weight& weight : parameters.weights()) {
    Matrix values = weight.values;
    values.data = &flat[weight.offset];
    named.push_back({prefix + weight.name, values});
  }
  return named;
}

void save_model(const fs::path& folder, const ModelConfig& config, const Vocabularies& vocabularies,
                std::span<const NamedMatrix> weights) {
  replace_folder(folder, [&](const fs::path& staging) {
    write_file_atomically(staging / config_file, config_text(config));
    save_vocabularies(staging, vocabularies);
    write_safetensors(staging / weights_file, weights);
  });
}

StoredModel load_model(const fs::path& path, const Architectures& architectures, int threads) {
  const fs::path folder = find_model_folder(path);
  Section keys = Section::parse(read_file(folder / config_file), (folder / config_file).string());
  const int format = read_model_format(keys);
  const Vocabularies vocabularies = load_vocabularies(folder);
  const ModelPlan plan = read_model_plan(keys.section("model"), architectures, vocabularies.shared());

  ModelConfig config;
  Section languages = keys.section("languages");
  config.source_language = languages.text("source", "");
  config.target_language = languages.text("target", "");
  config.longest_source = keys.integer("longest_source", config.longest_source, {.min = 1});
  config.model_yaml = plan.yaml;
  config.decoding = read_decoding(keys.section("decoding"));
  keys.refuse_unread();

  SafetensorsReader weights(folder / weights_file);
  auto model = std::make_unique<Model>(plan, vocabularies.source.size(), vocabularies.target.size());
  Parameters& parameters = model->parameters();
  weights.read(named_weights(parameters, parameters.values()));
  parameters.pack(Parameters::Use::translation, threads);
  return {folder, format, config, vocabularies, std::move(model)};
}

}  // namespace tolk
