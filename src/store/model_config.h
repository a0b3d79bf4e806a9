#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "nn/encoder_model.h"
#include "store/decoding.h"

// What a model folder's config.yaml says.
namespace tolk {

inline constexpr int model_format = 3;

// Of a translation model.
struct ModelConfig {
  std::string source_language;  // both are empty if the recipe named none
  std::string target_language;
  int longest_source = 256;  // the most pieces that training allowed; a longer line is translated in parts
  std::string model_yaml;    // ModelPlan::yaml
  Decoding decoding;
  std::string prefix;            // what the encoder reads before every source, such as T5's task
  bool split_sentences = false;  // whether a line is translated sentence by sentence
};

enum class Pooling { cls, mean };

// Of an encoder model.
struct EncoderConfig {
  std::string model_yaml;           // ModelPlan::yaml
  Heads heads;                      // `classes` follows from the labels
  std::vector<std::string> labels;  // of the classes
  Pooling pooling = Pooling::cls;   // these two say how a text's vector is made, unless the user does
  bool normalize = false;
};

std::string config_text(const ModelConfig& config);
std::string config_text(const EncoderConfig& config);

// A config.yaml of any format so far, brought up to the newest. A newer one is an Error.
class ConfigFile {
 public:
  explicit ConfigFile(const std::filesystem::path& file);

  int format() const { return format_; }  // as it was stored
  bool is_encoder() const { return is_encoder_; }

  // Call the one that is_encoder() calls for. Both check every key and also give the model's plan.
  ModelConfig translation(const Architectures& architectures, bool shared_vocabulary, ModelPlan& plan);
  EncoderConfig encoder(const Architectures& architectures, ModelPlan& plan);

 private:
  Section keys_;
  int format_;
  bool is_encoder_;
};

}  // namespace tolk
