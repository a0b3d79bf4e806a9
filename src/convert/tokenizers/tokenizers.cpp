#include "convert/tokenizers/tokenizers.h"

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "base/log.h"
#include "convert/tokenizers/tokenizer_settings.h"
#include "formats/io/lines.h"
#include "store/json.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr int max_sentinels = 1000;  // T5 has 100

std::string sentinel_name(int index) { return fmt::format("<extra_id_{}>", index); }

std::vector<std::string> read_wordpiece_list(const ModelSource& source, const Settings& fast, int size) {
  if (const Settings model = fast.section("model"); model.has("vocab")) {
    model.require("type", R"("WordPiece")");
    model.require("continuing_subword_prefix", R"("##")");
    model.require("max_input_chars_per_word", "100");
    return pieces_by_id(model.section("vocab"), size);
  }
  std::vector<std::string> pieces(size);
  LineReader lines(source.require("vocab.txt"));
  std::size_t bytes = 0;
  while (std::optional<std::string> piece = lines.next()) {
    bytes += piece->size() + 1;
    if (bytes > max_model_file_mib << 20) {
      throw Error("{} is larger than the limit of {} MiB. Replace it with a good copy.", lines.name(),
                  max_model_file_mib);
    }
    piece->erase(piece->find_last_not_of(" \t") + 1);
    if (piece->empty()) continue;
    if (lines.line_number() > pieces.size()) {
      throw Error(
          "{} has a piece in line {}, but vocab_size in config.json is {}. Use the files that were saved "
          "together.",
          lines.name(), lines.line_number(), size);
    }
    pieces[lines.line_number() - 1] = *piece;
  }
  return pieces;
}

// A piece that the table lacks is read as <unk>. Marian leaves out the few that its corpus never had, but
// many mean that the files are of different models, or that one side's table is missing.
void warn_of_missing_pieces(const ImportedPieces& side, const std::string& spm_file, std::string_view table) {
  const std::unordered_set<std::string_view> listed(side.pieces.begin(), side.pieces.end());
  std::vector<std::string> pieces = list_sentencepieces(side.model, spm_file);
  std::erase_if(pieces,
                [](const std::string& piece) { return piece.starts_with('<') && piece.ends_with('>'); });
  const auto is_missing = [&](const std::string& piece) { return !listed.contains(piece); };
  const auto missing = std::ranges::count_if(pieces, is_missing);
  if (20 * missing <= std::ssize(pieces)) return;
  log::warn(
      "{} does not fit {}: it lacks {} of its {} pieces, such as '{}', so the model cannot read or write "
      "them. Use the files that were saved together",
      table, spm_file, missing, pieces.size(), excerpt(*std::ranges::find_if(pieces, is_missing)));
}

}  // namespace

WordPieces read_bert_tokenizer(const ModelSource& source, int size) {
  const TokenizerSettings settings(source, "BertTokenizer");
  settings.config.require("do_basic_tokenize", "true");
  settings.config.require("never_split", "[]");

  WordPieces result{.pieces = read_wordpiece_list(source, settings.fast, size)};
  result.lowercase = settings.config.flag("do_lower_case", true);
  result.strip_accents = settings.config.flag("strip_accents", result.lowercase);
  result.split_chinese = settings.config.flag("tokenize_chinese_chars", true);
  result.padding = settings.special_token("pad_token", result.padding);
  result.unknown = settings.special_token("unk_token", result.unknown);
  result.start = settings.special_token("cls_token", result.start);
  result.end = settings.special_token("sep_token", result.end);
  result.mask = settings.special_token("mask_token", result.mask);
  settings.refuse_added_tokens({result.padding, result.unknown, result.start, result.end, result.mask});
  return result;
}

