#include "convert/export.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "convert/destination.h"
#include "convert/families/families.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

void save_exported(Exported exported, const Family& family, const fs::path& out) {
  exported.config["model_type"] = family.model_type;
  exported.files["config.json"] = json_file(exported.config);
  write_destination(out, [&](const fs::path& folder) {
    for (const auto& [name, bytes] : exported.files) {
      fs::create_directories((folder / name).parent_path());
      write_file_atomically(folder / name, bytes);
    }
    write_safetensors(folder / "model.safetensors", exported.tensors, {{"format", "pt"}});
  });
}

struct Mismatch {
  std::string_view family;
  std::vector<std::string> causes;

  std::size_t size() const { return causes.size(); }
  std::string in_words() const { return fmt::format("\nAs {}:\n  {}", family, fmt::join(causes, "\n  ")); }
};

// Exports the model as the first family of its kind that fits. If none does, returns why each does not.
template <class KindConverter, class Stored>
std::vector<Mismatch> export_as_first_fit(const Stored& model, const fs::path& out) {
  std::vector<Mismatch> mismatches;
  for (const Family* family : families) {
    const auto* converter = std::get_if<KindConverter>(&family->converter);
    if (converter == nullptr) continue;
    mismatches.push_back({family->name, converter->mismatches(model)});
    if (!mismatches.back().causes.empty()) continue;
    save_exported(converter->write(model), *family, out);
    return {};
  }
  return mismatches;
}

void export_encoder(const StoredEncoder& model, ExportFormat format, const fs::path& out) {
  if (format == ExportFormat::tolk) {
    return write_destination(out, [&](const fs::path& folder) {
      save_encoder_model(folder, model.config, model.vocabulary, held_weights(model.model->parameters()));
    });
  }
  const std::vector<Mismatch> mismatches = export_as_first_fit<EncoderConverter>(model, out);
  if (mismatches.empty()) return;
  const Mismatch& nearest = *std::ranges::min_element(mismatches, {}, &Mismatch::size);
  throw Error("{} does not fit transformers' {}.{}", model.folder.string(), nearest.family,
              nearest.in_words());
}

void export_translator(const StoredModel& model, ExportFormat format, const fs::path& out) {
  if (format == ExportFormat::tolk) {
    return write_destination(out, [&](const fs::path& folder) {
      save_model(folder, model.config, model.vocabularies, held_weights(model.model->parameters()));
    });
  }
  if (model.model->is_decoder_only())
    throw Error("{} is decoder-only, which only --format tolk takes.", model.folder.string());
  if (const auto mismatches = export_as_first_fit<TranslatorConverter>(model, out); !mismatches.empty()) {
    // Only the first family, Marian, takes a vocabulary that tolk learned.
    const Mismatch& nearest = model.vocabularies.target.imported() != nullptr
                                  ? *std::ranges::min_element(mismatches, {}, &Mismatch::size)
                                  : mismatches.front();
    throw Error(
        "{} fits none of transformers' models.{}\nTo export one, train it with `type: transformer` and "
        "`norm: post` on both sides, and change only their sizes. --format tolk takes any model.",
        model.folder.string(), nearest.in_words());
  }
  if (model.config.shortlist) log::info("transformers has no shortlists, so the model's is left out");
  if (!model.config.prefix.empty() && model.vocabularies.source.language_codes().empty())
    log::info("transformers adds no prefix, so start each source with \"{}\"", model.config.prefix);
}

}  // namespace

void export_model(const fs::path& model, ExportFormat format, const Architectures& architectures,
                  const fs::path& out, std::optional<Precision> precision) {
  check_destination(out);
  std::optional<InferenceOptions> inference;  // anything but int8 is written from fp32 values
  if (format == ExportFormat::tolk && precision.value_or(model_precision(model)) == Precision::int8)
    inference = {Precision::int8};
  if (is_encoder_model(model)) {
    export_encoder(load_encoder_model(model, architectures, inference), format, out);
  } else {
    export_translator(load_model(model, architectures, inference), format, out);
  }
}

}  // namespace tolk
