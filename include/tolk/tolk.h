#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tolk/interrupt.h"
#include "tolk/settings.h"

// Translating, training, evaluating and importing from a program of one's own. All text is UTF-8. A failure
// is a std::exception whose what() names the cause and the remedy. docs/embedding.md has an example.
namespace tolk {

// Such as "0.1.0".
std::string_view version();

// Hands progress and warnings to `sink`, a line at a time, in place of standard error. It must not call
// tolk. An empty function restores standard error.
void set_log(std::function<void(std::string_view line)> sink);

struct LoadOptions {
  int threads = 0;    // for each call; 0 is all available cores
  bool int8 = false;  // quantises the weights, if they are not stored so
  // "fp32", "bf16" or "int8", in place of the field above. If empty, the weights stay as they are stored.
  std::string precision;
};

using TranslateOptions = TranslationSettings;

struct TranslatedLine {
  std::string text;
  double score = 0;      // the log-probability of its tokens and EOS, in nats
  bool complete = true;  // false if a length limit stopped it before EOS
};

// A reason to doubt a translation. docs/protection.md lists the names.
struct TranslationFlag {
  std::string name;  // such as "low_score"
  std::string message;
  std::size_t line = 0;  // in the call's lines or in the document, from 1
};

struct ScoredTranslation {
  std::string text;
  double score = 0;       // the log-probability of its tokens and EOS, in nats
  double rank_score = 0;  // the same with the length penalty
  double mean_score = 0;  // the log-probability per token of its least likely sentence
  bool complete = true;   // false if a length limit stopped it before EOS
  std::vector<TranslationFlag> flags;
};

// What `tolk translate --format jsonl` gives for a line.
struct DetailedTranslation {
  std::vector<ScoredTranslation> n_best;  // at least one, and the best first

  // Of the best, if the settings ask for `tokens`: its pieces and their probabilities.
  std::vector<std::pair<std::string, double>> tokens;
  // If they ask for `alignment`: its words, and for each the place of its source word and its own.
  std::vector<std::string> source_words;
  std::vector<std::string> target_words;
  std::vector<std::pair<int, int>> alignment;

  std::string memory;  // the file of settings.memory that it comes from; empty if the model made it
};

struct DocumentTranslation {
  std::string bytes;  // in the source's encoding
  std::vector<TranslationFlag> flags;
};

// How to read a document, and how to write it. These too are flags of `tolk translate`.
struct DocumentSettings {
  std::string input_format;          // such as "html", "markdown", "json", "po", "xliff" or "srt"
  std::string encoding;              // of the document; if empty, what it declares, or UTF-8
  std::vector<std::string> columns;  // of JSON Lines: the key to translate, and perhaps the one to fill
  bool redo = false;

  // These are for translate_file() alone.
  bool overwrite = false;
  std::filesystem::path review;
  std::vector<std::string> exclude;
};

// Copies share one set of weights, and any number of threads may use them at once.
class TranslationModel {
 public:
  // `path` is a model folder or a run.
  explicit TranslationModel(const std::filesystem::path& path, const LoadOptions& options = {});

  // Several models with the same vocabularies, which translate as one.
  static TranslationModel ensemble(const std::vector<std::filesystem::path>& paths,
                                   const LoadOptions& options);

  // The codes of each source and target language that the model records, with its default first.
  std::vector<std::pair<std::string, std::string>> language_pairs() const;

  // A translation for each line, in order. A call with many lines is faster than many calls. What is in doubt
  // goes to the log.
  std::vector<TranslatedLine> translate(const std::vector<std::string>& lines,
                                        const TranslateOptions& options = {}) const;

  // The same with all that the settings ask for. What is in doubt is in the flags, and is not logged.
  std::vector<DetailedTranslation> translate_in_detail(const std::vector<std::string>& lines,
                                                       const TranslationSettings& settings = {}) const;

