#include "text/vocabulary.h"

#include <sentencepiece_processor.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "text/space_mark.h"
#include "text/unicode.h"

namespace tolk {
namespace {

using ByteIds = std::array<int, 256>;

std::string with_real_spaces(std::string piece) {
  for (std::size_t at = 0; (at = piece.find(space_mark, at)) != std::string::npos;) {
    piece.replace(at, space_mark.size(), 1, ' ');
  }
  return piece;
}

// Puts the stand-in for each space mark. Returns the real last byte of every stand-in that `text` now holds.
std::string hide_space_marks(std::string& text) {
  std::string last_bytes;
  const std::string_view shared = space_mark.substr(0, 2);
  for (std::size_t at = 0; (at = text.find(shared, at)) != std::string::npos;) {
    at += shared.size();
    if (text[at] == space_mark.back() || text[at] == space_mark_stand_in.back()) {
      last_bytes += std::exchange(text[at], space_mark_stand_in.back());
    }
  }
  return last_bytes;
}

void restore_space_marks(std::vector<int>& ids, std::string_view last_bytes, const ByteIds& byte_ids) {
  const auto id_of = [&](char byte) { return byte_ids[static_cast<unsigned char>(byte)]; };
  std::array<int, space_mark_stand_in.size()> stand_in{};
  std::ranges::transform(space_mark_stand_in, stand_in.begin(), id_of);
  auto rest = ids.begin();
  for (const char last_byte : last_bytes) {
    rest = std::search(rest, ids.end(), stand_in.begin(), stand_in.end());
    if (rest == ids.end()) return;
    rest += stand_in.size();
    rest[-1] = id_of(last_byte);
  }
}

}  // namespace

struct Vocabulary::Pieces {
  std::string stored;
  sentencepiece::SentencePieceProcessor processor;
  ByteIds byte_ids{};
  std::vector<std::string> texts;  // what each id decodes to
  std::vector<bool> blank;
  std::vector<int> banned;
};

Vocabulary::Vocabulary(std::string bytes, std::string_view name) {
  const auto pieces = std::make_shared<Pieces>();
  pieces->stored = std::move(bytes);
  auto& processor = pieces->processor;
  if (!processor.LoadFromSerializedProto(pieces->stored).ok() || processor.bos_id() < 0 ||
      processor.eos_id() < 0 || !processor.IsByte(processor.PieceToId("<0x00>"))) {
    throw Error("{} is damaged, or is no vocabulary that tolk wrote. Copy or train the model again", name);
  }

  auto& texts = pieces->texts;
  for (int id = 0; id < processor.GetPieceSize(); ++id) {
    const bool mark = processor.IsControl(id) || processor.IsUnknown(id);
    texts.push_back(mark ? "" : with_real_spaces(processor.IdToPiece(id)));
  }
  for (int value = 0; value < 256; ++value) {
    const int id = processor.PieceToId(fmt::format("<0x{:02X}>", value));
    pieces->byte_ids[value] = id;
    texts[id].assign(1, static_cast<char>(value));
  }
  for (int id = 0; id < processor.GetPieceSize(); ++id) {
    const std::string& text = texts[id];
    pieces->blank.push_back(tolk::is_blank(drop_invalid_utf8(text)));
    const bool unwanted = text.empty() || text.front() == '\0' || has_line_break(text);
    if (unwanted && id != processor.eos_id()) pieces->banned.push_back(id);
  }
  pieces_ = pieces;
}

const std::string& Vocabulary::bytes() const { return pieces_->stored; }

int Vocabulary::size() const { return static_cast<int>(pieces_->texts.size()); }

int Vocabulary::start_id() const { return pieces_->processor.bos_id(); }

int Vocabulary::end_id() const { return pieces_->processor.eos_id(); }

std::vector<int> Vocabulary::encode(std::string_view text) const {
  std::string composed = to_nfc(text);
  const std::string hidden = hide_space_marks(composed);
  std::vector<int> ids;
  if (const auto status = pieces_->processor.Encode(composed, &ids); !status.ok()) {
    throw Error("SentencePiece cannot cut a text into pieces: {}", status.ToString());
  }
  restore_space_marks(ids, hidden, pieces_->byte_ids);
  return ids;
}

std::string Vocabulary::decode(std::span<const int> ids) const {
  std::string bytes;
  for (const int id : ids) bytes += pieces_->texts[id];
  // Encoding puts a space first, so that the first word has the same pieces as any other.
  return drop_invalid_utf8(std::string_view(bytes).substr(bytes.starts_with(' ') ? 1 : 0));
}

const std::string& Vocabulary::piece(int id) const { return pieces_->processor.IdToPiece(id); }

const std::vector<int>& Vocabulary::banned_ids() const { return pieces_->banned; }

bool Vocabulary::is_blank(int id) const { return pieces_->blank[id]; }

std::optional<unsigned char> Vocabulary::byte(int id) const {
  if (!pieces_->processor.IsByte(id)) return std::nullopt;
  return static_cast<unsigned char>(pieces_->texts[id].front());
}

}  // namespace tolk
