#include "convert/hub/source.h"

#include <memory>

#include "base/error.h"
#include "convert/hub/hub.h"

namespace tolk {

std::optional<std::filesystem::path> ModelSource::find(const std::string& file) const {
  if (!is_hub_path(file)) throw Error("{} refers to '{}', which is no file of its own", name, file);
  return locate(file);
}

std::filesystem::path ModelSource::require(const std::string& file) const {
  if (const auto path = find(file)) return *path;
  throw Error(
      "{} has no {}. Name a whole Hugging Face model, as save_pretrained() writes it with its tokenizer.",
      name, file);
}

ModelSource open_model_source(const std::string& name, const std::optional<std::string>& revision) {
  namespace fs = std::filesystem;
  if (fs::is_directory(name)) {
    if (revision) throw UsageError("--revision is for a model on the hub, but {} is a folder", name);
    return {name, [name](const std::string& file) {
              const fs::path path = fs::path(name) / file;
              return fs::exists(path) ? std::optional(path) : std::nullopt;
            }};
  }
  if (fs::exists(name))
    throw Error("{} is a file. Name the folder that holds config.json, or Marian's .npz file.", name);
  if (!is_hub_path(name) || name.find('/') != name.rfind('/')) {
    throw Error("{} is neither a folder nor a name on the hub, such as google-t5/t5-small", name);
  }
  const auto hub = std::make_shared<HubModel>(name, revision.value_or("main"));
  return {name, [hub](const std::string& file) { return hub->fetch(file); }};
}

}  // namespace tolk