  // A whole document in memory, of which only the text changes. `document.input_format` must be set.
  DocumentTranslation translate_document(std::string_view bytes, const DocumentSettings& document,
                                         const TranslationSettings& settings = {}) const;

  // As `tolk translate -i INPUT -o OUTPUT`, for a document or a folder of them. What is in doubt goes to the
  // log.
  void translate_file(const std::filesystem::path& input, const std::filesystem::path& output,
                      const DocumentSettings& document = {}, const TranslationSettings& settings = {}) const;

  // For each pair, log p(target | source) in nats. Of the settings, `from`, `to` and `prefix` count.
  std::vector<double> score(const std::vector<std::string>& sources, const std::vector<std::string>& targets,
                            const TranslationSettings& settings = {}) const;

 private:
  struct Loaded;
  TranslationModel() = default;

  std::shared_ptr<const Loaded> loaded_;
};

// These are flags of `tolk embed`. What is not set keeps the model's own setting.
struct EmbedOptions {
  std::string pooling;  // "cls" or "mean"
  std::optional<bool> normalize;
  bool truncate = false;  // a text that is too long is then cut, with a warning, and not refused
};

// A BERT model that turns texts into vectors. Like a TranslationModel, it may be copied and shared.
class EmbeddingModel {
 public:
  explicit EmbeddingModel(const std::filesystem::path& path, const LoadOptions& options = {});

  int dim() const;

  // dim() numbers for each text, one text after another. A blank text gets zeros.
  std::vector<float> embed(const std::vector<std::string>& texts, const EmbedOptions& options = {}) const;

 private:
  struct Loaded;
  std::shared_ptr<const Loaded> loaded_;
};

// These are flags of `tolk evaluate`.
struct EvaluateOptions {
  std::vector<std::string> metrics = {"bleu", "chrf"};  // also "chrf++" and "ter"
  std::string tokenize = "13a";
  bool lowercase = false;
  bool significance = false;  // adds the confidence interval
  // Another system's translations, to test against by paired bootstrap. It implies `significance`.
  std::optional<std::vector<std::string>> baseline;
};

struct MetricScore {
  std::string metric;  // as it was asked for
  double score = 0;
  std::string signature;                              // sacreBLEU's
  std::optional<std::pair<double, double>> interval;  // of 95% confidence
  std::optional<double> p_value;
};

// A score for each metric. Each of `references` is a whole translation, with a line for each hypothesis.
std::vector<MetricScore> evaluate_translations(const std::vector<std::string>& hypotheses,
                                               const std::vector<std::vector<std::string>>& references,
                                               const EvaluateOptions& options = {});

// These are flags of `tolk import`.
struct PretrainedOptions {
  std::string prefix;
  std::optional<std::string> revision;
  std::vector<std::string> without;
  std::optional<std::pair<std::string, std::string>> languages;  // the source and the target
  std::vector<std::filesystem::path> vocabulary;
};

// As `tolk import SOURCE --out MODEL`. `source` is a folder, Marian's .npz file, or a name on the Hugging
// Face hub.
void import_pretrained(const std::string& source, const std::filesystem::path& model,
                       const PretrainedOptions& options = {});

struct RunOptions {
  std::vector<std::string> set;  // each is KEY=VALUE, as for `tolk train --set`
  int threads = 0;               // 0 is all available cores
  // Asked before each update, with the number made so far. On true, the run stops with a checkpoint.
  std::function<bool(int updates)> should_stop;
  // Gets each line that is added to the run's metrics.jsonl: a JSON object, whose key `event` names its kind.
  std::function<void(std::string_view json)> on_event;
};

struct RunResult {
  bool finished = false;  // if not, it was stopped, and the same call resumes it
  int updates = 0;
};

// As `tolk train RECIPE --out RUN`: starts the run, or resumes it.
RunResult train_recipe(const std::filesystem::path& recipe, const std::filesystem::path& run,
                       const RunOptions& options = {});

}  // namespace tolk
