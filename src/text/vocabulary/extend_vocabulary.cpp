// Adds pieces to a vocabulary. They take the ids after its last, so a model's embeddings only gain rows.
#include <fmt/ranges.h>

#include "base/error.h"
#include "text/vocabulary/pieces.h"
#include "text/vocabulary/sentencepiece_proto.h"

namespace tolk {
namespace {

constexpr std::string_view extended_vocabulary = "the extended vocabulary";

}  // namespace

Vocabulary Vocabulary::with_tags(std::span<const std::string> tags) const {
  if (tags.empty()) return Vocabulary(pieces_);
  if (wordpieces() != nullptr) {
    throw Error("BERT's vocabulary cannot take the tags {}. Train without them, or with another encoder",
                fmt::join(tags, " "));
  }
  if (imported() == nullptr) {
    std::string file = bytes();
    for (const std::string& tag : tags) file += proto_piece(tag, 0, PieceType::control);
    return {std::move(file), extended_vocabulary};
  }
  ImportedPieces settings = *imported();
  for (const std::string& tag : tags) {
    settings.special_ids.push_back(static_cast<int>(settings.pieces.size()));
    settings.banned_ids.push_back(settings.special_ids.back());
    settings.pieces.push_back(tag);
    settings.language_tags |= !leading_language_tag(tag).empty();
  }
  return {std::move(settings), extended_vocabulary};
}

}  // namespace tolk
