// The tokenizers of M2M-100 and NLLB-200. Both put a code for each language after their pieces.
#include <algorithm>
#include <map>

#include "base/error.h"
#include "convert/tokenizers/tokenizer_settings.h"
#include "convert/tokenizers/tokenizers.h"
#include "store/json.h"
#include "text/pattern.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr const char* coded_spm_file = "sentencepiece.bpe.model";

// transformers has this list in its code, and the model's files need not.
constexpr std::string_view m2m_languages =
    "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr "
    "fy ga gd gl gu ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb "
    "lg ln lo lt lv mg mk ml mn mr ms my ne nl no ns oc or pa pl ps pt ro ru sd "
    "si sk sl so sq sr ss su sv sw ta th tl tn tr uk ur uz vi wo xh yi yo zh zu";

std::vector<std::string> m2m_codes() {
  std::vector<std::string> codes;
  for (const std::string_view language : split_at_any(m2m_languages, " "))
    codes.push_back(fmt::format("__{}__", language));
  return codes;
}

bool is_nllb_code(const std::string& token) {
  thread_local Pattern code("[a-z]{3}_[A-Z][a-z]{3}");
  return token.size() == 8 && code.find(token).has_value();
}

// fairseq's four special tokens take the place of SentencePiece's three.
std::vector<std::string> nllb_pieces_of(const std::string& model, const std::string& name) {
  constexpr std::size_t replaced = 3;
  const std::vector<std::string> own = list_sentencepieces(model, name);
  std::vector<std::string> pieces = {"<s>", "<pad>", "</s>", "<unk>"};
  if (own.size() > replaced) pieces.insert(pieces.end(), own.begin() + replaced, own.end());
  return pieces;
}

ImportedPieces read_m2m_pieces(const ModelSource& source, const TokenizerSettings& settings, int size) {
  settings.config.require("language_codes", R"("m2m100")");
  const Settings ids = Settings::read(source.require("vocab.json"));
  ImportedPieces result{.model = read_model_file(source.require(coded_spm_file)),
                        .pieces = pieces_by_id(ids, size)};
  result.pieces.resize(ids.keys().size());
  for (std::string& code : m2m_codes()) {
    result.language_codes.push_back(static_cast<int>(result.pieces.size()));
    result.pieces.push_back(std::move(code));
  }
  return result;
}

// Each version of transformers has kept the ids of added tokens in another file.
std::map<std::string, int> added_token_ids(const TokenizerSettings& settings, int size) {
  const Range range = {0, size - 1.0};
  std::map<std::string, int> ids;
  for (const std::string& token : settings.added.keys()) ids[token] = settings.added.integer(token, 0, range);
  const Settings by_id = settings.config.section("added_tokens_decoder");
  for (const std::string& key : by_id.keys()) {
    const long id = std::strtol(key.c_str(), nullptr, 10);
    if (id < 0 || id >= size)
      by_id.refuse(key, fmt::format("but config.json gives the vocabulary only {} ids", size));
    ids[token_text(by_id, key, "")] = static_cast<int>(id);
  }
  const Settings listed = settings.fast.section("added_tokens");
  for (const std::string& key : listed.keys())
    ids[token_text(listed, key, "")] = listed.section(key).integer("id", 0, range);
  return ids;
}

ImportedPieces read_nllb_pieces(const ModelSource& source, const TokenizerSettings& settings, int size) {
  settings.config.require("legacy_behaviour", "false");
  // transformers 5 saves tokenizer.json alone.
  const bool converted = !source.find(coded_spm_file) && settings.fast.has("model");
  ImportedPieces result{.model = converted ? bpe_file_of(settings.fast)
                                           : read_model_file(source.require(coded_spm_file))};
  result.pieces = nllb_pieces_of(result.model, source.name + '/' + coded_spm_file);
  fill_to_size(result.pieces, size, source.name);
  for (const auto& [token, id] : added_token_ids(settings, size)) {
    if (token == result.pieces[id]) continue;
    if (!result.pieces[id].empty()) {
      throw Error(
          "the tokenizer of {} gives the id {} to both '{}' and '{}'. Use the files that were saved "
          "together.",
          source.name, id, excerpt(token), excerpt(result.pieces[id]));
    }
    result.pieces[id] = token;
    if (is_nllb_code(token)) result.language_codes.push_back(id);
    if (token == settings.special_token("mask_token", "<mask>")) result.special_ids.push_back(id);
  }
  std::ranges::sort(result.language_codes);
  if (result.language_codes.empty())
    throw Error("the tokenizer of {} has no ids for language codes. Add its tokenizer.json.", source.name);
  return result;
}

bool has_nllb_codes(const ImportedPieces& pieces) {
  return is_nllb_code(pieces.pieces[pieces.language_codes.front()]);
}

}  // namespace

ImportedPieces read_coded_tokenizer(const ModelSource& source, const Settings& config, int size) {
  const std::string named = Settings::read_optional(source, tokenizer_config_file)
                                .text("tokenizer_class", config.text("tokenizer_class", ""));
  const bool is_nllb = named.starts_with("NllbTokenizer");
  const TokenizerSettings settings(source, is_nllb ? "NllbTokenizer" : "M2M100Tokenizer");
  ImportedPieces result =
      is_nllb ? read_nllb_pieces(source, settings, size) : read_m2m_pieces(source, settings, size);
  read_special_token_ids(result, settings);
  result.special_ids.push_back(result.bos_id);  // the padding
  result.special_ids.push_back(settings.special_token_id(result.pieces, "bos_token", "<s>"));
  result.bos_id = result.eos_id;
  settings.refuse_added_tokens(special_tokens_of(result));
  fill_to_size(result.pieces, size, source.name);
  return result;
}

bool fits_coded_tokenizer(const ImportedPieces& pieces) {
  const std::vector<std::string>& names = pieces.pieces;
  const auto first_code = names.begin() + pieces.language_codes.front();
  if (!has_nllb_codes(pieces))
    return std::count_if(first_code, names.end(), std::not_fn(&std::string::empty)) ==
           std::ssize(m2m_codes());
  const auto fits = [](const std::string& name) {
    return name.empty() || name == "<mask>" || is_nllb_code(name);
  };
  return std::all_of(first_code, names.end(), fits);
}

FileContents coded_tokenizer_files(const ImportedPieces& pieces, int positions,
                                   const std::string& source_code) {
  const bool is_nllb = has_nllb_codes(pieces);
  nlohmann::json config =
      sentencepiece_config(is_nllb ? "NllbTokenizer" : "M2M100Tokenizer", positions, pieces, "<pad>");
  FileContents files = {{coded_spm_file, pieces.model}};
  if (!source_code.empty())
    config["src_lang"] = is_nllb ? source_code : source_code.substr(2, source_code.size() - 4);
  if (is_nllb) {
    for (const int id : pieces.language_codes)
      config["additional_special_tokens"].push_back(pieces.pieces[id]);
    for (int id = 0; id < std::ssize(pieces.pieces); ++id) {
      const bool is_added =
          id <= pieces.unknown_id || id >= pieces.language_codes.front() || pieces.pieces[id] == "<mask>";
      if (is_added && !pieces.pieces[id].empty())
        config["added_tokens_decoder"][std::to_string(id)] = {{"content", pieces.pieces[id]},
                                                              {"special", true}};
    }
  } else {
    nlohmann::json ids;
    for (int id = 0; id < pieces.language_codes.front(); ++id) ids[pieces.pieces[id]] = id;
    files["vocab.json"] = json_file(ids);
  }
  files[tokenizer_config_file] = json_file(config);
  return files;
}

}  // namespace tolk
