// Adds pieces to a vocabulary. They take the ids after its last, so a model's embeddings only gain rows.
#include <fmt/ranges.h>
#include <sentencepiece_processor.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <set>

#include "base/error.h"
#include "text/characters.h"
#include "text/unicode.h"
#include "text/vocabulary/pieces.h"
#include "text/vocabulary/sentencepiece_proto.h"

namespace tolk {
namespace {

constexpr std::string_view extended_vocabulary = "the extended vocabulary";

// A piece that is seen less often cannot be learned well. Only a character that would be UNK is added anyway.
constexpr int fewest_uses = 20;

using TextCounts = std::map<std::string, int, std::less<>>;

// The vocabulary has loaded the same bytes, so this cannot fail.
std::unique_ptr<sentencepiece::SentencePieceProcessor> processor_of(const Vocabulary& vocabulary) {
  auto processor = std::make_unique<sentencepiece::SentencePieceProcessor>();
  processor->LoadFromSerializedProto(vocabulary.bytes()).IgnoreError();
  return processor;
}

// What a vocabulary cannot spell in a text, after its own normalisation.
class Gaps {
 public:
  explicit Gaps(const Vocabulary& vocabulary)
      : vocabulary_(vocabulary), processor_(processor_of(vocabulary)) {}

  void add(std::string_view sentence) {
    for (const std::string& name : processor_->EncodeAsPieces(to_nfc(sentence))) {
      if (name.starts_with(space_symbol)) end_word();
      const std::optional<int> id = vocabulary_.find(name);
      const bool is_byte = id && vocabulary_.byte(*id);
      word_ += is_byte ? vocabulary_.spelling(*id) : name;
      if (is_byte) {
        bytes_ += vocabulary_.spelling(*id);
      } else if (!id && processor_->IsUnknown(processor_->PieceToId(name))) {
        unknown_ += name;
      } else if (!id) {
        needed_.insert(name);  // Marian's table of ids may lack a piece of its SentencePiece file
      }
    }
    end_word();
  }

  std::vector<std::string> pieces(int most_merges) const {
    std::set<std::string> singles = needed_;
    for (const auto& [character, count] : characters_) {
      if (count >= fewest_uses) singles.insert(character);
    }
    std::vector<std::string> all(singles.begin(), singles.end());
    for (std::string& merge : frequent_merges(most_merges)) {
      if (!singles.contains(merge)) all.push_back(std::move(merge));
    }
    return all;
  }

 private:
  void end_word() {
    bool lacks_any = false;
    const auto note = [&](std::string_view text, bool is_unknown) {
      for_each_character(text, [&](int code, std::string_view character) {
        if (!may_be_in_piece(code, character)) return;
        lacks_any = true;
        ++characters_[std::string(character)];
        if (is_unknown) needed_.emplace(character);
      });
    };
    note(std::exchange(unknown_, {}), true);
    note(std::exchange(bytes_, {}), false);
    if (lacks_any) ++words_[word_];
    word_.clear();
  }

  // Each has a missing character, so that all other text is cut as it was.
  std::vector<std::string> frequent_merges(int most) const {
    if (words_.empty()) return {};
    std::vector<std::string> text;
    for (const auto& [word, count] : words_)
      text.insert(text.end(), count, boost::replace_all_copy(word, space_symbol, ""));
    std::vector<std::string> merges = learn_merges(std::move(text), most);
    TextCounts uses;
    std::size_t longest = 0;
    for (const std::string& merge : merges) {
      bool is_new = false;
      for_each_character(merge,
                         [&](int, std::string_view character) { is_new |= characters_.contains(character); });
      if (is_new) uses[merge] = 0;
      longest = std::max(longest, merge.size());
    }
    for (const auto& [word, count] : words_) {
      for (std::size_t begin = 0; begin < word.size(); ++begin) {
        for (std::size_t size = 1; size <= std::min(longest, word.size() - begin); ++size) {
          const auto found = uses.find(std::string_view(word).substr(begin, size));
          if (found != uses.end()) found->second += count;
        }
      }
    }
    std::erase_if(merges, [&](const std::string& merge) { return uses[merge] < fewest_uses; });
    return merges;
  }

  const Vocabulary& vocabulary_;
  std::unique_ptr<sentencepiece::SentencePieceProcessor> processor_;
  std::set<std::string> needed_;  // those without which some text is UNK
  TextCounts characters_;         // that have no piece
  TextCounts words_;              // that have such a character
  std::string word_;              // the one being read, with its parts that are unknown or in bytes
  std::string unknown_;
  std::string bytes_;
};

}  // namespace

std::vector<std::string> Vocabulary::missing_pieces(std::span<const std::string_view> sentences,
                                                    int most_merges) const {
  if (wordpieces() != nullptr) throw Error("BERT's vocabulary cannot be extended. Remove vocabulary.extend");
  Gaps gaps(*this);
  for (const std::string_view sentence : sentences) gaps.add(sentence);
  return gaps.pieces(most_merges);
}

// The new pieces score just under all others, in their order. BPE then merges them last, and a unigram model
// takes as few of them as it can.
Vocabulary Vocabulary::with_pieces(std::span<const std::string> pieces) const {
  if (pieces.empty()) return Vocabulary(pieces_);
  const auto processor = processor_of(*this);
  float score = -1;
  for (int id = 0; id < processor->GetPieceSize(); ++id) score = std::min(score, processor->GetScore(id));
  std::string file = bytes();
  for (const std::string& piece : pieces) {
    score = std::nextafter(score, std::numeric_limits<float>::lowest());
    if (processor->IsUnknown(processor->PieceToId(piece)))
      file += proto_piece(piece, score, PieceType::normal);
  }
  if (imported() == nullptr) return {std::move(file), extended_vocabulary};
  ImportedPieces settings = *imported();
  settings.model = std::move(file);
  std::ranges::copy_if(pieces, std::back_inserter(settings.pieces),
                       [&](const std::string& piece) { return !find(piece); });
  return {std::move(settings), extended_vocabulary};
}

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
    const auto id = static_cast<int>(settings.pieces.size());
    (tag.starts_with("__") ? settings.language_codes : settings.special_ids).push_back(id);
    settings.banned_ids.push_back(id);
    settings.pieces.push_back(tag);
    settings.language_tags |= !leading_language_tag(tag).empty();
  }
  return {std::move(settings), extended_vocabulary};
}

}  // namespace tolk
