#include "convert/import.h"

#include <algorithm>
#include <array>

#include "fuzz/fuzz.h"
#include "models/architectures.h"
#include "store/model_folder.h"
#include "support/files.h"

namespace tolk {

// The input stands for one file of a sample model. Its first line says which, such as "t5/config.json".
FUZZ_TARGET(import, bytes) {
  constexpr std::array<std::string_view, 8> samples = {
      "bert", "classifier", "marian-separate", "marian", "m2m-100", "nllb", "t5", "t5-gated"};
  const std::string_view line = bytes.substr(0, bytes.find('\n'));
  const std::string_view sample = line.substr(0, line.find('/'));
  if (std::ranges::count(samples, sample) == 0 || line.ends_with(".spm") || line.ends_with(".model")) return;

  const std::filesystem::path changed =
      fuzz_file("changed", bytes.substr(std::min(bytes.size(), line.size() + 1)));
  const auto locate = [&](const std::string& file) -> std::optional<std::filesystem::path> {
    const std::string name = std::string(sample) + "/" + file;
    const std::filesystem::path path =
        name == line ? changed : source_path("tests/samples/transformers") / name;
    std::error_code absent;
    return std::filesystem::exists(path, absent) ? std::optional(path) : std::nullopt;
  };
  const std::filesystem::path out = changed.parent_path() / "imported";
  std::filesystem::remove_all(out);
  import_model({std::string(sample), locate}, {}, architectures(), out);

  try {
    if (is_encoder_model(out)) {
      load_encoder_model(out, architectures());
    } else {
      load_model(out, architectures());
    }
  } catch (const Error& error) {
    fuzz_check(false, fmt::format("an imported model loads ({})", error.what()));
  }
}

}  // namespace tolk
