#include "translate/parts.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

namespace tolk {
namespace {

// From the best place for a cut to the worst.
enum class Boundary { word, character, inside_character };

Boundary boundary_before(int id, const Vocabulary& vocabulary) {
  if (vocabulary.piece(id).starts_with("▁")) return Boundary::word;
  const std::optional<unsigned char> byte = vocabulary.byte(id);
  return byte && (*byte & 0xC0) == 0x80 ? Boundary::inside_character : Boundary::character;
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

}  // namespace

std::vector<std::span<const int>> cut_into_parts(std::span<const int> ids, int longest,
                                                 const Vocabulary& vocabulary) {
  constexpr int longest_character = 4;
  longest = std::max(longest, longest_character);
  std::vector<std::span<const int>> parts;
  while (std::ssize(ids) > longest) {
    parts.push_back(ids.first(first_cut(ids, longest, vocabulary)));
    ids = ids.subspan(parts.back().size());
  }
  parts.push_back(ids);
  return parts;
}

}  // namespace tolk
