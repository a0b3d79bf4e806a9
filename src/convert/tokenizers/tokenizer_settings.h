#pragma once

#include <string>
#include <vector>

#include "convert/settings.h"
#include "text/vocabulary/vocabulary.h"

// What the readers and writers of this folder share.
namespace tolk {

inline constexpr const char* tokenizer_config_file = "tokenizer_config.json";

// A token is written as its text, or as an object that also says how to match it.
std::string token_text(const Settings& holder, const std::string& key, std::string_view fallback);

// The settings files that all kinds of tokenizer share.
class TokenizerSettings {
 public:
  TokenizerSettings(const ModelSource& source, const std::string& python_class);

  // The text of a special token such as "eos_token".
  std::string special_token(const std::string& key, std::string_view fallback) const;
  int special_token_id(const std::vector<std::string>& pieces, const std::string& key,
                       std::string_view fallback) const;

  // transformers matches added tokens in the text before it tokenises the rest. tolk does that only for
  // special tokens, so it refuses any other added token.
  void refuse_added_tokens(const std::vector<std::string>& allowed) const;

  const Settings config;
  const Settings fast;            // tokenizer.json
  const Settings special_tokens;  // special_tokens_map.json
  const Settings added;           // added_tokens.json

 private:
  std::string model_;
};

// Reads a table of pieces and their ids. An id that none has gets an empty piece.
std::vector<std::string> pieces_by_id(const Settings& ids, int size);
void fill_to_size(std::vector<std::string>& pieces, int size, const std::string& model);

// Sets the ids of EOS and UNK, and that of the padding as BOS.
void read_special_token_ids(ImportedPieces& pieces, const TokenizerSettings& settings);
std::vector<std::string> special_tokens_of(const ImportedPieces& pieces);

nlohmann::json sentencepiece_config(const char* python_class, int positions, const ImportedPieces& pieces,
                                    const std::string& padding);

}  // namespace tolk
