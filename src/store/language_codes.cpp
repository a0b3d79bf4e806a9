#include "store/language_codes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "text/language_tags.h"
#include "text/unicode.h"

namespace tolk {
namespace {

std::string tag_of_code(std::string_view code) {
  if (code.starts_with("__") && code.size() > 4) code = code.substr(2, code.size() - 4);
  return canonical_tag(code);
}

}  // namespace

LanguageCodes::LanguageCodes(const Vocabulary& vocabulary) {
  for (const int id : vocabulary.language_codes())
    entries_.push_back({vocabulary.piece(id), normal_tag(tag_of_code(vocabulary.piece(id)))});
}

std::optional<std::string> LanguageCodes::find(std::string_view language) const {
  if (std::ranges::count(entries_, language, &Entry::code) > 0) return std::string(language);
  const std::string wanted = normal_tag(canonical_tag(language));
  std::optional<std::string> best;
  int best_fit = 0;
  for (const auto& [code, tag] : entries_) {
    if (tag_language(tag) != tag_language(wanted) || !tags_agree(tag, wanted)) continue;
    const int fit = tag == wanted ? 3 : likely_script(tag) == likely_script(wanted) ? 2 : 1;
    if (fit > best_fit) best = code;
    best_fit = std::max(best_fit, fit);
  }
  return best;
}

std::string LanguageCodes::require(std::string_view language, std::string_view name) const {
  if (const std::optional<std::string> code = find(language)) return *code;
  std::set<std::string> offered;
  for (const Entry& entry : entries_) offered.insert(language_of(entry.code));
  throw Error("{} names '{}', for which the model has no language code. Choose one of: {}", name,
              excerpt(language), fmt::join(offered, " "));
}

std::string LanguageCodes::language_of(std::string_view code) const {
  const std::string tag = tag_of_code(code);
  for (const std::string& name : {std::string(tag_language(tag)), tag}) {
    if (find(name) == code) return name;
  }
  return std::string(code);
}

LanguageTask LanguageCodes::task(const std::string& source_code, const std::string& target_code) const {
  return {language_of(source_code), language_of(target_code), source_code, target_code};
}

std::vector<std::string> LanguageCodes::codes() const {
  std::vector<std::string> all;
  for (const Entry& entry : entries_) all.push_back(entry.code);
  return all;
}

Vocabularies in_direction(const Vocabularies& vocabularies, const LanguageTask& task) {
  Vocabularies directed = {vocabularies.source.with_prefix(task.prefix), vocabularies.target};
  if (task.target_prefix.empty()) return directed;
  const std::optional<int> id = directed.target.find(task.target_prefix);
  if (!id) {
    throw Error("the model's target_prefix is '{}', which its vocabulary lacks. Import the model again",
                excerpt(task.target_prefix));
  }
  directed.target = directed.target.with_bos(*id);
  return directed;
}

void check_languages_chosen(const Vocabularies& vocabularies) {
  const std::span<const int> codes = vocabularies.target.language_codes();
  if (codes.empty()) return;
  const bool lacks_source = vocabularies.source.prefix_ids().empty();
  const bool lacks_target = std::ranges::count(codes, vocabularies.target.bos_id()) == 0;
  if (!lacks_source && !lacks_target) return;
  throw Error(
      "the model translates between {} languages, and must be told which. Give {}, or import it with "
      "--languages SOURCE,TARGET",
      codes.size(),
      !lacks_source   ? "--to"
      : !lacks_target ? "--from"
                      : "--from and --to");
}

}  // namespace tolk
