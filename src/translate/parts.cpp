#include "translate/parts.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "text/unicode.h"
#include "translate/piece_groups.h"

namespace tolk {
namespace {

constexpr int longest_character = 4;  // in byte pieces

// From the best place for a cut to the worst.
enum class Boundary { word, character, inside_character };

Boundary boundary_before(int id, const Vocabulary& vocabulary) {
  if (vocabulary.starts_word(id)) return Boundary::word;
  return continues_character(id, vocabulary) ? Boundary::inside_character : Boundary::character;
}

int first_cut(std::span<const int> ids, int longest, const Vocabulary& vocabulary) {
  const int size = static_cast<int>(ids.size());
  const int even_share = size / ((size + longest - 1) / longest);
  const auto cost = [&](int cut) {
    return std::pair(boundary_before(ids[cut], vocabulary), std::abs(cut - even_share));
  };
  int best = longest;
  for (int cut = longest - 1; cut > 0; --cut) {
    if (cost(cut) < cost(best)) best = cut;
  }
  return best;
}

std::vector<std::span<const int>> even_shares(std::span<const int> ids, int longest,
                                              const Vocabulary& vocabulary) {
  longest = std::max(longest, longest_character);
  std::vector<std::span<const int>> shares;
  while (std::ssize(ids) > longest) {
    shares.push_back(ids.first(first_cut(ids, longest, vocabulary)));
    ids = ids.subspan(shares.back().size());
  }
  shares.push_back(ids);
  return shares;
}

// An unknown piece decodes to nothing, but stands for text.
bool holds_text(std::span<const int> ids, const Vocabulary& vocabulary) {
  return !is_blank(vocabulary.decode(ids)) ||
         std::ranges::any_of(ids, [&](int id) { return vocabulary.is_special(id); });
}

}  // namespace

LineCutter::LineCutter(Vocabulary vocabulary, int longest, std::optional<SentenceSplitter> splitter)
    : vocabulary_(std::move(vocabulary)), longest_(longest), splitter_(std::move(splitter)) {
  const int opening = static_cast<int>(vocabulary_.opening().size());
  if (opening > 1 && opening + longest_character > longest) {
    throw Error("the prefix takes {} of the {} pieces that the model reads at a time. Give a shorter one",
                opening, longest);
  }
}

CutLine LineCutter::cut(std::string_view line) {
  // A line's own language tag goes before each of its parts.
  std::string_view text = trim(line);
  const std::string_view tag = vocabulary_.language_tag(text);
  const bool tagged = !tag.empty() && vocabulary_.find(tag);
  const Vocabulary vocabulary = tagged ? vocabulary_.with_prefix(tag) : vocabulary_;
  if (tagged) text = trim(text.substr(tag.size()));

  CutLine result;
  std::vector<int> all_ids;
  for (const std::string_view sentence : splitter_ ? splitter_->split(text) : std::vector{text}) {
    const std::vector<int> ids = vocabulary.encode(sentence);
    all_ids.insert(all_ids.end(), ids.begin(), ids.end());
    const auto shares =
        even_shares(ids, longest_ - static_cast<int>(vocabulary.opening().size()), vocabulary);
    result.too_long = result.too_long || shares.size() > 1;
    for (const std::span<const int> share : shares) {
      if (!holds_text(share, vocabulary)) continue;
      SourcePart& part = result.parts.emplace_back();
      part.ids = vocabulary.marked(share);
      part.opening = static_cast<int>(part.ids.size() - share.size()) - 1;
    }
  }
  result.unreadable = unreadable_in(line, all_ids, vocabulary);
  return result;
}

std::vector<std::string> unreadable_in(std::string_view line, std::span<const int> ids,
                                       const Vocabulary& vocabulary) {
  if (std::ranges::count(ids, vocabulary.unknown_id()) == 0) return {};
  std::vector<std::string> unknown = vocabulary.unknown_in(line);
  const std::string_view tag = vocabulary.language_tag(trim(line));
  if (!tag.empty() && !vocabulary.find(tag)) unknown.emplace(unknown.begin(), tag);
  // WordPiece also gives up on a word whose characters it knows, such as a very long one.
  if (unknown.empty()) unknown.emplace_back("a whole word");
  return unknown;
}

}  // namespace tolk
