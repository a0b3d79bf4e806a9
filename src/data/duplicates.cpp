#include "data/duplicates.h"

#include <string>
#include <unordered_set>

#include "base/counted.h"
#include "base/error.h"
#include "base/log.h"
#include "base/random.h"
#include "text/unicode.h"

namespace tolk {
namespace {

std::unordered_set<std::string> source_forms(const TextPairs& pairs) {
  std::unordered_set<std::string> forms;
  for (const TextPair& pair : pairs) forms.insert(normalised_sentence(pair.source));
  return forms;
}

// A 64-bit hash saves holding the text. With five million pairs, a collision has a chance of 1e-6.
std::uint64_t pair_fingerprint(const std::string& source, const std::string& target) {
  const std::hash<std::string> hash;
  return Random(hash(source)).bits(hash(target));
}

std::string overlap_in_words(const DuplicateCounts& counts) {
  return fmt::format("{} whose source is in a held set ({} in data.valid and {} in data.test)",
                     counted(counts.in_valid + counts.in_test, "pair"), counts.in_valid, counts.in_test);
}

}  // namespace

DuplicateCounts deduplicate(PairSpool& corpora, const TextPairs& valid, const TextPairs& test,
                            const DeduplicationRules& rules, const std::vector<CorpusChoice>& directions) {
  const std::unordered_set<std::string> valid_sources = source_forms(valid);
  const std::unordered_set<std::string> test_sources = source_forms(test);
  std::unordered_set<std::uint64_t> seen;
  DuplicateCounts counts;
  const auto is_dropped = [&](const TextPair& pair) {
    const std::string source = normalised_sentence(pair.source);
    const std::string target = normalised_sentence(pair.target);
    if (source.empty() || target.empty()) return false;
    if (test_sources.contains(source) || valid_sources.contains(source)) {
      ++(test_sources.contains(source) ? counts.in_test : counts.in_valid);
      if (rules.drop_overlap) return true;
    }
    if (seen.insert(pair_fingerprint(source, target)).second) return false;
    ++counts.duplicates;
    return rules.drop_duplicates;
  };
  for (const CorpusChoice& direction : directions) {
    seen.clear();
    corpora.erase_if(is_dropped, direction);
  }
  if (corpora.size() == 0) {
    throw Error(
        "data.train: nothing is left after dropping {}. Name other held sets, or set data.overlap to keep",
        overlap_in_words(counts));
  }
  return counts;
}

void log_duplicates(const DuplicateCounts& counts, const DeduplicationRules& rules) {
  if (counts.in_valid + counts.in_test > 0) {
    if (rules.drop_overlap) {
      log::info("data.train: dropped {} (data.overlap)", overlap_in_words(counts));
    } else {
      log::warn("data.train: kept {}, which flatters the scores. Set data.overlap to drop to leave them out",
                overlap_in_words(counts));
    }
  }
  if (counts.duplicates == 0) return;
  if (rules.drop_duplicates) {
    log::info("data.train: dropped {} of earlier pairs (data.duplicates)",
              counted(counts.duplicates, "duplicate"));
  } else {
    log::info("data.train: kept {} of earlier pairs. Set data.duplicates to drop to leave them out",
              counted(counts.duplicates, "duplicate"));
  }
}

}  // namespace tolk
