#include "convert/tokenizers/tokenizers.h"

#include <openssl/evp.h>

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

}  // namespace

std::string sentencepiece_file_of(const Settings& tokenizer) {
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
  constexpr int model_type = 3;
  constexpr int unigram = 1;
  constexpr int unk_id = 40;
  file += proto_bytes(2, proto_integer(model_type, unigram) + proto_integer(unk_id, unknown_id));
  return file + proto_bytes(3, proto_bytes(2, character_map_of(tokenizer.section("normalizer"))));
}

}  // namespace tolk
