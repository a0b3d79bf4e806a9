#pragma once

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "base/log.h"
#include "models/architectures.h"
#include "support/files.h"
#include "train/train.h"
#include "translate/target_language.h"
#include "translate/translator.h"

namespace tolk {

// A folder for recipes and their runs, with a cache of its own and the log as text.
class RecipeFolder : public testing::Test {
 protected:
  using Lines = std::vector<std::string>;

  RecipeFolder() {
    setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), 1);
    log::redirect([&](std::string_view line) { said.append(line) += '\n'; });
  }
  ~RecipeFolder() override {
    unsetenv("XDG_CACHE_HOME");
    log::redirect({});
  }

  void write_lines(const std::string& name, const Lines& lines) const {
    folder.write(name, fmt::format("{}\n", fmt::join(lines, "\n")));
  }

  Recipe recipe(const std::string& yaml, const Lines& assignments = {}) const {
    return load_recipe(folder.write("recipe.yaml", yaml), assignments, architectures());
  }

  std::filesystem::path run(const std::string& name, const std::string& yaml,
                            const Lines& assignments = {}) const {
    train(recipe(yaml, assignments), architectures(), folder / name);
    return folder / name;
  }

  static Lines translated(const std::filesystem::path& path, const Lines& lines, const std::string& to = "") {
    StoredModel model = load_model(path, architectures(), InferenceOptions());
    if (!to.empty()) set_languages(model, {.target = to});
    Lines texts;
    for (const Translation& translation :
         Translator(*model.model, model.vocabularies, translator_options(model.config, 1)).translate(lines))
      texts.push_back(translation.best().text);
    return texts;
  }

  const std::filesystem::path samples = std::filesystem::path(TOLK_SOURCE_DIR) / "tests/samples/models";
  const std::string tiny_model =
      "model: {encoder: {layers: 1, dim: 16}, decoder: {layers: 1, dim: 16}, dropout: 0}\n";
  TemporaryFolder folder;
  std::string said;
};

}  // namespace tolk
