#include <sentencepiece_processor.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "base/error.h"
#include "text/unicode.h"
#include "text/vocabulary/pieces.h"
#include "text/vocabulary/word_cache.h"

// The two kinds of vocabulary that use SentencePiece: tolk's own, and imported ones with a table of ids.
namespace tolk {
namespace {

using Processor = sentencepiece::SentencePieceProcessor;
using ByteIds = std::array<int, 256>;

std::string byte_piece_name(int value) { return fmt::format("<0x{:02X}>", value); }

Piece spaced_piece(const std::string& name) {
  return {.name = name,
          .text = boost::replace_all_copy(name, space_symbol, " "),
          .starts_word = name.starts_with(space_symbol)};
}

void make_byte_piece(Piece& piece, int value) {
  piece.text.assign(1, static_cast<char>(value));
  piece.is_byte = true;
}

bool has_byte_fallback(const Processor& processor) {
  return processor.IsByte(processor.PieceToId(byte_piece_name(0)));
}

// `Result` is a list of ids or of names.
template <class Result>
Result run_processor(const Processor& processor, std::string_view text) {
  Result result;
  if (const auto status = processor.Encode(text, &result); !status.ok()) {
    throw Error("SentencePiece cannot cut a text into pieces: {}", status.ToString());
  }
  return result;
}

void load_foreign_model(Processor& processor, std::string_view model, std::string_view name) {
  if (!processor.LoadFromSerializedProto(model).ok()) {
    throw Error("{} is damaged, or is no SentencePiece model. Copy or download it again", name);
  }
}

// Replaces each U+2581 with its stand-in. Returns the original last byte of every stand-in that `text` now
// holds, for restore_space_symbols() to put back among the byte pieces.
std::string hide_space_symbols(std::string& text) {
  std::string last_bytes;
  const std::string_view shared = space_symbol.substr(0, 2);
  for (std::size_t at = 0; (at = text.find(shared, at)) != std::string::npos;) {
    at += shared.size();
    if (text[at] == space_symbol.back() || text[at] == space_symbol_stand_in.back()) {
      last_bytes += std::exchange(text[at], space_symbol_stand_in.back());
    }
  }
  return last_bytes;
}

void restore_space_symbols(std::vector<int>& ids, std::string_view last_bytes, const ByteIds& byte_ids) {
  const auto id_of = [&](char byte) { return byte_ids[static_cast<unsigned char>(byte)]; };
  std::array<int, space_symbol_stand_in.size()> stand_in{};
  std::ranges::transform(space_symbol_stand_in, stand_in.begin(), id_of);
  auto rest = ids.begin();
  for (const char last_byte : last_bytes) {
    rest = std::search(rest, ids.end(), stand_in.begin(), stand_in.end());
    if (rest == ids.end()) return;
    rest += stand_in.size();
    rest[-1] = id_of(last_byte);
  }
}

// Whether a word gets the same pieces in any sentence. With BPE it does, unless a piece spans two words. A
// unigram model breaks ties by the rounding of the whole sentence's score. Only those have n-best lists.
bool cuts_words_alone(const Processor& processor) {
  for (int id = 0; id < processor.GetPieceSize(); ++id) {
    if (processor.IdToPiece(id).find(space_symbol, 1) != std::string::npos) return false;
  }
  std::vector<std::vector<int>> lists;
  return !processor.NBestEncode("a", 2, &lists).ok();
}

class OwnPieces : public Pieces {
 public:
  OwnPieces(std::string bytes, std::string_view name) : bytes_(std::move(bytes)) {
    if (!processor_.LoadFromSerializedProto(bytes_).ok() || processor_.bos_id() < 0 ||
        processor_.eos_id() < 0 || !has_byte_fallback(processor_)) {
      throw Error("{} is damaged, or is no vocabulary that tolk wrote. Copy or train the model again", name);
    }
    bos_id = processor_.bos_id();
    eos_id = processor_.eos_id();
    unknown_id = processor_.unk_id();
    for (int id = 0; id < processor_.GetPieceSize(); ++id) {
      Piece& piece = table.emplace_back(spaced_piece(processor_.IdToPiece(id)));
      piece.special = piece.banned = processor_.IsControl(id) || processor_.IsUnknown(id);
      reads_language_tags |= piece.special && !leading_language_tag(piece.name).empty();
    }
    for (int value = 0; value < 256; ++value) {
      byte_ids_[value] = processor_.PieceToId(byte_piece_name(value));
      make_byte_piece(table[byte_ids_[value]], value);
    }
    index_table();
    if (cuts_words_alone(processor_)) words_.emplace();
  }

