#include "convert/tokenizers/tokenizers.h"

#include <openssl/evp.h>

#include <set>

#include "convert/tokenizers/tokenizer_settings.h"
#include "text/vocabulary/sentencepiece_proto.h"

namespace tolk {
namespace {

std::string character_map_of(const Settings& normalizer) {
  normalizer.require("type", R"("Precompiled")");
  const std::string text = normalizer.text("precompiled_charsmap", "");
  std::string bytes(text.size(), '\0');
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  const int padding = text.ends_with("==") ? 2 : static_cast<int>(text.ends_with('='));
  if (size < padding) normalizer.refuse("precompiled_charsmap", "which is not Base64");
  bytes.resize(size - padding);
  return bytes;
}

// The fields that follow the pieces.
std::string sentencepiece_settings(const Settings& tokenizer, bool is_bpe, int unknown_id) {
  constexpr int model_type = 3;
  constexpr int unk_id = 40;
  // A sequence goes on to merge repeated spaces, as SentencePiece does by itself.
  Settings normalizer = tokenizer.section("normalizer");
  if (normalizer.text("type", "") == "Sequence") {
    const Settings steps = normalizer.section("normalizers");
    for (const std::string& step : steps.keys()) {
      if (step == "0") continue;
      steps.section(step).require("type", R"("Replace")");
      steps.section(step).require("pattern", R"({"Regex": " {2,}"})");
    }
    normalizer = steps.section("0");
  }
  return proto_bytes(2, proto_integer(model_type, is_bpe ? 2 : 1) + proto_integer(unk_id, unknown_id)) +
         proto_bytes(3, proto_bytes(2, character_map_of(normalizer)));
}

}  // namespace

std::string unigram_file_of(const Settings& tokenizer) {
  const Settings model = tokenizer.section("model");
  model.require("type", R"("Unigram")");
  model.require("byte_fallback", "false");
  const int unknown_id = model.integer("unk_id", 2);
  const Settings entries = model.section("vocab");

  std::string file;
  int id = 0;
  for (const std::string& key : entries.keys()) {
    const std::string piece = entries.section(key).text("0", "");
    const auto score = static_cast<float>(entries.section(key).number("1", 0));
    // T5 has <pad> and </s> before <unk>, and its sentinels after all else.
    const bool is_special = id < unknown_id || piece.starts_with("<extra_id_");
    const PieceType type = is_special ? PieceType::control : PieceType::normal;
    file += proto_piece(piece, score, id == unknown_id ? PieceType::unknown : type);
    ++id;
  }
  return file + sentencepiece_settings(tokenizer, false, unknown_id);
}

// These ids were made from a SentencePiece file, whose pieces stand in the order in which they are merged.
std::string bpe_file_of(const Settings& tokenizer) {
  const Settings model = tokenizer.section("model");
  model.require("type", R"("BPE")");
  model.require("byte_fallback", "false");
  std::set<std::string> added;
  const Settings tokens = tokenizer.section("added_tokens");
  for (const std::string& key : tokens.keys()) added.insert(token_text(tokens, key, ""));

  std::string file = proto_piece("<unk>", 0, PieceType::unknown) + proto_piece("<s>", 0, PieceType::control) +
                     proto_piece("</s>", 0, PieceType::control);
  const Settings ids = model.section("vocab");
  float score = 0;
  for (const std::string& piece : pieces_by_id(ids, static_cast<int>(ids.keys().size()))) {
    if (!added.contains(piece)) file += proto_piece(piece, score--, PieceType::normal);
  }
  return file + sentencepiece_settings(tokenizer, true, 0);
}

}  // namespace tolk