ImportedPieces read_t5_tokenizer(const ModelSource& source, int size) {
  const TokenizerSettings settings(source, "T5Tokenizer");
  settings.config.require("add_prefix_space", "true");
  settings.config.require("add_eos_token", "true");
  const int sentinels = settings.config.integer("extra_ids", 100, {0, std::min<double>(size, max_sentinels)});

  // transformers 5 saves tokenizer.json alone.
  const bool converted = !source.find("spiece.model") && settings.fast.has("model");
  ImportedPieces result{.model = converted ? unigram_file_of(settings.fast)
                                           : read_model_file(source.require("spiece.model"))};
  result.pieces = list_sentencepieces(result.model, source.name + "/spiece.model");
  for (int index = sentinels - 1; index >= 0; --index) {
    // Some SentencePiece models hold the sentinels already.
    const auto place = std::ranges::find(result.pieces, sentinel_name(index));
    result.special_ids.push_back(static_cast<int>(place - result.pieces.begin()));
    if (place == result.pieces.end()) result.pieces.push_back(sentinel_name(index));
  }
  read_special_token_ids(result, settings);
  settings.refuse_added_tokens(special_tokens_of(result));
  fill_to_size(result.pieces, size, source.name);
  return result;
}

MarianTokenizer read_marian_tokenizer(const ModelSource& source, int source_size, int target_size) {
  const TokenizerSettings settings(source, "MarianTokenizer");
  const auto side = [&](const char* spm_file, const char* table, int size) {
    ImportedPieces pieces{.model = read_model_file(source.require(spm_file)),
                          .pieces = pieces_by_id(Settings::read(source.require(table)), size),
                          .language_tags = true};
    read_special_token_ids(pieces, settings);
    warn_of_missing_pieces(pieces, source.name + '/' + spm_file, table);
    return pieces;
  };
  const bool separate = settings.config.flag("separate_vocabs", false);
  MarianTokenizer result{side("source.spm", "vocab.json", source_size),
                         side("target.spm", separate ? "target_vocab.json" : "vocab.json", target_size),
                         settings.config.text("source_lang", ""), settings.config.text("target_lang", "")};
  settings.refuse_added_tokens(special_tokens_of(result.source));
  return result;
}

FileContents bert_tokenizer_files(const WordPieces& pieces, int positions) {
  const nlohmann::json config = {{"tokenizer_class", "BertTokenizer"},
                                 {"model_max_length", positions},
                                 {"do_lower_case", pieces.lowercase},
                                 {"strip_accents", pieces.strip_accents},
                                 {"tokenize_chinese_chars", pieces.split_chinese},
                                 {"pad_token", pieces.padding},
                                 {"unk_token", pieces.unknown},
                                 {"cls_token", pieces.start},
                                 {"sep_token", pieces.end},
                                 {"mask_token", pieces.mask}};
  std::string list;
  for (const std::string& piece : pieces.pieces) list += piece + "\n";
  while (list.ends_with("\n\n")) list.pop_back();
  return {{tokenizer_config_file, json_file(config)}, {"vocab.txt", list}};
}

FileContents t5_tokenizer_files(const ImportedPieces& pieces, int positions) {
  nlohmann::json config = sentencepiece_config("T5Tokenizer", positions, pieces, pieces.pieces[0]);
  config["extra_ids"] = std::ranges::count_if(
      pieces.special_ids, [&](int id) { return pieces.pieces[id].starts_with("<extra_id_"); });
  return {{tokenizer_config_file, json_file(config)}, {"spiece.model", pieces.model}};
}

FileContents marian_tokenizer_files(const MarianTokenizer& tokenizer, int positions) {
  const std::vector<std::string>& pieces = tokenizer.target.pieces;
  nlohmann::json config = sentencepiece_config("MarianTokenizer", positions, tokenizer.target, pieces.back());
  config["separate_vocabs"] = false;
  if (!tokenizer.source_language.empty()) config["source_lang"] = tokenizer.source_language;
  if (!tokenizer.target_language.empty()) config["target_lang"] = tokenizer.target_language;
  nlohmann::json ids;
  for (int id = 0; id < std::ssize(pieces); ++id) ids[pieces[id]] = id;
  return {{tokenizer_config_file, json_file(config)},
          {"vocab.json", json_file(ids)},
          {"source.spm", tokenizer.source.model},
          {"target.spm", tokenizer.target.model}};
}

}  // namespace tolk
