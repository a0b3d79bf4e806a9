#include <fmt/core.h>

#include <sstream>

#include "command.h"
#include "models/architectures.h"
#include "store/model_folder.h"

namespace tolk {
namespace {

void print_indented(std::string_view heading, const std::string& yaml) {
  fmt::print("{}:\n", heading);
  std::istringstream lines(yaml);
  for (std::string line; std::getline(lines, line);) fmt::print("  {}\n", line);
}

std::string describe_languages(const ModelConfig& config) {
  if (config.source_language.empty()) return "not recorded";
  return fmt::format("{} to {}", config.source_language, config.target_language);
}

std::string describe_vocabularies(const Vocabularies& vocabularies) {
  if (vocabularies.shared()) return fmt::format("{} pieces, shared", vocabularies.source.size());
  return fmt::format("{} source and {} target pieces", vocabularies.source.size(),
                     vocabularies.target.size());
}

void run_info(const Arguments& arguments) {
  const StoredModel stored = load_model(arguments.positionals().front(), architectures());
  fmt::print("folder: {}\n", stored.folder.string());
  fmt::print("format: {}\n", stored.format);
  fmt::print("languages: {}\n", describe_languages(stored.config));
  fmt::print("parameters: {}\n", stored.model->parameters().count());
  fmt::print("vocabulary: {}\n", describe_vocabularies(stored.vocabularies));
  fmt::print("longest source: {} pieces\n", stored.config.longest_source);
  print_indented("model", stored.config.model_yaml);
  print_indented("decoding", stored.config.decoding.yaml());
}

}  // namespace

Command info_command() {
  return {
      .name = "info",
      .summary = "Describe a model.",
      .usage = "MODEL",
      .description = "MODEL is a model folder or a run. All of it is read, so a damaged file is found too.",
      .example = "tolk info runs/transformer",
      .positionals = {.name = "MODEL"},
      .run = run_info,
  };
}

}  // namespace tolk
