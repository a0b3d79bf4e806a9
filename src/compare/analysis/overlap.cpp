#include <map>
#include <set>

#include "base/log.h"
#include "compare/analysis/analysis.h"
#include "compare/protocol/words.h"
#include "train/data/dataset.h"

namespace tolk {
namespace {

// Case, spacing and punctuation do not make a sentence new.
std::string sentence_key(const std::string& text) {
  std::string key;
  for (const std::string& word : folded_words(text)) key += word + ' ';
  return key;
}

Overlap overlap_with(const Dataset& data, const TestSet& test) {
  std::unordered_multimap<std::string, int> lines;
  for (int line = 0; line < std::ssize(test.sources); ++line)
    lines.emplace(sentence_key(test.sources[line]), line);
  lines.erase("");
  // Counts the test sentences whose source occurs in `pairs`, and those of them whose reference does too.
  const auto count_matches = [&](const PairSpool& pairs) {
    std::set<int> same_source;
    std::set<int> same_pair;
    pairs.for_each([&](const TextPair& pair) {
      for (auto [match, end] = lines.equal_range(sentence_key(pair.source)); match != end; ++match) {
        same_source.insert(match->second);
        if (sentence_key(pair.target) == sentence_key(test.references.front()[match->second]))
          same_pair.insert(match->second);
      }
    });
    return std::pair(static_cast<int>(same_source.size()), static_cast<int>(same_pair.size()));
  };
  const auto [in_training, with_reference] = count_matches(data.train);
  const int in_validation = count_matches(PairSpool(data.valid.front())).first;
  return {.in_training = in_training, .with_reference = with_reference, .in_validation = in_validation};
}

}  // namespace

WordCounts scan_training_data(std::span<const ComparedSystem> systems, std::span<const TestSet> tests,
                              Results& results) {
  WordCounts counts;
  std::map<std::string, std::vector<Overlap>> by_data_keys;  // so that shared data is read once
  for (int system = 0; system < std::ssize(systems); ++system) {
    if (!results.systems[system].data) continue;
    const Recipe& recipe = *systems[system].recipe();
    std::vector<Overlap>& overlaps = by_data_keys[data_keys_of(recipe)];
    if (overlaps.empty()) {
      const log::Muted notices_of_the_data;
      const Dataset data = read_dataset(recipe.data, false);
      for (const TestSet& test : tests) overlaps.push_back(overlap_with(data, test));
      if (!results.frequencies_from) {
        results.frequencies_from = system;
        data.train.for_each([&](const TextPair& pair) { count_words(pair.target, counts); });
      }
    }
    for (std::size_t test = 0; test < tests.size(); ++test)
      results.tests[test].systems[system].overlap = overlaps[test];
  }
  return counts;
}

}  // namespace tolk
