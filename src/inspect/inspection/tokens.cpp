#include "inspect/inspection/tokens.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/printable.h"
#include "text/characters.h"
#include "text/sentences.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// 0 if either vector is all zeros.
float cosine(std::span<const float> a, std::span<const float> b) {
  const auto dot = [](auto x, auto y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); };
  const double lengths = std::sqrt(dot(a, a) * dot(b, b));
  return lengths == 0 ? 0 : static_cast<float>(dot(a, b) / lengths);
}

RepeatedToken compare_tokens(const Inspection& inspection, TokenPlace first, TokenPlace second) {
  const InspectedSide& a = inspection.sentences[first.sentence].source;
  const InspectedSide& b = inspection.sentences[second.sentence].source;
  RepeatedToken pair = {a.ids[first.position], first, second};
  for (std::size_t stage = 0; stage < a.trace.stages.size(); ++stage) {
    pair.cosines.emplace_back(a.trace.stages[stage].name,
                              cosine(a.trace.stages[stage].vectors[first.position],
                                     b.trace.stages[stage].vectors[second.position]));
  }
  return pair;
}

}  // namespace

std::string token_label(int id, const Vocabulary& vocabulary) {
  const std::string& piece = vocabulary.piece(id);
  if (piece.empty()) return "#" + std::to_string(id);
  if (vocabulary.is_special(id) || vocabulary.byte(id).value_or(0) >= 0x80) return printable(piece);
  const std::string text = printable(trim(vocabulary.spelling(id)));
  if (is_blank(text)) return "␣";
  bool starts_with_letter = false;
  for_each_character(text, [&](int code, std::string_view character) {
    if (character.data() == text.data()) starts_with_letter = u_isalnum(code) != 0;
  });
  return starts_with_letter && !vocabulary.starts_word(id) && !has_unspaced_character(text) ? "·" + text
                                                                                            : text;
}

std::vector<RepeatedToken> repeated_tokens(const Inspection& inspection) {
  std::vector<RepeatedToken> within;
  std::vector<RepeatedToken> across;
  std::map<int, std::vector<int>> in_first;  // the positions of each id
  for (int sentence = 0; sentence < std::ssize(inspection.sentences); ++sentence) {
    const std::vector<int>& ids = inspection.sentences[sentence].source.ids;
    std::map<int, std::vector<int>> seen;
    for (int position = 0; position < std::ssize(ids); ++position) {
      if (inspection.vocabularies.source.is_special(ids[position])) continue;
      std::vector<int>& earlier = seen[ids[position]];
      const TokenPlace here = {sentence, position};
      if (!earlier.empty()) within.push_back(compare_tokens(inspection, {sentence, earlier.back()}, here));
      if (const std::vector<int>& others = in_first[ids[position]]; earlier.size() < others.size())
        across.push_back(compare_tokens(inspection, {0, others[earlier.size()]}, here));
      earlier.push_back(position);
    }
    if (sentence == 0) in_first = std::move(seen);
  }
  within.insert(within.end(), across.begin(), across.end());
  return within;
}

}  // namespace tolk
