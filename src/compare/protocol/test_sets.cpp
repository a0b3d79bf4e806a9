#include "compare/protocol/test_sets.h"

#include <algorithm>

#include "base/error.h"
#include "compare/protocol/names.h"
#include "compare/protocol/words.h"
#include "formats/tables/scored_file.h"

namespace tolk {
namespace {

void count_source_words(TestSet& test) {
  for (const std::string& source : test.sources) test.words.push_back(folded_words(source).size());
  test.lengths = length_buckets(test.words);
}

std::vector<std::string> translations_for(const TestSet& test, ScoredFile file) {
  file.match_sources(test.sources);
  if (file.texts.size() != test.sources.size()) {
    throw Error(
        "the line counts differ: {} has {} and the test set '{}' has {}; every file needs one line for each "
        "sentence, even an empty one",
        file.name, file.described_count(), test.name, test.sources.size());
  }
  return std::move(file.texts);
}

TestSet read_test_set(const std::string& name, const std::string& source,
                      const std::vector<std::string>& references, const ReadOptions& options) {
  const ScoredFile file = read_scored_file(source, options);
  if (file.texts.empty()) throw Error("{} is empty, so there is nothing to translate", file.name);
  if (file.sources.empty() && is_pair_file(source, options.format) && references == std::vector{source})
    throw Error("{} has only one column. Give both --source and --reference", file.name);
  TestSet test{.name = name, .sources = file.sources.empty() ? file.texts : file.sources};
  for (const std::string& path : references)
    test.references.push_back(
        translations_for(test, path == source ? file : read_scored_file(path, options)));
  count_source_words(test);
  return test;
}

// Files of pairs that are given under only one of --source and --reference serve as the other too.
const std::vector<std::string>& files_or_other_side(const std::vector<std::string>& given,
                                                    const std::vector<std::string>& other,
                                                    const ReadOptions& options) {
  const auto has_pairs = [&](const std::string& path) { return is_pair_file(path, options.format); };
  return given.empty() && std::ranges::all_of(other, has_pairs) ? other : given;
}

std::vector<std::string> names_of_files(const std::vector<std::string>& files) {
  std::vector<std::filesystem::path> paths;
  for (const std::string& file : files)
    paths.push_back(file == "-" ? "standard input" : std::filesystem::absolute(file).lexically_normal());
  return short_names(paths);
}

struct SystemFiles {
  std::string name;
  std::vector<std::string> files;
};

// NAME=FILE names a system. With several test sets, the files of one name belong together, and so do those
// without a name.
std::vector<SystemFiles> group_system_files(const std::vector<std::string>& arguments, bool several_tests) {
  const std::vector<std::string> file_names = names_of_files(arguments);
  std::vector<SystemFiles> systems;
  std::vector<std::string> given_names;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::size_t sign = arguments[i].find('=');
    const bool named = sign != std::string::npos && sign > 0 && !std::filesystem::exists(arguments[i]);
    const std::string name = named ? arguments[i].substr(0, sign) : "";
    const std::size_t place =
        several_tests ? std::ranges::find(given_names, name) - given_names.begin() : systems.size();
    if (place == systems.size()) {
      systems.push_back({.name = named ? name : file_names[i]});
      given_names.push_back(name);
    }
    systems[place].files.push_back(named ? arguments[i].substr(sign + 1) : arguments[i]);
  }
  return systems;
}

}  // namespace

std::vector<TestSet> read_test_sets(const CompareRequest& request, const ReadOptions& options) {
  const std::vector<std::string>& sources = files_or_other_side(request.sources, request.references, options);
  const std::vector<std::string>& references =
      files_or_other_side(request.references, request.sources, options);
  const bool one_source = sources.size() == 1;
  if (one_source ? references.empty() : sources.size() != references.size()) {
    throw UsageError("each --source needs its --reference, but there are {} and {}", sources.size(),
                     references.size());
  }
  // A test set has its source's name, unless another has the same source.
  std::vector<std::string> files = sources;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (std::ranges::count(sources, files[i]) > 1) files[i] = references[i];
  }
  const std::vector<std::string> names = unique_names(names_of_files(files));

  std::vector<TestSet> tests;
  for (std::size_t i = 0; i < files.size(); ++i) {
    tests.push_back(
        read_test_set(names[i], sources[i], one_source ? references : std::vector{references[i]}, options));
  }
  return tests;
}

TestSet common_test_set(std::span<const RecipeTestSet> sets, bool on_valid) {
  const char* kind = on_valid ? "validation" : "test";
  const char* key = on_valid ? "valid" : "test";
  const auto first = std::ranges::find_if(sets, [](const RecipeTestSet& set) { return !set.pairs.empty(); });
  if (first == sets.end()) {
    throw Error(
        "there is no {} set. Name one with --source FILE --reference FILE, or as data.{} in a recipe.", kind,
        key);
  }
  for (const RecipeTestSet& other : sets) {
    if (other.pairs.empty() || other.pairs == first->pairs) continue;
    throw Error(
        "{} and {} have different {} sets ({} and {} sentences), whose scores cannot be compared. Name one "
        "for all with --source FILE --reference FILE.",
        first->system, other.system, kind, first->pairs.size(), other.pairs.size());
  }
  TestSet test{.name = key, .references = std::vector<std::vector<std::string>>(1)};
  for (const TextPair& pair : first->pairs) {
    test.sources.push_back(pair.source);
    test.references.front().push_back(pair.target);
  }
  count_source_words(test);
  return test;
}

std::vector<OutsideSystem> read_outside_systems(const CompareRequest& request, ReadOptions options,
                                                std::span<const TestSet> tests) {
  options.drafts = true;
  std::vector<OutsideSystem> systems;
  for (const auto& [name, files] : group_system_files(request.outside_systems, tests.size() > 1)) {
    if (files.size() != tests.size()) {
      throw UsageError(
          "there are {} test sets, so the system '{}' needs {} files, not {}. Give --system NAME=FILE for "
          "each, in the order of the test sets.",
          tests.size(), name, tests.size(), files.size());
    }
    OutsideSystem system{.name = name};
    for (std::size_t test = 0; test < tests.size(); ++test) {
      system.origin += (test == 0 ? "" : ", ") + files[test];
      const ScoredFile file = read_scored_file(files[test], options);
      file.warn_of_unusual_text(ScoredFile{.texts = tests[test].references.front()}.looks_tokenised());
      system.translations.push_back(translations_for(tests[test], file));
    }
    systems.push_back(std::move(system));
  }
  return systems;
}

}  // namespace tolk
