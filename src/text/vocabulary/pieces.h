#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/vocabulary/vocabulary.h"

// The implementation of Vocabulary. Only this folder needs it.
namespace tolk {

// SentencePiece writes a space as U+2581, and so cannot tell a space from a U+2581 in the text.
inline constexpr std::string_view space_symbol = "\u2581";

// Takes the place of a U+2581 in the text while SentencePiece cuts it. The two differ only in their last
// byte, and this one never gets a piece, so it is always spelled in bytes.
inline constexpr std::string_view space_symbol_stand_in = "\u2585";

struct Piece {
  std::string name;
  std::string text;  // what it decodes to, which is nothing for a special token
  bool starts_word = false;
  bool is_byte = false;
  bool special = false;
  bool banned = false;
};

// The table of pieces that every kind of vocabulary has. A subclass fills it, and encodes and decodes text.
class Pieces {
 public:
  virtual ~Pieces() = default;

  virtual std::vector<int> encode(std::string_view text) const = 0;
  // The last step of decoding, which fixes the spaces in the pieces' joined texts.
  virtual std::string post_process(std::string_view joined) const = 0;

  virtual const std::string& bytes() const;
  virtual const ImportedPieces* imported() const { return nullptr; }
  virtual const WordPieces* wordpieces() const { return nullptr; }

  std::optional<int> find(std::string_view name) const;

  std::vector<Piece> table;
  std::vector<bool> blank;
  std::vector<bool> is_byte;  // as in the table, whose large entries a search would wait for
  std::vector<int> banned_ids;
  int bos_id = 0;
  int eos_id = 0;
  int unknown_id = 0;
  bool reads_language_tags = false;  // whether a leading >>fr<< is one piece

 protected:
  // A subclass's constructor calls this last. It derives the other members from `table`.
  void index_table();

  // Encodes each special token's name in `text` as that token, and the text between with `encode_plain`.
  std::vector<int> encode_with_special_names(
      std::string_view text,
      const std::function<void(std::string_view, std::vector<int>&)>& encode_plain) const;

 private:
  std::unordered_map<std::string_view, int> ids_;  // of the names in the table
  std::vector<int> special_ids_;                   // the longest name first
  std::string special_first_bytes_;                // the first bytes of their names
};

// Whether a character may be part of a piece that tolk learns. White space and U+2581 may not.
bool may_be_in_piece(int code, std::string_view character);

// The pieces of several characters that BPE makes of `sentences`, at most `count`, in the order of merging.
std::vector<std::string> learn_merges(std::vector<std::string> sentences, int count);

// BERT's normalisation and pre-tokenisation: the words of `text`, with one space between two. Only the flags
// of `settings` matter.
std::string bert_words(std::string_view text, const WordPieces& settings);

// Whether BERT takes a character for a whole word: punctuation, ASCII symbols, and Han if `settings` say so.
bool is_word_by_itself(int code, const WordPieces& settings);

// Drops the space before . , ! ? and English endings, as transformers does.
std::string clean_up_spaces(std::string text);

// The >>fr<< with which `text` starts, or nothing.
std::string_view leading_language_tag(std::string_view text);

}  // namespace tolk
