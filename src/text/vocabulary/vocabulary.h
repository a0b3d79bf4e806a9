#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// This folder is the tokeniser: it learns subword vocabularies, and turns text into ids and back. Start with
// Vocabulary below, which also defines the special tokens (BOS, EOS, UNK, [MASK]) and the source's prefix.
namespace tolk {

enum class VocabularyType { bpe, unigram, wordpiece };

struct VocabularyOptions {
  // UNK, BOS, EOS, 256 bytes, and the space.
  static constexpr int min_size = 260;

  VocabularyType type = VocabularyType::bpe;
  int size = 8000;
  bool lowercase = false;  // for wordpiece alone; it strips accents too
  double coverage = 1;  // the share of the text's characters that pieces must spell, the most frequent first
};

// Another toolkit's SentencePiece model, which only cuts text, and the table that gives the pieces their ids.
struct ImportedPieces {
  std::string model;                // the bytes of the SentencePiece file
  std::vector<std::string> pieces;  // by id; empty for a row of the embeddings that stands for nothing
  int bos_id = 0;
  int eos_id = 0;
  int unknown_id = 0;
  std::vector<int> special_ids;     // special tokens besides those three, such as T5's <extra_id_0>
  std::vector<int> banned_ids;      // what the model's own settings forbid
  std::vector<int> language_codes;  // special tokens that name a language on either side, as M2M-100's __de__
  bool language_tags = false;       // whether a leading >>fr<< is one piece, as in Marian
  bool clean_up_spaces = false;     // whether decoding drops the space before . , ! ? and in "do n't"

  bool operator==(const ImportedPieces&) const = default;
};

// The pieces of a SentencePiece file, by its own ids. `name` stands for the file in messages.
std::vector<std::string> list_sentencepieces(std::string_view model, std::string_view name);

// BERT's vocabulary. A piece that continues a word starts with ##.
struct WordPieces {
  std::vector<std::string> pieces;  // by id; empty for a row of the embeddings that stands for nothing
  bool lowercase = false;
  bool strip_accents = false;
  bool split_chinese = true;  // whether each Han character is a word
  std::string padding = "[PAD]";
  std::string unknown = "[UNK]";
  std::string start = "[CLS]";
  std::string end = "[SEP]";
  std::string mask = "[MASK]";

  bool operator==(const WordPieces&) const = default;
};

class Pieces;

// Turns text into ids and back. Copies are cheap, and threads may share one. There are three kinds:
// - tolk's own SentencePiece models have byte fallback, and so lose no character. They compose text, so
//   decode(encode(text)) is to_nfc(text).
// - ImportedPieces and WordPieces give the ids that transformers gives. They normalise text, give UNK for
//   what they lack, and read a special token's name in the text, such as [MASK], as that token.
class Vocabulary {
 public:
  // Has fewer than options.size pieces if the text allows no more, and then says so. The result does not
  // depend on `threads`. Of a large text, give it a SentenceSample.
  static Vocabulary learn(std::span<const std::string_view> sentences, const VocabularyOptions& options,
                          int threads);

  // The pieces to add for the characters of `sentences` that this vocabulary reads as UNK, or often spells in
  // bytes: those characters, and up to `most_merges` frequent longer pieces that have one.
  std::vector<std::string> missing_pieces(std::span<const std::string_view> sentences, int most_merges) const;
  // Copies with more ids after the last, and no prefix. Tags are special tokens, such as >>fr<< or __fr__.
  Vocabulary with_pieces(std::span<const std::string> pieces) const;
  Vocabulary with_tags(std::span<const std::string> tags) const;

  // `name` stands for the file in messages. The first takes what bytes() returned.
  Vocabulary(std::string bytes, std::string_view name);
  Vocabulary(ImportedPieces pieces, std::string_view name);
  Vocabulary(WordPieces pieces, std::string_view name);

  // The SentencePiece file. WordPieces have none, so theirs is empty.
  const std::string& bytes() const;
  // What this was made from. Null for another kind.
  const ImportedPieces* imported() const;
  const WordPieces* wordpieces() const;

  // Both ignore the prefix and with_bos(). Marian's two sides have the same ids, yet cut text differently.
  bool operator==(const Vocabulary& other) const;
  bool has_same_ids(const Vocabulary& other) const;

  int size() const;
  int bos_id() const;      // BOS, which a decoder reads first. In BERT it is [CLS].
  int eos_id() const;      // EOS, which ends every sentence. In BERT it is [SEP].
  int unknown_id() const;  // UNK
  std::optional<int> mask_id() const;

  // Adds no prefix and no EOS. With tolk's own pieces, only the empty text gives no ids.
  std::vector<int> encode(std::string_view text) const;
  // The distinct characters of `text` that have no piece. Slow: call it only if encode() gave UNK.
  std::vector<std::string> unknown_in(std::string_view text) const;
  // Always valid UTF-8: special tokens, and bytes that make no whole character, are left out.
  std::string decode(std::span<const int> ids) const;
  // The bytes of one piece, with the space that starts a word. decode() tidies the spaces of these.
  const std::string& spelling(int id) const;

  // A copy that puts `prefix`, such as T5's task or Marian's language tag, before every source, in place of
  // any earlier prefix. A tag that the vocabulary lacks is an Error that lists those it has.
  Vocabulary with_prefix(std::string_view prefix) const;
  // A copy with one more token at the end of its prefix.
  Vocabulary with_prefix_token(int id) const;
  // A copy whose decoder starts from another token, such as a language code.
  Vocabulary with_bos(int id) const;
  // The ids before every sentence that an encoder reads: BERT's [CLS], then the prefix. There may be none.
  const std::vector<int>& prefix_ids() const { return prefix_ids_; }
  // What an encoder reads: the prefix ids, `ids` and EOS. A language tag that starts `ids` replaces the
  // prefix.
  std::vector<int> with_special_tokens(std::span<const int> ids) const;

  // The >>fr<< with which `text` starts, if this vocabulary reads such tags. Else empty.
  std::string_view language_tag(std::string_view text) const;
  // All such tags that the vocabulary has.
  std::vector<std::string> language_tags() const;

  // Empty unless the model is told its source and target language by codes. See store/language_codes.h.
  std::span<const int> language_codes() const;

  // A piece's name as the vocabulary's files show it, such as "▁dog", "##s", "<0xF0>" or "</s>".
  const std::string& piece(int id) const;
  std::optional<int> find(std::string_view piece) const;

  // Whether the id is a special token, UNK included, or has no piece. These decode to nothing.
  bool is_special(int id) const;
  bool starts_word(int id) const;
  // The ids that search must never choose: NUL, pieces with a line break, and special tokens other than EOS.
  // For an imported model, only the special tokens that its settings ban are banned, so that it translates as
  // it did. Bytes can still spell U+0085, U+2028 and U+2029: see line_breaks_to_spaces().
  const std::vector<int>& banned_ids() const;
  // Whether the piece alone decodes to nothing but white space, as special tokens and bytes from 0x80 up do.
  bool is_blank(int id) const;
  // The value of a byte piece.
  std::optional<unsigned char> byte(int id) const;

 private:
  explicit Vocabulary(std::shared_ptr<const Pieces> pieces);

  std::shared_ptr<const Pieces> pieces_;
  std::vector<int> prefix_ids_;
  int bos_id_;
};

}  // namespace tolk
