#include "text/vocabulary/pieces.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "text/unicode.h"

namespace tolk {

const std::string& Pieces::bytes() const {
  static const std::string none;
  return none;
}

std::optional<int> Pieces::find(std::string_view name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

void Pieces::index_table() {
  ids_.reserve(table.size());
  for (int id = 0; id < std::ssize(table); ++id) {
    Piece& piece = table[id];
    piece.special = piece.special || piece.name.empty();
    if (piece.special) piece.text.clear();
    blank.push_back(is_blank(piece.is_byte ? drop_invalid_utf8(piece.text) : piece.text));
    is_byte.push_back(piece.is_byte);
    const bool unwanted =
        piece.banned || piece.name.empty() || piece.text.starts_with('\0') || has_line_break(piece.text);
    if (unwanted && id != eos_id) banned_ids.push_back(id);
    if (piece.name.empty()) continue;
    ids_[piece.name] = id;
    if (!piece.special) continue;
    special_ids_.push_back(id);
    if (special_first_bytes_.find(piece.name.front()) == std::string::npos)
      special_first_bytes_ += piece.name.front();
  }
  std::ranges::sort(special_ids_, std::greater(), [&](int id) { return table[id].name.size(); });
}

std::vector<int> Pieces::encode_with_special_names(
    std::string_view text,
    const std::function<void(std::string_view, std::vector<int>&)>& encode_plain) const {
  std::vector<int> ids;
  for (std::size_t at = 0; (at = text.find_first_of(special_first_bytes_, at)) != std::string_view::npos;) {
    const auto special = std::ranges::find_if(
        special_ids_, [&](int id) { return text.substr(at).starts_with(table[id].name); });
    if (special == special_ids_.end()) {
      ++at;
      continue;
    }
    encode_plain(text.substr(0, at), ids);
    ids.push_back(*special);
    text.remove_prefix(std::exchange(at, 0) + table[*special].name.size());
  }
  encode_plain(text, ids);
  return ids;
}

std::string clean_up_spaces(std::string text) {
  for (const std::string_view spaced :
       {" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're"}) {
    if (text.find(spaced) != std::string::npos) boost::replace_all(text, spaced, trim(spaced));
  }
  return text;
}

std::string_view leading_language_tag(std::string_view text) {
  const std::size_t end = text.starts_with(">>") ? text.find("<<") : std::string_view::npos;
  return end == std::string_view::npos ? std::string_view() : text.substr(0, end + 2);
}

}  // namespace tolk
