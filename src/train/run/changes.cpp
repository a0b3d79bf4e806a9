#include "train/run/changes.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"

namespace tolk {

std::string RecipeChange::in_words() const {
  return fmt::format("{} was {} and is now {}", key, before, now);
}

// These keys decide the weights' meaning, the position in the data or the best score. File names are not
// among them, since the corpora are compared by their text.
bool RecipeChange::forbids_resuming() const {
  constexpr std::array fixed = {"task",
                                "data.language",
                                "data.prefix",
                                "data.temperature",
                                "data.max_length",
                                "data.duplicates",
                                "data.overlap",
                                "vocabulary.",
                                "model.",
                                "training.batch_tokens",
                                "training.optimizer",
                                "training.averaging",
                                "training.freeze",
                                "training.validation_beam",
                                "training.bleu_tokenizer",
                                "training.best_by",
                                "training.seed"};
  if (key.starts_with("data.train") && (key.ends_with(".weight") || key.ends_with(".tag"))) return true;
  if (key.starts_with("data.") && key.find(".languages[") != std::string::npos) return true;
  return std::ranges::any_of(fixed, [&](const char* prefix) { return key.starts_with(prefix); });
}

bool RecipeChange::needs_training() const {
  return key.starts_with("training.") && key != "training.evaluate_test";
}

std::vector<RecipeChange> recipe_changes(const Recipe& before, const Recipe& now) {
  std::map<std::string, RecipeChange> keys;
  for (const auto& [key, value] : yaml::flatten(before.keys)) keys[key].before = value;
  for (const auto& [key, value] : yaml::flatten(now.keys)) keys[key].now = value;
  std::vector<RecipeChange> changes;
  for (const auto& [key, values] : keys) {
    // Values are compared as they are written, since writing may replace bytes that are not UTF-8.
    if (yaml::write(yaml::scalar(values.before)) != yaml::write(yaml::scalar(values.now)))
      changes.push_back({key, values.before, values.now});
  }
  return changes;
}

void refuse_another_run(std::span<const RecipeChange> changes, const std::filesystem::path& folder) {
  std::string refused;
  for (const RecipeChange& change : changes) {
    if (change.forbids_resuming()) refused += "\n  " + change.in_words();
  }
  if (refused.empty()) return;
  throw Error("{} holds another run:{}\nChoose another --out, or go back to that run's values.",
              folder.string(), refused);
}

Recipe with_defaults_of_run(Recipe recipe, const RunFolder& run, const Architectures& architectures) {
  if (!run.holds_trained_run()) return recipe;
  recipe = with_corpus_defaults(recipe, run.corpus_defaults(), architectures);
  if (run.format() > 2) return recipe;
  if (!recipe.written.contains("training.precision")) {
    recipe.training.precision = Precision::fp32;
    recipe.keys.set("training.precision", "fp32");
  }
  if (!recipe.written.contains("training.worker_tokens")) {
    recipe.training.worker_tokens = 1;
    recipe.keys.set("training.worker_tokens", 1);
  }
  if (recipe.task != TaskKind::translate || run.format() > 1) return recipe;
  recipe.cleans_hold_out = false;
  recipe.learns_placeholders = false;
  if (!recipe.written.contains("decoding.split_sentences")) {
    const bool splits = Section::read(run.recipe_so_far()).section("decoding").flag("split_sentences", false);
    recipe.split_sentences = splits ? SplitSentences::always : SplitSentences::never;
    recipe.keys.set("decoding.split_sentences", splits);
  }
  // Format 1 wrote false whether or not the model had seen paragraphs.
  if (recipe.split_sentences == SplitSentences::never) recipe.split_sentences = SplitSentences::if_lost;
  if (!recipe.written.contains("decoding.protect")) {
    recipe.protect = true;
    recipe.keys.set("decoding.protect", "auto");
  }
  return recipe;
}

Recipe load_recipe_so_far(const RunFolder& run, const Architectures& architectures) {
  return with_defaults_of_run(load_recipe(run.recipe_so_far(), {}, architectures), run, architectures);
}

}  // namespace tolk
