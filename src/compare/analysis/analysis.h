#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "compare/protocol/outside_scores.h"
#include "compare/protocol/systems.h"
#include "compare/protocol/test_sets.h"
#include "compare/results.h"

// analysis/ works out what the systems' translations show. Start with quality.cpp, which has the scores and
// their significance. Below, `outputs` and `results.systems` have an entry for each system.
namespace tolk {

// With fewer sentences nothing is called significant: resampling a handful finds gaps where there are none.
inline constexpr int fewest_sentences_to_test = 10;

// The number of pairs among five systems. With more, p-values use PValueTail::normal.
inline constexpr std::size_t most_pairs_with_empirical_p = 10;

// Fills in each system's scores and BLEU by length, and tests each pair of systems over sentences and seeds,
// with Holm's correction. `outside` has the scores of each further metric, for each system.
void score_and_test_significance(const TestSet& test, std::span<const SeedOutputs> outputs,
                                 BleuTokenizer tokenizer, int threads, TestResults& results,
                                 std::span<const std::vector<SeedScores>> outside = {});

// Under this BLEU, a model has learned next to nothing.
inline constexpr double near_zero_bleu = 2;

// The indices of the systems, best first in `metric`.
std::vector<int> ranking(const TestResults& results, int metric);

using WordCounts = std::unordered_map<std::string, std::int64_t>;

// Adds the folded_words() of `text` to `counts`.
void count_words(const std::string& text, WordCounts& counts);

// Fills in each system's ErrorProfile, against the first reference, and the bands of word frequency.
// `frequencies` decides which band a word falls in.
void analyse_errors(const TestSet& test, std::span<const SeedOutputs> outputs, const WordCounts& frequencies,
                    TestResults& results);

// Reads the training data of each system that has SystemFacts::data, and fills in its Overlap with each test
// set. Counts the target words of the first such system, and notes that system in Results::frequencies_from.
WordCounts scan_training_data(std::span<const ComparedSystem> systems, std::span<const TestSet> tests,
                              Results& results);

// The sentences with the widest gap in chrF between the best system and the worst. The systems take turns
// at being the best, so that the strongest does not supply every example.
std::vector<ExampleSentence> most_divergent_examples(const TestSet& test,
                                                     std::span<const SeedOutputs> outputs);

// The whole of `output`, with highlights on the words and punctuation that must change to give `reference`.
std::vector<HighlightedSpan> highlight_differences(std::string_view output, std::string_view reference);

}  // namespace tolk
