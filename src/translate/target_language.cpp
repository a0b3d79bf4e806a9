#include "translate/target_language.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "text/language_tags.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// 0 if the two disagree. An exact tag is best, and then the most specific one: zh-Hans before zh, for zh-CN.
std::size_t language_fit(const std::string& offered, const std::string& wanted) {
  if (!tags_agree(normal_tag(offered), normal_tag(wanted))) return 0;
  if (wanted.empty() || offered.empty()) return 1;
  return offered == wanted ? 1000 : wanted == tag_language(wanted) ? 1 : offered.size();
}

// Marian's source may be a group of languages, such as "roa" or "fr+es", which rules out none.
std::size_t source_fit(const std::string& offered, const std::string& wanted) {
  const bool is_one_language = tag_language(normal_tag(offered)).size() == 2;
  return std::max<std::size_t>(language_fit(canonical_tag(offered), wanted), is_one_language ? 0 : 1);
}

}  // namespace

std::vector<LanguageTask> tasks_of(const StoredModel& model) {
  const ModelConfig& config = model.config;
  std::vector<LanguageTask> tasks;
  const std::vector<std::string> tags = model.vocabularies.source.language_tags();
  // A multilingual model names a group of languages as its target, until a tag is chosen.
  if (!config.target_language.empty() && (tags.empty() || !config.prefix.empty()))
    tasks.push_back({config.source_language, canonical_tag(config.target_language), config.prefix});
  tasks.insert(tasks.end(), config.tasks.begin(), config.tasks.end());
  for (const std::string& tag : tags) {
    if (std::ranges::count(config.tasks, tag, &LanguageTask::prefix) == 0)
      tasks.push_back({config.source_language, language_of_target_token(tag), tag});
  }
  return tasks;
}

std::optional<LanguageTask> find_task(const StoredModel& model, const Languages& wanted) {
  const Languages codes = {canonical_tag(wanted.source), canonical_tag(wanted.target)};
  std::optional<LanguageTask> best;
  std::pair<std::size_t, std::size_t> best_fit;
  for (const LanguageTask& task : tasks_of(model)) {
    const std::pair fit(language_fit(task.target_language, codes.target),
                        source_fit(task.source_language, codes.source));
    if (fit.first == 0 || fit.second == 0 || fit <= best_fit) continue;
    best = task;
    best_fit = fit;
  }
  return best;
}

void set_task(StoredModel& model, const LanguageTask& task) {
  model.vocabularies.source = model.vocabularies.source.with_prefix(task.prefix);
  model.config.prefix = task.prefix;
  model.config.source_language = task.source_language;
  model.config.target_language = task.target_language;
}

void set_target_language(StoredModel& model, std::string_view language) {
  const std::string wanted = canonical_tag(language);
  if (wanted.empty() || language_name(wanted) == tag_language(wanted)) {
    const std::string named = language_named(language);
    throw UsageError("--to takes a language's code, such as {}, and '{}' is none.",
                     named.empty() ? "de or pt-BR" : named, excerpt(language));
  }
  const std::vector<LanguageTask> tasks = tasks_of(model);
  if (tasks.empty()) {
    log::warn("the model does not record its target language, so --to {} cannot be checked.", wanted);
    model.config.target_language = wanted;
    return;
  }
  std::optional<LanguageTask> task = find_task(model, {.target = wanted});
  if (!task) {
    std::set<std::string> offered;
    for (const LanguageTask& other : tasks) offered.insert(other.target_language);
    throw Error("{} does not translate into {}. Give --to one of these, or use another model: {}",
                model.folder.string(), wanted, fmt::join(offered, " "));
  }
  // The document gets the user's own region or script.
  if (wanted != tag_language(wanted)) task->target_language = wanted;
  set_task(model, *task);
}

void set_prefix(StoredModel& model, std::string_view prefix) {
  const std::vector<LanguageTask> tasks = tasks_of(model);
  const std::string_view tag = model.vocabularies.source.language_tag(trim(prefix));
  const auto known = std::ranges::find_if(tasks, [&](const LanguageTask& task) {
    return trim(task.prefix) == (tag.empty() ? trim(prefix) : tag);
  });
  std::optional<LanguageTask> task = known != tasks.end() ? std::optional(*known) : task_of_t5_prefix(prefix);
  model.knows_target_language =
      !task || tasks.empty() || std::ranges::any_of(tasks, [&](const LanguageTask& other) {
        return other.target_language == task->target_language;
      });
  // Without a tag, a multilingual model's language is each line's own.
  if (!task)
    task = {model.config.source_language, model.vocabularies.source.language_tags().empty()
                                              ? canonical_tag(model.config.target_language)
                                              : ""};
  task->prefix = prefix;
  set_task(model, *task);
}

}  // namespace tolk
