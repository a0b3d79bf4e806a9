#include "recipe/recipe.h"

#include "recipe/layers.h"

namespace tolk {
namespace {

VocabularyRecipe read_vocabulary_recipe(Section keys) {
  VocabularyRecipe vocabulary;
  VocabularyOptions& options = vocabulary.options;
  options.type = keys.choice("type", {"bpe", "unigram"}, options.type);
  options.size = keys.integer("size", options.size, {VocabularyOptions::min_size, 1'000'000});
  vocabulary.shared = keys.flag("shared", vocabulary.shared);
  return vocabulary;
}

}  // namespace

Recipe load_recipe(const std::filesystem::path& file, const std::vector<std::string>& assignments,
                   const Architectures& architectures) {
  Section keys = layered_keys(file, assignments, architectures.front().name);
  keys.choice("task", {"translate"}, 0);
  Recipe recipe;
  recipe.data = read_data_recipe(keys.section("data"));
  recipe.vocabulary = read_vocabulary_recipe(keys.section("vocabulary"));
  recipe.model = read_model_plan(keys.section("model"), architectures, recipe.vocabulary.shared);
  recipe.training = read_training_recipe(keys.section("training"));
  recipe.decoding = read_decoding(keys.section("decoding"));
  keys.refuse_unread();
  recipe.yaml = keys.resolved();
  return recipe;
}

}  // namespace tolk
