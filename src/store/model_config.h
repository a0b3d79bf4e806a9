#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "base/yaml.h"
#include "nn/encoder_model.h"
#include "tolk/section.h"

// What a model folder's config.yaml says.
namespace tolk {

// A direction that a model translates in, and the prefix that asks for it.
struct LanguageTask {
  std::string source_language;
  std::string target_language;
  std::string prefix;
  std::string target_prefix;  // the language code from which the decoder starts, if the model has such codes
};

// Parses a T5 prefix such as "translate English to German: ". Returns nothing for any other prefix.
std::optional<LanguageTask> task_of_t5_prefix(std::string_view prefix);

// The three translation tasks that all published T5 models have. Empty if `prefix` asks for another task,
// since the model is then not a published one.
std::vector<LanguageTask> published_t5_tasks(std::string_view prefix);

// How a model translates unless told otherwise: the `decoding` section of a recipe or of a stored model.
struct Decoding {
  static constexpr Range beam_range = {1, 1000};
  static constexpr Range length_penalty_range = {0, 10};
  static constexpr Range max_length_range = {1, 1'000'000};
  static constexpr Range no_repeat_ngram_range = {0, 1000};

  int beam = 5;
  double length_penalty = 1;  // hypotheses rank by log-probability / length^length_penalty
  int max_length = 1024;      // in pieces
  double max_length_ratio = 3;
  int no_repeat_ngram = 0;  // unless 0, no run of this many pieces occurs twice in a translation

  // The most pieces that the translation of a source may have.
  int limit(int source_pieces) const;

  // The section that read_decoding() would read back.
  yaml::Node keys() const;

  bool operator==(const Decoding&) const = default;
};

// Reads a `decoding` section. The caller refuses unknown keys.
Decoding read_decoding(Section keys, const Decoding& defaults = {});

inline constexpr int model_format = 5;

// Whether a line is translated sentence by sentence.
enum class SplitSentences {
  never,
  always,
  if_lost,  // only if translating it whole loses sentences; for a model whose training data is unknown
};

// Reads the key `split_sentences`: true, false or if_lost.
SplitSentences read_split_sentences(Section keys, SplitSentences fallback);

struct Shortlist;

// The config of a translation model.
struct ModelConfig {
  std::string source_language;  // both are empty if the recipe named none
  std::string target_language;
  int longest_source = 256;  // the most pieces that training allowed; a longer line is translated in parts
  yaml::Node model;          // the `model` section, with its defaults filled in
  Decoding decoding;
  std::string prefix;         // what the encoder reads before every source, such as T5's task
  std::string target_prefix;  // as in LanguageTask
  SplitSentences split_sentences = SplitSentences::never;
  std::vector<LanguageTask> tasks;  // all that it was trained in, if it has several or has tags
  // May be null. It has a file of its own, which load_model() reads.
  std::shared_ptr<const Shortlist> shortlist;
  bool reads_placeholders = false;  // whether it was trained on text with placeholders such as %s and {0}

  // The direction that the fields above describe.
  LanguageTask task() const { return {source_language, target_language, prefix, target_prefix}; }
  void set_task(const LanguageTask& task);
};

enum class Pooling { cls, mean };

// The config of an encoder-only model, such as BERT.
struct EncoderConfig {
  yaml::Node model;                 // the `model` section, with its defaults filled in
  Heads heads;                      // `classes` follows from the labels
  std::vector<std::string> labels;  // of the classes
  Pooling pooling = Pooling::cls;   // with `normalize`, the default way to make a text's vector
  bool normalize = false;
};

// The text of config.yaml, in the newest format.
std::string config_text(const ModelConfig& config);
std::string config_text(const EncoderConfig& config);

// Reads a config.yaml of any released format, and migrates it to the newest. A newer format is an Error.
class ConfigFile {
 public:
  explicit ConfigFile(const std::filesystem::path& file);

  int format() const { return format_; }  // as it was stored
  bool is_encoder() const { return is_encoder_; }
  bool has_shortlist() const { return has_shortlist_; }

  // Call encoder() if is_encoder(), and otherwise translation(). Both check every key and fill in `plan`.
  ModelConfig translation(const Architectures& architectures, bool shared_vocabulary, ModelPlan& plan);
  EncoderConfig encoder(const Architectures& architectures, ModelPlan& plan);

 private:
  Section keys_;
  int format_;
  bool is_encoder_;
  bool has_shortlist_;
};

}  // namespace tolk
