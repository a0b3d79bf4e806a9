#include "text/vocabulary/vocabulary.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "text/characters.h"
#include "text/unicode.h"
#include "text/vocabulary/pieces.h"

namespace tolk {
namespace {

template <class Settings>
bool same_or_both_absent(const Settings* one, const Settings* other) {
  return one == other || (one != nullptr && other != nullptr && *one == *other);
}

[[noreturn]] void refuse_language_tag(std::string_view tag, const std::vector<std::string>& known) {
  if (known.empty())
    throw Error("the model has no language tags, so it cannot read {}. Leave the tag out", tag);
  throw Error("the model does not know the language tag {}. Use one of {}", tag, fmt::join(known, " "));
}

}  // namespace

Vocabulary::Vocabulary(std::shared_ptr<const Pieces> pieces)
    : pieces_(std::move(pieces)), bos_id_(pieces_->bos_id) {
  if (wordpieces() != nullptr) prefix_ids_.push_back(bos_id());
}

const std::string& Vocabulary::bytes() const { return pieces_->bytes(); }

const ImportedPieces* Vocabulary::imported() const { return pieces_->imported(); }

const WordPieces* Vocabulary::wordpieces() const { return pieces_->wordpieces(); }

bool Vocabulary::operator==(const Vocabulary& other) const {
  return bytes() == other.bytes() && same_or_both_absent(imported(), other.imported()) &&
         same_or_both_absent(wordpieces(), other.wordpieces());
}

bool Vocabulary::has_same_ids(const Vocabulary& other) const {
  return std::ranges::equal(pieces_->table, other.pieces_->table, {}, &Piece::name, &Piece::name);
}

int Vocabulary::size() const { return static_cast<int>(pieces_->table.size()); }

int Vocabulary::bos_id() const { return bos_id_; }

int Vocabulary::eos_id() const { return pieces_->eos_id; }

int Vocabulary::unknown_id() const { return pieces_->unknown_id; }

std::optional<int> Vocabulary::mask_id() const {
  return wordpieces() == nullptr ? std::nullopt : find(wordpieces()->mask);
}

std::vector<int> Vocabulary::encode(std::string_view text) const { return pieces_->encode(text); }

std::vector<std::string> Vocabulary::unknown_in(std::string_view text) const {
  std::vector<std::string> unknown;
  std::set<int> seen;
  for_each_character(text, [&](int code, std::string_view character) {
    if (seen.insert(code).second && std::ranges::count(encode(character), unknown_id()) > 0)
      unknown.emplace_back(character);
  });
  return unknown;
}

std::string Vocabulary::decode(std::span<const int> ids) const {
  std::string joined;
  for (const int id : ids) joined += pieces_->table[id].text;
  return drop_invalid_utf8(pieces_->post_process(joined));
}

const std::string& Vocabulary::spelling(int id) const { return pieces_->table[id].text; }

Vocabulary Vocabulary::with_prefix(std::string_view prefix) const {
  prefix = trim(prefix);
  if (const std::string_view tag = language_tag(prefix); !tag.empty() && !find(tag)) {
    refuse_language_tag(tag, language_tags());
  }
  Vocabulary copy(pieces_);
  for (const int id : encode(prefix)) copy.prefix_ids_.push_back(id);
  return copy;
}

Vocabulary Vocabulary::with_prefix_token(int id) const {
  Vocabulary copy = *this;
  copy.prefix_ids_.push_back(id);
  return copy;
}

Vocabulary Vocabulary::with_bos(int id) const {
  Vocabulary copy = *this;
  copy.bos_id_ = id;
  return copy;
}

std::vector<int> Vocabulary::with_special_tokens(std::span<const int> ids) const {
  std::vector<int> all;
  if (ids.empty() || language_tag(piece(ids.front())).empty()) all = prefix_ids_;
  all.insert(all.end(), ids.begin(), ids.end());
  all.push_back(eos_id());
  return all;
}

std::string_view Vocabulary::language_tag(std::string_view text) const {
  return pieces_->reads_language_tags ? leading_language_tag(text) : std::string_view();
}

std::vector<std::string> Vocabulary::language_tags() const {
  std::vector<std::string> tags;
  for (const Piece& entry : pieces_->table) {
    if (!language_tag(entry.name).empty()) tags.push_back(entry.name);
  }
  return tags;
}

std::span<const int> Vocabulary::language_codes() const {
  return imported() != nullptr ? std::span(imported()->language_codes) : std::span<const int>();
}

const std::string& Vocabulary::piece(int id) const { return pieces_->table[id].name; }

std::optional<int> Vocabulary::find(std::string_view piece) const { return pieces_->find(piece); }

bool Vocabulary::is_special(int id) const { return pieces_->table[id].special; }

bool Vocabulary::starts_word(int id) const { return pieces_->table[id].starts_word; }

const std::vector<int>& Vocabulary::banned_ids() const { return pieces_->banned_ids; }

bool Vocabulary::is_blank(int id) const { return pieces_->blank[id]; }

std::optional<unsigned char> Vocabulary::byte(int id) const {
  return pieces_->is_byte[id] ? std::optional<unsigned char>(pieces_->table[id].text.front()) : std::nullopt;
}

}  // namespace tolk
