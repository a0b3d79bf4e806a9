#include "translate/target_language.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "store/language_codes.h"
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

// Marian's source may be a group of languages, which rules out none.
std::size_t source_fit(const std::string& offered, const std::string& wanted) {
  return std::max<std::size_t>(language_fit(canonical_tag(offered), wanted),
                               is_one_language(offered) ? 0 : 1);
}

bool has_language_codes(const StoredModel& model) {
  return !model.vocabularies.target.language_codes().empty();
}

std::vector<LanguageTask> coded_tasks(const StoredModel& model) {
  const ModelConfig& config = model.config;
  const LanguageCodes codes(model.vocabularies.target);
  std::vector<LanguageTask> tasks;
  if (!config.target_prefix.empty()) tasks.push_back(config.task());
  tasks.insert(tasks.end(), config.tasks.begin(), config.tasks.end());
  for (const std::string& code : codes.codes()) {
    if (code != config.prefix) tasks.push_back(codes.task(config.prefix, code));
  }
  return tasks;
}

std::optional<LanguageTask> find_coded_task(const StoredModel& model, const Languages& wanted) {
  const LanguageCodes codes(model.vocabularies.target);
  const auto source = wanted.source.empty() ? std::optional(model.config.prefix) : codes.find(wanted.source);
  const auto target =
      wanted.target.empty() ? std::optional(model.config.target_prefix) : codes.find(wanted.target);
  return source && target ? std::optional(codes.task(*source, *target)) : std::nullopt;
}

// The canonical form of a flag's value. A code that the model has is right, whether or not ICU knows it.
std::string checked_language(const StoredModel& model, const std::string& language, std::string_view flag) {
  if (language.empty()) return "";
  std::string tag = canonical_tag(language);
  const bool is_models = std::ranges::count(model.config.tasks, tag, &LanguageTask::source_language) > 0 ||
                         std::ranges::count(model.config.tasks, tag, &LanguageTask::target_language) > 0 ||
                         canonical_tag(model.config.source_language) == tag ||
                         canonical_tag(model.config.target_language) == tag;
  if (!tag.empty() && (is_models || language_name(tag) != tag_language(tag))) return tag;
  const std::string named = language_named(language);
  throw UsageError("{} takes a language's code, such as {}, and '{}' is none.", flag,
                   named.empty() ? "de or pt-BR" : named, excerpt(language));
}

[[noreturn]] void refuse_direction(const StoredModel& model, const Languages& wanted) {
  std::set<std::string> offered;
  if (wanted.source.empty()) {
    for (const LanguageTask& task : tasks_of(model)) offered.insert(task.target_language);
    throw Error("{} does not translate into {}. Give --to one of these, or use another model: {}",
                model.folder.string(), wanted.target, fmt::join(offered, " "));
  }
  for (const LanguageTask& task : tasks_of(model))
    offered.insert(fmt::format("{} to {}", task.source_language, task.target_language));
  throw Error(
      "{} does not translate from {}{}{}. Give --from and --to one of these, or use another model: {}",
      model.folder.string(), wanted.source, wanted.target.empty() ? "" : " into ", wanted.target,
      fmt::join(offered, ", "));
}

void set_coded_languages(StoredModel& model, const Languages& wanted) {
  const LanguageCodes codes(model.vocabularies.target);
  const ModelConfig& config = model.config;
  LanguageTask task =
      codes.task(wanted.source.empty() ? config.prefix : codes.require(wanted.source, "--from"),
                 wanted.target.empty() ? config.target_prefix : codes.require(wanted.target, "--to"));
  if (wanted.target.empty()) task.target_language = config.target_language;
  // The document gets the user's own region.
  if (wanted.target != task.target_prefix && wanted.target.find_first_of("-_") != std::string::npos)
    task.target_language = canonical_tag(wanted.target);
  set_task(model, task);
  check_languages_chosen(model.vocabularies);
}

}  // namespace

std::vector<LanguageTask> tasks_of(const StoredModel& model) {
  if (has_language_codes(model)) return coded_tasks(model);
  const ModelConfig& config = model.config;
  std::vector<LanguageTask> tasks;
  const std::vector<std::string> tags = model.vocabularies.source.language_tags();
  // A multilingual model names a group of languages as its target, until a tag is chosen.
  if (!config.target_language.empty() && (tags.empty() || !config.prefix.empty()))
    tasks.push_back({config.source_language, canonical_tag(config.target_language), config.prefix});
  for (LanguageTask task : config.tasks) {
    // A recipe may give a tag and no languages, which leaves those of the model that it starts from.
    const std::string_view tag = model.vocabularies.source.language_tag(task.prefix);
    if (!tag.empty() && !is_one_language(task.target_language))
      task.target_language = language_of_target_token(tag);
    if (!task.target_language.empty()) tasks.push_back(task);
  }
  // A vocabulary that came from another model has that one's tags too, so the recorded directions decide.
  if (!config.tasks.empty()) return tasks;
  for (const std::string& tag : tags)
    tasks.push_back({config.source_language, language_of_target_token(tag), tag});
  return tasks;
}

std::optional<LanguageTask> find_task(const StoredModel& model, const Languages& wanted) {
  if (has_language_codes(model)) return find_coded_task(model, wanted);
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
  model.vocabularies = in_direction(model.vocabularies, task);
  model.config.set_task(task);
}

void set_languages(StoredModel& model, const Languages& wanted) {
  if (has_language_codes(model)) return set_coded_languages(model, wanted);
  ModelConfig& config = model.config;
  const Languages tags = {checked_language(model, wanted.source, "--from"),
                          checked_language(model, wanted.target, "--to")};
  if (tasks_of(model).empty()) {
    if (!tags.target.empty()) {
      log::warn("the model does not record its target language, so --to {} cannot be checked.", tags.target);
      config.target_language = tags.target;
    }
    if (!tags.source.empty()) config.source_language = tags.source;
    return;
  }
  if (tags.target.empty() && config.prefix.empty() && !tasks_of(model).front().prefix.empty())
    throw UsageError("the model has several target languages, so give --to with --from.");
  std::optional<LanguageTask> task = find_task(model, tags);
  if (!task) refuse_direction(model, tags);
  // The document gets the user's own region or script.
  if (tags.target != tag_language(tags.target)) task->target_language = tags.target;
  if (!tags.source.empty()) task->source_language = tags.source;
  set_task(model, *task);
}

void set_prefix(StoredModel& model, std::string_view prefix) {
  if (has_language_codes(model)) {
    if (prefix != model.config.prefix) throw UsageError("this model takes --from and --to, and no --prefix.");
    return check_languages_chosen(model.vocabularies);
  }
  const std::vector<LanguageTask> tasks = tasks_of(model);
  const std::string_view tag = model.vocabularies.source.language_tag(trim(prefix));
  const auto known = std::ranges::find_if(tasks, [&](const LanguageTask& task) {
    return trim(task.prefix) == (tag.empty() ? trim(prefix) : tag);
  });
  std::optional<LanguageTask> task = known != tasks.end() ? std::optional(*known) : task_of_t5_prefix(prefix);
  if (!task && !tag.empty()) task = {model.config.source_language, language_of_target_token(tag)};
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
