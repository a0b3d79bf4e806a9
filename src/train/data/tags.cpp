#include "train/data/tags.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "store/language_codes.h"
#include "text/language_tags.h"
#include "text/unicode.h"

namespace tolk {
namespace {

bool has_several_targets(const DataRecipe& recipe) {
  return std::ranges::any_of(recipe.directions, [&](const Languages& direction) {
    return canonical_tag(direction.target) != canonical_tag(recipe.directions.front().target);
  });
}

// An imported model may spell a tag in its own way, such as >>fra<<.
std::string tag_for(const std::string& language, const Vocabulary& source) {
  for (const std::string& tag : source.language_tags()) {
    if (language_of_target_token(tag) == canonical_tag(language)) return tag;
  }
  return target_token(language);
}

std::string prefix_for(const Languages& direction, const DataRecipe& recipe, const Vocabulary& source) {
  if (recipe.directions.size() == 1) return recipe.prefix;
  if (task_of_t5_prefix(recipe.prefix) || (recipe.prefix.empty() && source.find("<extra_id_0>"))) {
    const auto name = [](const std::string& code) { return language_name(canonical_tag(code)); };
    return fmt::format("translate {} to {}: ", name(direction.source), name(direction.target));
  }
  if (!has_several_targets(recipe)) return recipe.prefix;
  // The tag takes the place of one that data.prefix has.
  const std::string_view prefix = trim(recipe.prefix);
  const std::string_view rest =
      trim(prefix.substr(prefix.starts_with(">>") ? std::min(prefix.find("<<"), prefix.size() - 2) + 2 : 0));
  return fmt::format("{}{}{}", tag_for(direction.target, source), rest.empty() ? "" : " ", rest);
}

// A language that the model lacks gets a code in the manner of M2M-100.
LanguageTask coded_task(const Languages& direction, const LanguageCodes& codes) {
  if (direction.source.empty())
    throw Error(
        "the model must be told its source and target language. Add data.languages, such as [en, de].");
  const auto code = [&](const std::string& language) {
    return codes.find(language).value_or("__" + canonical_tag(language) + "__");
  };
  return codes.task(code(direction.source), code(direction.target));
}

}  // namespace

std::vector<std::string> missing_tags(const DataRecipe& recipe, const Vocabulary& source) {
  std::vector<std::string> missing;
  const auto need = [&](std::string_view tag) {
    if (!tag.empty() && !source.find(tag) && std::ranges::count(missing, tag) == 0) missing.emplace_back(tag);
  };
  for (const LanguageTask& task : language_tasks(recipe, source)) {
    if (!task.target_prefix.empty()) {
      need(task.prefix);
      need(task.target_prefix);
      continue;
    }
    const std::string tag = tag_for(task.target_language, source);
    need(has_several_targets(recipe) && task.prefix.starts_with(tag)
             ? tag
             : source.language_tag(trim(task.prefix)));
  }
  if (std::ranges::any_of(recipe.roles, &CorpusRole::tagged)) need(back_translation_tag);
  return missing;
}

std::vector<LanguageTask> language_tasks(const DataRecipe& recipe, const Vocabulary& source) {
  std::vector<LanguageTask> tasks;
  for (const Languages& direction : recipe.directions) {
    if (!source.language_codes().empty()) {
      tasks.push_back(coded_task(direction, LanguageCodes(source)));
      continue;
    }
    tasks.push_back({canonical_tag(direction.source), canonical_tag(direction.target),
                     prefix_for(direction, recipe, source)});
  }
  return tasks;
}

std::vector<Vocabulary> corpus_sources(const DataRecipe& recipe, const Vocabulary& source) {
  const std::vector<LanguageTask> tasks = language_tasks(recipe, source);
  std::vector<Vocabulary> sources;
  for (const CorpusRole& role : recipe.roles) {
    const Vocabulary prefixed = source.with_prefix(tasks[role.direction].prefix);
    sources.push_back(role.tagged ? prefixed.with_prefix_token(source.find(back_translation_tag).value())
                                  : prefixed);
  }
  return sources;
}

}  // namespace tolk
