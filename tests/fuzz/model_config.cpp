#include "fuzz/fuzz.h"
#include "models/architectures.h"
#include "store/model_folder.h"
#include "support/files.h"

namespace tolk {
namespace {

// A stored sample with another config.yaml.
std::filesystem::path sample_with_config(const std::filesystem::path& sample, std::string_view config) {
  std::filesystem::path folder = fuzz_file(sample / "config.yaml", config).parent_path();
  std::filesystem::copy(
      source_path("tests/samples/models") / sample, folder,
      std::filesystem::copy_options::recursive | std::filesystem::copy_options::skip_existing);
  return folder;
}

}  // namespace

FUZZ_TARGET(model_config, bytes) {
  if (ConfigFile(fuzz_file("config.yaml", bytes)).is_encoder()) {
    load_encoder_model(sample_with_config("format-2/classifier", bytes), architectures());
    return;
  }
  const bool recurrent = bytes.find("rnn") != std::string_view::npos;
  load_model(sample_with_config(recurrent ? "format-3/lstm-int8" : "format-2/marian", bytes),
             architectures());
}

}  // namespace tolk
