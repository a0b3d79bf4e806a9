#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tolk {

enum class VocabularyType { bpe, unigram };

struct VocabularyOptions {
  // The unknown, start and end marks, 256 bytes, and the space.
  static constexpr int min_size = 260;

  VocabularyType type = VocabularyType::bpe;
  int size = 8000;
};

// Subword pieces that lose no character: one without a piece is spelled in bytes. Text is composed (NFC)
// here and nowhere else, so every model sees it so, and decode(encode(text)) is to_nfc(text).
// Copies are cheap, and threads may share one.
class Vocabulary {
 public:
  // Has fewer than options.size pieces if the text allows no more, and then says so. The result does not
  // depend on `threads`.
  static Vocabulary learn(std::span<const std::string_view> sentences, const VocabularyOptions& options,
                          int threads);

  // From what bytes() returned: a SentencePiece model. `name` stands for the file in messages.
  Vocabulary(std::string bytes, std::string_view name);
  const std::string& bytes() const;

  int size() const;
  int start_id() const;
  int end_id() const;

  // Without the end mark. Only the empty text has no pieces.
  std::vector<int> encode(std::string_view text) const;
  // Always valid UTF-8: marks, and bytes that make no whole character, are left out.
  std::string decode(std::span<const int> ids) const;

  // As SentencePiece shows it, such as "▁dog", "<0xF0>" or "</s>".
  const std::string& piece(int id) const;

  // What a translation must never hold: the unknown and start marks, NUL, and pieces with a line break.
  // Bytes can still spell U+0085, U+2028 and U+2029: see line_breaks_to_spaces.
  const std::vector<int>& banned_ids() const;
  // Whether the piece alone decodes to nothing but white space. Marks do, and bytes from 0x80 up.
  bool is_blank(int id) const;
  // The value of a byte piece.
  std::optional<unsigned char> byte(int id) const;

 private:
  struct Pieces;
  std::shared_ptr<const Pieces> pieces_;
};

}  // namespace tolk
