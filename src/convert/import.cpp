#include "convert/import.h"

#include <fmt/format.h>

#include "base/error.h"
#include "convert/destination.h"
#include "convert/families/families.h"
#include "convert/marian/marian_model.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

Section converted_keys(const yaml::Node& model) {
  return Section(yaml::with_file_name(model, "the model's settings in tolk's terms"));
}

void save_imported(ImportedEncoder imported, const Architectures& architectures, const fs::path& out) {
  imported.table.check(imported.tensors);
  const Section keys = converted_keys(imported.config.model);
  EncoderModel model(read_encoder_model_plan(keys, architectures), imported.pieces.size(),
                     imported.config.heads);
  imported.config.model = keys.resolved_tree();
  imported.table.fill(model.parameters(), imported.tensors);
  write_destination(out, [&](const fs::path& folder) {
    save_encoder_model(folder, imported.config, imported.pieces, held_weights(model.parameters()));
  });
}

void save_imported(ImportedTranslator imported, const Architectures& architectures, const fs::path& out) {
  imported.table.check(imported.tensors);
  const Vocabularies& vocabularies = imported.pieces;
  const Section keys = converted_keys(imported.config.model);
  Model model(read_model_plan(keys, architectures, vocabularies.shared()), vocabularies.source.size(),
              vocabularies.target.size());
  imported.config.model = keys.resolved_tree();
  imported.table.fill(model.parameters(), imported.tensors);
  write_destination(out, [&](const fs::path& folder) {
    save_model(folder, imported.config, vocabularies, held_weights(model.parameters()));
  });
}

const Family& family_of(const Settings& config) {
  std::vector<std::string_view> types;
  for (const Family* family : families) {
    if (family->model_type == config.text("model_type", "")) return *family;
    types.push_back(family->model_type);
  }
  config.refuse("model_type", fmt::format("but tolk imports only {} and {}",
                                          fmt::join(types.begin(), types.end() - 1, ", "), types.back()));
}

}  // namespace

void import_model(const ModelSource& source, const ImportOptions& options, const Architectures& architectures,
                  const fs::path& out) {
  check_destination(out);
  const Settings config = Settings::read(source.require("config.json"));
  const Family& family = family_of(config);
  if (!options.vocabularies.empty())
    throw UsageError("--vocabulary is for Marian's .npz files. Leave it out.");
  if (!options.languages.source.empty() && &family != &m2m_100_family)
    throw UsageError("--languages is for M2M-100, NLLB-200 and Marian's .npz files. Leave it out.");
  config.require("auto_map", "null");
  config.require("quantization_config", "null");
  config.require("pruned_heads", "{}");
  std::visit(
      [&](const auto& converter) {
        save_imported(converter.read(source, config, options), architectures, out);
      },
      family.converter);
}

void import_marian_npz(const fs::path& file, const ImportOptions& options, const Architectures& architectures,
                       const fs::path& out) {
  check_destination(out);
  if (!fs::is_regular_file(file)) throw Error("there is no file {}.", file.string());
  if (!options.without.empty()) throw UsageError("--without is for Hugging Face's models. Leave it out.");
  const ImportedTranslator imported = read_marian_npz(file, options);
  imported.table.check(imported.tensors, "its own settings");
  save_imported(imported, architectures, out);
}

void import_by_name(const std::string& name, const std::optional<std::string>& revision,
                    const ImportOptions& options, const Architectures& architectures, const fs::path& out) {
  if (name.ends_with(".npz") && !fs::is_directory(name)) {
    if (revision) throw UsageError("--revision is for a model on the hub, but {} is a file", name);
    import_marian_npz(name, options, architectures, out);
  } else {
    import_model(open_model_source(name, revision), options, architectures, out);
  }
}

}  // namespace tolk