  std::vector<int> encode(std::string_view text) const override {
    const std::string_view tag = reads_language_tags ? leading_language_tag(text) : "";
    std::string composed = to_nfc(tag.empty() ? text : trim(text.substr(tag.size())));
    const std::string hidden = hide_space_symbols(composed);
    const auto cut = [&](std::string_view some) { return run_processor<std::vector<int>>(processor_, some); };
    std::vector<int> ids = words_ ? words_->encode(composed, cut) : cut(composed);
    restore_space_symbols(ids, hidden, byte_ids_);
    if (!tag.empty()) ids.insert(ids.begin(), find(tag).value_or(unknown_id));
    return ids;
  }

  // Encoding puts a space first, so that the first word has the same pieces as any other.
  std::string post_process(std::string_view joined) const override {
    return std::string(joined.substr(joined.starts_with(' ') ? 1 : 0));
  }

  const std::string& bytes() const override { return bytes_; }

 private:
  std::string bytes_;
  Processor processor_;
  ByteIds byte_ids_{};
  std::optional<WordCache> words_;
};

class MappedPieces : public Pieces {
 public:
  MappedPieces(ImportedPieces settings, std::string_view name) : settings_(std::move(settings)) {
    load_foreign_model(processor_, settings_.model, name);
    bos_id = settings_.bos_id;
    eos_id = settings_.eos_id;
    unknown_id = settings_.unknown_id;
    reads_language_tags = settings_.language_tags;
    table.reserve(settings_.pieces.size());
    for (const std::string& piece : settings_.pieces) table.push_back(spaced_piece(piece));
    for (const int id : {bos_id, eos_id, unknown_id}) checked(id, name).special = true;
    for (const int id : settings_.special_ids) checked(id, name).special = true;
    for (const int id : settings_.language_codes) checked(id, name).special = true;
    for (const int id : settings_.banned_ids) checked(id, name).banned = true;
    if (has_byte_fallback(processor_)) find_byte_pieces();
    index_table();
  }

  std::vector<int> encode(std::string_view text) const override {
    return encode_with_special_names(text, [&](std::string_view plain, std::vector<int>& ids) {
      const std::string tag(settings_.language_tags ? leading_language_tag(plain) : "");
      if (!tag.empty()) ids.push_back(find(tag).value_or(unknown_id));
      // SentencePiece returns an unknown piece as its own text, which the table of ids may still have.
      for (const std::string& name :
           run_processor<std::vector<std::string>>(processor_, plain.substr(tag.size()))) {
        ids.push_back(find(name).value_or(unknown_id));
      }
    });
  }

  std::string post_process(std::string_view joined) const override {
    const std::string text(trim(joined));
    return settings_.clean_up_spaces ? clean_up_spaces(text) : text;
  }

  const std::string& bytes() const override { return settings_.model; }
  const ImportedPieces* imported() const override { return &settings_; }

 private:
  Piece& checked(int id, std::string_view name) {
    if (id < 0 || id >= std::ssize(table)) {
      throw Error(
          "{}: the settings name the id {}, but there are only {} pieces. Copy or download the model again",
          name, id, table.size());
    }
    return table[id];
  }

  void find_byte_pieces() {
    for (Piece& piece : table) {
      if (!piece.special && processor_.IsByte(processor_.PieceToId(piece.name))) {
        make_byte_piece(piece, std::stoi(piece.name.substr(1), nullptr, 16));
      }
    }
  }

  ImportedPieces settings_;
  Processor processor_;
};

}  // namespace

Vocabulary::Vocabulary(std::string bytes, std::string_view name)
    : Vocabulary(std::make_shared<OwnPieces>(std::move(bytes), name)) {}

Vocabulary::Vocabulary(ImportedPieces pieces, std::string_view name)
    : Vocabulary(std::make_shared<MappedPieces>(std::move(pieces), name)) {}

std::vector<std::string> list_sentencepieces(std::string_view model, std::string_view name) {
  Processor processor;
  load_foreign_model(processor, model, name);
  std::vector<std::string> pieces;
  for (int id = 0; id < processor.GetPieceSize(); ++id) pieces.push_back(processor.IdToPiece(id));
  return pieces;
}

}  // namespace tolk
