#include "convert/tokenizers/tokenizer_settings.h"

#include <algorithm>

#include "base/error.h"

namespace tolk {

std::string token_text(const Settings& holder, const std::string& key, std::string_view fallback) {
  if (!holder.has_section(key)) return holder.text(key, fallback);
  holder.section(key).require("single_word", "false");
  return holder.section(key).text("content", fallback);
}

TokenizerSettings::TokenizerSettings(const ModelSource& source, const std::string& python_class)
    : config(Settings::read_optional(source, tokenizer_config_file)),
      fast(Settings::read_optional(source, "tokenizer.json")),
      special_tokens(Settings::read_optional(source, "special_tokens_map.json")),
      added(Settings::read_optional(source, "added_tokens.json")),
      model_(source.name) {
  if (config.text("tokenizer_class", "") != python_class + "Fast") {
    config.require("tokenizer_class", '"' + python_class + '"');
  }
  config.require("auto_map", "null");
  config.require("split_special_tokens", "false");
  config.require("sp_model_kwargs", "{}");
}

std::string TokenizerSettings::special_token(const std::string& key, std::string_view fallback) const {
  return token_text(config, key, token_text(special_tokens, key, fallback));
}

int TokenizerSettings::special_token_id(const std::vector<std::string>& pieces, const std::string& key,
                                        std::string_view fallback) const {
  const auto found = std::ranges::find(pieces, special_token(key, fallback));
  if (found == pieces.end()) {
    throw Error("the vocabulary of {} lacks its {}, '{}'. Use the files that were saved together.", model_,
                key, special_token(key, fallback));
  }
  return static_cast<int>(found - pieces.begin());
}

void TokenizerSettings::refuse_added_tokens(const std::vector<std::string>& allowed) const {
  const auto check = [&](const Settings& list, const std::string& key, const std::string& token) {
    if (std::ranges::count(allowed, token) > 0) return;
    list.refuse(key,
                fmt::format("but tolk cannot import a tokenizer with added tokens, such as '{}'", token));
  };
  for (const Settings& list :
       {config.section("added_tokens_decoder"), config.section("additional_special_tokens"),
        config.section("extra_special_tokens"), special_tokens.section("additional_special_tokens"),
        fast.section("added_tokens")}) {
    for (const std::string& key : list.keys()) check(list, key, token_text(list, key, ""));
  }
  for (const std::string& token : added.keys()) check(added, token, token);
}

std::vector<std::string> pieces_by_id(const Settings& ids, int size) {
  std::vector<std::string> pieces(size);
  for (const std::string& piece : ids.keys()) {
    const int id = ids.integer(piece, 0);
    if (id >= size) ids.refuse(piece, fmt::format("but config.json gives the vocabulary only {} ids", size));
    if (!pieces[id].empty()) ids.refuse(piece, fmt::format("which is also the id of '{}'", pieces[id]));
    pieces[id] = piece;
  }
  return pieces;
}

void fill_to_size(std::vector<std::string>& pieces, int size, const std::string& model) {
  if (std::ssize(pieces) > size) {
    throw Error(
        "the tokenizer of {} has {} pieces, but vocab_size in config.json is {}. Use the files that were "
        "saved together.",
        model, pieces.size(), size);
  }
  pieces.resize(size);
}

void read_special_token_ids(ImportedPieces& pieces, const TokenizerSettings& settings) {
  pieces.eos_id = settings.special_token_id(pieces.pieces, "eos_token", "</s>");
  pieces.unknown_id = settings.special_token_id(pieces.pieces, "unk_token", "<unk>");
  pieces.bos_id = settings.special_token_id(pieces.pieces, "pad_token", "<pad>");
  pieces.clean_up_spaces = settings.config.flag("clean_up_tokenization_spaces", false);
}

std::vector<std::string> special_tokens_of(const ImportedPieces& pieces) {
  std::vector<std::string> special_tokens;
  for (const int id : {pieces.bos_id, pieces.eos_id, pieces.unknown_id})
    special_tokens.push_back(pieces.pieces[id]);
  for (const int id : pieces.special_ids) special_tokens.push_back(pieces.pieces[id]);
  for (const int id : pieces.language_codes) special_tokens.push_back(pieces.pieces[id]);
  return special_tokens;
}

nlohmann::json sentencepiece_config(const char* python_class, int positions, const ImportedPieces& pieces,
                                    const std::string& padding) {
  return {{"tokenizer_class", python_class},
          {"model_max_length", positions},
          {"eos_token", pieces.pieces[pieces.eos_id]},
          {"unk_token", pieces.pieces[pieces.unknown_id]},
          {"pad_token", padding},
          {"clean_up_tokenization_spaces", pieces.clean_up_spaces}};
}

}  // namespace tolk
