#include "recipe/initial_model.h"

#include <fmt/core.h>

#include "base/error.h"
#include "store/model_folder.h"

namespace tolk {
namespace {

// For an encoder-only model, only the `model` keys are filled in.
ModelConfig stored_config(const InitialModel& initial, const Architectures& architectures) {
  ConfigFile file = open_model_config(initial.path);
  ModelPlan plan;
  if (!file.is_encoder()) return file.translation(architectures, true, plan);
  if (initial.whole) {
    throw Error("{} is an encoder with no decoder. To translate with it, name it in model.encoder.from.",
                initial.path.string());
  }
  return {.model = file.encoder(architectures, plan).model};
}

}  // namespace

InitialModel read_initial_model(Section model, bool translating) {
  Section encoder = model.has_section("encoder") ? model.section("encoder") : Section(yaml::Node{});
  if (model.has("from") && encoder.has("from")) {
    encoder.refuse("from", "model.from already brings an encoder. Remove one of the two.");
  }
  if (model.has("from")) return {.path = model.path("from"), .whole = translating, .pretrained = true};
  if (encoder.has("from"))
    return {.path = encoder.path("from"), .pretrained = encoder.flag("pretrained", true)};
  return {};
}

Inheritance::Inheritance(const InitialModel& initial, Section model, const Architectures& architectures)
    : initial_(initial) {
  if (initial.none()) return;
  if (std::error_code error; !std::filesystem::exists(initial.path, error)) {
    // A run's own recipe has all keys, and does without the model.
    if (model.has_section("encoder") ? model.section("encoder").has("dim") : model.has("encoder")) return;
    Section holder = model.has("from") ? model : model.section("encoder");
    if (error) {
      holder.refuse("from",
                    fmt::format("no model can be read at {}: {}.", initial.path.string(), error.message()));
    }
    holder.refuse("from", fmt::format("there is no model {0}. Make it with `tolk import NAME --out {0}`, or "
                                      "name another with --set {1}=MODEL.",
                                      initial.path.string(), holder.name("from")));
  }
  const ModelConfig stored = stored_config(initial, architectures);
  if (initial.whole) {
    config_ = stored;
    return;
  }
  if (stored.model.text_at("encoder") == "none")
    throw Error("{} is decoder-only, so it has no encoder to take. Name another model.",
                initial.path.string());
  config_.prefix = stored.prefix;
  config_.model.set("encoder", *stored.model.find("encoder"));
  if (model.has("from")) config_.model.set("dropout", stored.model.text_at("dropout"));
}

Section Inheritance::overridden_by(const Section& recipe) const {
  yaml::Node inherited;
  if (!config_.model.children.empty()) inherited.set("model", config_.model);
  return Section(yaml::with_file_name(inherited, initial_.path)).overlaid(recipe);
}

void Inheritance::check(Section model) const {
  if (!initial_.pretrained) return;
  std::map<std::string, std::string> planned = yaml::flatten(model.resolved_tree());
  if (planned.contains("encoder") != (config_.model.text_at("encoder") == "none")) {
    model.refuse("encoder",
                 fmt::format("{} {} an encoder, and fine-tuning cannot change that. Remove model.encoder.",
                             initial_.path.string(), planned.contains("encoder") ? "has" : "lacks"));
  }
  for (const auto& [key, value] : yaml::flatten(config_.model)) {
    if (key.ends_with("dropout") || !planned.contains(key) || planned[key] == value) continue;
    const std::size_t dot = key.find('.');
    const Section holder = dot == std::string::npos ? model : model.section(key.substr(0, dot));
    holder.refuse(key.substr(dot + 1),
                  fmt::format("model.{} is {}, but {} has {}. Remove the key, to inherit it.", key,
                              planned[key], initial_.path.string(), value));
  }
}

}  // namespace tolk
