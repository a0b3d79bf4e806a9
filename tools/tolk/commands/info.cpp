#include <fmt/core.h>

#include <array>
#include <sstream>

#include "base/error.h"
#include "base/printable.h"
#include "command.h"
#include "models/architectures.h"
#include "recipe/model_size.h"
#include "store/model_folder.h"
#include "store/shortlist.h"

namespace tolk {
namespace {

void print_indented(std::string_view heading, const yaml::Node& keys) {
  fmt::print("{}:\n", heading);
  std::istringstream lines(yaml::write(keys));
  for (std::string line; std::getline(lines, line);) fmt::print("  {}\n", line);
}

std::string describe_languages(const ModelConfig& config) {
  if (config.source_language.empty()) return "not recorded";
  return fmt::format("{} to {}", config.source_language, config.target_language);
}

std::string describe_directions(const ModelConfig& config) {
  std::string text;
  for (const LanguageTask& task : config.tasks)
    text += fmt::format("{}{} to {}", text.empty() ? "" : ", ", task.source_language, task.target_language);
  return text;
}

std::string describe_vocabularies(const Vocabularies& vocabularies) {
  if (vocabularies.shared()) return fmt::format("{} pieces, shared", vocabularies.source.size());
  return fmt::format("{} source and {} target pieces", vocabularies.source.size(),
                     vocabularies.target.size());
}

void describe_folder(const std::filesystem::path& folder, int format) {
  fmt::print("folder: {}\nformat: {}\n", printable(folder.string()), format);
  fmt::print("precision: {}\n", model_precision(folder) == Precision::int8 ? "int8" : "fp32");
}

void describe_translation_model(const StoredModel& stored) {
  describe_folder(stored.folder, stored.format);
  fmt::print("languages: {}\n", printable(describe_languages(stored.config)));
  if (stored.config.tasks.size() > 1)
    fmt::print("directions: {}\n", printable(describe_directions(stored.config)));
  fmt::print("parameters: {}\n", stored.model->parameters().count());
  fmt::print("vocabulary: {}\n", describe_vocabularies(stored.vocabularies));
  fmt::print("longest source: {} pieces\n", stored.config.longest_source);
  if (!stored.config.prefix.empty()) fmt::print("prefix: \"{}\"\n", printable(stored.config.prefix));
  if (!stored.config.target_prefix.empty())
    fmt::print("target prefix: \"{}\"\n", printable(stored.config.target_prefix));
  constexpr std::array split_names = {"no", "yes", "only if some are lost"};
  fmt::print("splits sentences: {}\n", split_names[static_cast<int>(stored.config.split_sentences)]);
  if (stored.config.reads_placeholders)
    fmt::print("placeholders: read as they are, as in its training text\n");
  if (const auto& shortlist = stored.config.shortlist) {
    fmt::print("shortlist: {} common pieces, and up to {} for each source piece\n",
               shortlist->frequent.size() - 1, shortlist->per_piece);
  }
  print_indented("model", stored.config.model);
  print_indented("decoding", stored.config.decoding.keys());
}

void describe_encoder_model(const StoredEncoder& stored) {
  const Heads& heads = stored.model->heads();
  describe_folder(stored.folder, stored.format);
  fmt::print("parameters: {}\n", stored.model->parameters().count());
  fmt::print("vocabulary: {} pieces\n", stored.vocabulary.size());
  fmt::print("commands: embed, attention{}{}\n", heads.masked_words ? ", fill-mask" : "",
             heads.next_sentence || heads.classes > 0 ? ", classify" : "");
  print_indented("model", stored.config.model);
  if (heads.classes > 0) fmt::print("labels:\n");
  for (const std::string& label : stored.config.labels) fmt::print("  {}\n", printable(label));
}

void describe_recipe(const Recipe& recipe) {
  const VocabularySizes vocabularies = planned_vocabularies(recipe);
  const ModelSize size = model_size(recipe, vocabularies);
  const bool translates = recipe.task == TaskKind::translate;
  fmt::print("parameters: {}{}\n", size.parameters, translates ? "" : ", without the task's heads");
  fmt::print("of those in word tables: {}\n", size.in_word_tables);
  fmt::print("vocabulary: {} source and {} target pieces, if the text yields so many\n", vocabularies.source,
             vocabularies.target);
  fmt::print("arithmetic: {:.2f} MFLOP to run and {:.2f} to train, for {}, in products with weights\n",
             size.operations / 1e6, 3 * size.operations / 1e6,
             translates ? "a token on each side" : "a token");
  if (!recipe.corpus_defaults)
    fmt::print(
        "defaults: training chooses some from the size of the text, such as vocabulary.size, "
        "model.dropout and the width, and gives pre-norm attention `positions: rope`\n");
  print_indented("model", recipe.model_keys);
}

void run_info(const Arguments& arguments) {
  const std::string& path = arguments.positionals().front();
  if (std::filesystem::is_regular_file(path) && (path.ends_with(".yaml") || path.ends_with(".yml")) &&
      !path.ends_with("config.yaml"))
    return describe_recipe(load_recipe(path, arguments.texts("set"), architectures()));
  if (!arguments.texts("set").empty())
    throw UsageError("--set changes a recipe, and {} is no .yaml file", path);
  if (is_encoder_model(path)) {
    describe_encoder_model(load_encoder_model(path, architectures(), InferenceOptions()));
  } else {
    describe_translation_model(load_model(path, architectures(), InferenceOptions()));
  }
}

}  // namespace

Command info_command() {
  return {
      .name = "info",
      .summary = "Describe a model, or the one that a recipe would train.",
      .usage = "MODEL|RECIPE [OPTIONS]",
      .description =
          "MODEL is a model folder or a run. All of it is read, so a damaged file is found too. Of a RECIPE "
          "it gives the size and the arithmetic, without reading any data.",
      .example = "tolk info runs/transformer",
      .positionals = {.name = "MODEL|RECIPE"},
      .options =
          {{.name = "set", .value = "KEY=VALUE", .help = "Change a key of the recipe.", .repeated = true}},
      .run = run_info,
  };
}

}  // namespace tolk
