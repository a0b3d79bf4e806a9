#include "serve/catalogue.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/log.h"
#include "serve/http/message.h"
#include "text/language_tags.h"
#include "text/unicode.h"
#include "translate/alignment/forced.h"
#include "translate/target_language.h"

namespace tolk {
namespace {

// "mine" for runs/mine and for runs/mine/model.
std::string folder_name(const std::filesystem::path& path) {
  std::filesystem::path folder = (std::filesystem::absolute(path) / "").lexically_normal().parent_path();
  if (folder.filename() == "model") folder = folder.parent_path();
  return folder.filename().string();
}

// Models whose folders have one name go by their paths.
std::string served_name(const std::filesystem::path& path, std::span<const std::filesystem::path> all) {
  if (std::ranges::count(all, path) > 1) throw UsageError("{} is named twice.", path.string());
  const std::string name = folder_name(path);
  return drop_invalid_utf8(std::ranges::count(all, name, folder_name) > 1 ? path.string() : name);
}

bool same_pair(const Languages& one, const Languages& other) {
  return normal_tag(one.source) == normal_tag(other.source) &&
         normal_tag(one.target) == normal_tag(other.target);
}

std::string pair_in_words(const Languages& pair) { return pair.source + " to " + pair.target; }

}  // namespace

Catalogue::Catalogue(std::span<const std::filesystem::path> paths, const Architectures& architectures,
                     const InferenceOptions& inference, const TranslationSettings& settings,
                     std::span<const Languages> pairs) {
  for (const std::filesystem::path& path : paths) {
    ServedModel& model =
        models_.emplace_back(served_name(path, paths), LoadedModel({&path, 1}, architectures, inference));
    const StoredModel& stored = model.translators.model().front();
    model.aligns = attends_to_source(*stored.model, stored.vocabularies);
    add_directions(model, settings, pairs);
  }
  check_directions(settings, pairs);
}

void Catalogue::add_directions(const ServedModel& model, const TranslationSettings& settings,
                               std::span<const Languages> pairs) {
  const StoredModel& stored = model.translators.model().front();
  const std::vector<LanguageTask> tasks = tasks_of(stored);
  const std::size_t first = directions_.size();
  const auto add = [&](const std::string& source, const std::string& target) {
    Direction direction = {&model, {canonical_tag(source), canonical_tag(target)}, settings};
    if (!tasks.empty()) direction.settings.to = direction.languages.target;
    if (!stored.vocabularies.source.language_codes().empty()) {
      if (source.empty())
        throw Error("{} must be told its source language. Name each pair with --languages", model.name);
      direction.settings.from = direction.languages.source;
    }
    const auto is_same = [&](const Direction& other) {
      return same_pair(other.languages, direction.languages);
    };
    if (std::ranges::none_of(std::span(directions_).subspan(first), is_same))
      directions_.push_back(std::move(direction));
  };
  for (const Languages& pair : pairs) {
    if (tasks.empty() || find_task(stored, pair)) add(pair.source, pair.target);
  }
  if (pairs.empty()) {
    for (const LanguageTask& task : tasks) add(task.source_language, task.target_language);
    if (tasks.empty()) add("", "");
  }
  if (directions_.size() == first)
    throw Error("{} has none of the pairs of --languages. Leave it out, or add its pair", model.name);
  if (tasks.empty() && pairs.size() > 1) {
    throw Error(
        "{} does not record its languages, so it is not known which of the pairs of --languages it has. "
        "Give them as languages.source and languages.target in {}",
        model.name, (stored.folder / "config.yaml").string());
  }
  if (!directions_[first].has_languages()) {
    log::warn(
        "{} does not record its languages, so a request must name it as `model`. --languages "
        "SOURCE,TARGET offers it for a pair.",
        model.name);
  }
  // This finds faults in the settings and their files now, and not at the first request.
  model.translators.use(directions_[first].settings, InputKind::lines, [](Translator&, const Memory&) {});
}

void Catalogue::check_directions(const TranslationSettings& settings,
                                 std::span<const Languages> pairs) const {
  for (const Languages& pair : pairs) {
    if (std::ranges::none_of(directions_,
                             [&](const Direction& one) { return same_pair(one.languages, pair); }))
      throw Error("no model translates {}, which --languages names", pair_in_words(pair));
  }
  const auto is_other = [&](const Direction& one) {
    return !same_pair(one.languages, directions_[0].languages);
  };
  for (const std::filesystem::path& file : files_of(settings)) {
    if (std::ranges::any_of(directions_, is_other)) {
      throw UsageError(
          "{} is for one language pair, but the models have several: {}. Choose one with "
          "--languages SOURCE,TARGET.",
          file.string(), offered());
    }
    if (!std::filesystem::is_regular_file(file))
      throw UsageError("{} must be a file and no pipe, since the server reads it more than once.",
                       file.string());
  }
}

std::string Catalogue::offered() const {
  std::set<std::string> pairs;
  for (const Direction& direction : directions_) {
    pairs.insert(direction.has_languages()
                     ? pair_in_words(direction.languages)
                     : fmt::format("the model '{}' by its name", direction.model->name));
  }
  return fmt::format("{}", fmt::join(pairs, ", "));
}

const Direction& Catalogue::choose(const Languages& wanted, const std::optional<std::string>& model) const {
  if (model && std::ranges::count(models_, *model, &ServedModel::name) == 0)
    throw HttpError(400, "there is no model '{}'. GET /models lists those that are loaded", excerpt(*model));
  if (!model && wanted.target.empty())
    throw HttpError(400, "target is missing. This server has {}", offered());
  const std::string source = normal_tag(wanted.source);
  const std::string target = normal_tag(wanted.target);
  const Direction* best = nullptr;
  int best_exact = -1;
  std::set<std::string> sources;
  for (const Direction& direction : directions_) {
    if (model ? direction.model->name != *model : !direction.has_languages()) continue;
    const std::string own_source = normal_tag(direction.languages.source);
    const std::string own_target = normal_tag(direction.languages.target);
    if (!tags_agree(own_source, source) || !tags_agree(own_target, target)) continue;
    sources.emplace(tag_language(own_source));
    const int exact = 2 * static_cast<int>(own_target == target) + static_cast<int>(own_source == source);
    if (exact <= best_exact) continue;
    best = &direction;
    best_exact = exact;
  }
  if (best == nullptr) {
    throw HttpError(400, "{} {} to {}. This server has {}",
                    model ? *model + " does not translate" : "no model translates",
                    source.empty() ? "any language" : excerpt(wanted.source),
                    target.empty() ? "any language" : excerpt(wanted.target), offered());
  }
  if (source.empty() && sources.size() > 1) {
    throw HttpError(400, "tolk does not detect languages, and several fit. Give source as one of these: {}",
                    fmt::join(sources, ", "));
  }
  return *best;
}

std::string Catalogue::only_source() const {
  std::set<std::string> sources;
  for (const Direction& direction : directions_) {
    if (direction.has_languages()) sources.insert(direction.languages.source);
  }
  if (sources.size() == 1) return *sources.begin();
  throw HttpError(400, "tolk does not detect languages. Name the source yourself. This server has {}",
                  offered());
}

}  // namespace tolk
