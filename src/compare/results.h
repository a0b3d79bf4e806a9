#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compare/protocol/lengths.h"
#include "compare/protocol/tuning.h"
#include "metrics/significance.h"
#include "render/document.h"
#include "store/model_config.h"
#include "train/run/run_log.h"

// All that a comparison found, as plain values. A system's figures are means over its seeds, unless a
// comment says otherwise.
namespace tolk {

struct ModelFacts {
  std::string architecture;  // such as "lstm + attention" or "transformer to gru"
  std::int64_t parameters = 0;
  int source_vocabulary = 0;
  int target_vocabulary = 0;
  std::string source_language;
  std::string target_language;
  Decoding decoding;
  bool protect = false;
};

struct DataFacts {
  std::string hash;  // of the training pairs
  std::int64_t pairs = 0;
};

// Accuracy on a contrastive set: how often the right translation scored higher, in percent.
struct ContrastiveScores {
  double pairs = 0;      // than one wrong variant
  double sentences = 0;  // than all of its wrong variants
  std::vector<double> by_category;
};

struct TrainingSpeed {
  double tokens_per_second = 0;
  double waiting = 0;  // the share of the time spent waiting for a core that other programs held
};

struct SystemFacts {
  std::string name;
  std::string origin;               // the recipe, folder or file, as it was typed
  std::vector<std::string> models;  // a folder for each seed; none for another tool's output
  std::optional<ModelFacts> model;
  std::optional<RunLog> log;  // with the first seed's curves
  std::vector<RunLog> seed_logs;
  std::optional<bool> converged;     // unknown without a log
  std::string training_settings;     // in words; empty without a recipe
  std::string optimizer;             // likewise
  std::string rate_and_dropout;      // likewise
  std::string seeds_differ_in;       // a key on which the recipes of grouped runs disagree
  std::vector<std::string> matched;  // the assignments that --match made
  std::optional<TuningOutcome> tuning;
  std::optional<DataFacts> data;
  std::optional<TrainingSpeed> training_speed;  // measured during the comparison
  std::optional<ContrastiveScores> contrastive;
};

// The metrics of --scores follow these three.
enum MetricIndex { bleu_index, chrf_index, ter_index, first_outside_index };
template <class Value>
using ForEachMetric = std::vector<Value>;

// A score with its 95% confidence interval, which covers sentences and seeds.
struct ScoreEstimate {
  double score = 0;
  Interval interval;
  std::vector<double> by_seed;
};

struct TranslationCost {
  double sentences_per_second = 0;
  double words_per_second = 0;  // of the source
  double latency_ms = 0;
  double peak_memory_mb = 0;
  double waiting = 0;  // as in TrainingSpeed
  std::vector<double> words_per_second_by_length;
};

// How the output departs from the reference. The numbers are percentages, except for the ratio.
struct ErrorProfile {
  double length_ratio = 0;
  double repeated_words = 0;
  double dropped_words = 0;
  double short_sentences = 0;
  double exact_sentences = 0;
  std::vector<double> f1_by_frequency;
  std::vector<std::string> most_repeated;
  std::vector<std::string> most_dropped;
};

// How many test sentences have a source that also occurs in a system's training or validation data.
struct Overlap {
  int in_training = 0;
  int with_reference = 0;  // those of them that had the reference as their target
  int in_validation = 0;
};

// One system on one test set.
struct SystemResults {
  std::vector<std::string> files;  // the translation of each seed, within the comparison's folder
  ForEachMetric<ScoreEstimate> scores;
  std::vector<ScoreEstimate> bleu_by_length;
  // BLEU on the longest sentences, in percent of that on the shortest. None if that is too low to divide by.
  std::optional<ScoreEstimate> bleu_kept;
  ErrorProfile errors;
  std::optional<TranslationCost> cost;
  std::optional<double> stopped_sentences;  // the percentage that a length limit ended
  std::optional<Overlap> overlap;
};

// The significance test of two systems in one metric.
struct Difference {
  double gap = 0;                       // the first system's score minus the second's
  Interval interval;                    // over sentences and seeds
  double p_value = 1;                   // by paired bootstrap over the test sentences
  std::optional<double> seed_p_value;   // by Welch's t-test over the seeds
  std::optional<double> joint_p_value;  // over both
  double adjusted_p_value = 1;          // the larger of the first and the last, after Holm's correction
  bool significant = false;
};

struct PairResults {
  int first = 0;  // the system with the higher BLEU
  int second = 0;
  bool identical = false;  // whether all their translations are the same
  ForEachMetric<Difference> differences;
  std::optional<Difference> bleu_kept;
};

struct ExampleOutput {
  std::vector<HighlightedSpan> spans;  // of the first seed, highlighted where it departs from the reference
  double chrf = 0;
};

struct ExampleSentence {
  int line = 0;  // from 1
  std::string source;
  std::string reference;
  std::vector<ExampleOutput> outputs;  // for each system
};

struct NamedCount {
  std::string name;
  int count = 0;
};

struct TestResults {
  std::string name;
  int sentences = 0;
  bool unspaced = false;  // whether the target language is written without spaces
  int resamples = 0;
  ForEachMetric<std::string> signatures;
  std::vector<LengthBucket> lengths;
  std::vector<NamedCount> frequencies;  // the bands of word frequency, with their reference words
  std::vector<SystemResults> systems;
  std::vector<PairResults> pairs;  // ordered by the BLEU rank of `first`, then of `second`
  std::vector<ExampleSentence> examples;
};

struct ContrastiveFacts {
  std::string file;
  int pairs = 0;
  int sentences = 0;
  double sentence_chance = 0;  // the percentage of sentences that guessing would get right
  std::vector<NamedCount> categories;
};

// How the comparison was asked to be made.
struct Protocol {
  bool on_valid = false;
  bool match_parameters = false;
  bool match_seconds = false;
  std::vector<std::string> tuned;   // each KEY=A,B,C
  std::vector<std::string> varied;  // likewise
};

struct Results {
  Protocol protocol;
  ForEachMetric<std::string> metrics = {"BLEU", "chrF", "TER"};
  std::string processor;
  int threads = 1;
  std::optional<int> frequencies_from;  // the system in whose training data words were counted
  std::vector<SystemFacts> systems;
  std::vector<TestResults> tests;
  std::optional<ContrastiveFacts> contrastive;
  std::vector<std::string> files;  // the tables and charts, within the comparison's folder
};

}  // namespace tolk
