#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/yaml.h"
#include "convert/settings.h"

namespace tolk {

// Maps the keys of one family's config.json to those of tolk's `model` section, for both import and export.
// A path of tolk's that starts with "*." stands for the encoder's key and the decoder's.
struct KeyTable {
  enum class Kind { layers, size, rate, flag, activation };

  struct Row {
    std::string ours;
    std::string theirs;
    Kind kind;
    std::string fallback;  // transformers' default
  };

  std::vector<Row> rows;
  std::map<std::string, std::string> our_constants;    // values that transformers hard-codes for the family
  std::map<std::string, std::string> their_constants;  // as JSON; import refuses any other value
  std::vector<std::string> derived;  // keys of tolk's that the family's own functions set and read

  yaml::Node read(const Settings& config) const;
  // Says in words each way in which a `model` section does not fit this family. Empty if it fits.
  std::vector<std::string> mismatches(const yaml::Node& keys) const;
  nlohmann::json write(const yaml::Node& keys) const;
};

// Adds a mismatch if the two sides differ in a key such as "*.dim".
void add_unequal_sides(const yaml::Node& keys, const std::string& pattern, std::vector<std::string>& causes);
// Adds a mismatch for each side whose head_dim is not dim / heads.
void add_head_mismatches(const yaml::Node& keys, const std::vector<std::string>& sides,
                         std::vector<std::string>& causes);

// Translate between tolk's and transformers' names of activations. `config` and `key` are for messages.
std::string our_activation(const std::string& theirs, const Settings& config, const std::string& key);
std::string their_activation(const std::string& ours);

int read_vocabulary_size(const Settings& config, const std::string& key, int fallback);
void require_even_heads(const Settings& config, const std::string& heads_key, int heads, int dim);

}  // namespace tolk
