#include "translate/alignment/alignment.h"

#include <algorithm>

#include "translate/alignment/piece_groups.h"

namespace tolk {
namespace {

std::vector<PieceGroup> visible_words(std::span<const int> ids, const Vocabulary& vocabulary) {
  std::vector<PieceGroup> words = group_words(ids, vocabulary);
  std::erase_if(words, [](const PieceGroup& word) { return word.is_special || word.text.empty(); });
  return words;
}

// The last layer but one follows the words best: docs/translating.md has the measurements.
std::vector<std::vector<float>> aligning_attention(const AttentionRecord& record) {
  const std::vector<int> layers = layers_of(record, AttentionRole::cross);
  return mean_of_heads(
      record.at({AttentionRole::cross, layers[std::max<std::size_t>(layers.size(), 2) - 2]}));
}

}  // namespace

void WordAlignment::append(const WordAlignment& next) {
  for (const auto& [source, target] : next.links) {
    links.emplace_back(source_words.size() + source, target_words.size() + target);
  }
  source_words.insert(source_words.end(), next.source_words.begin(), next.source_words.end());
  target_words.insert(target_words.end(), next.target_words.begin(), next.target_words.end());
}

WordAlignment align_words(const AttentionRecord& record, std::span<const int> source, int prefix_length,
                          std::span<const int> target, const Vocabularies& vocabularies) {
  std::vector<PieceGroup> columns = visible_words(source.subspan(prefix_length), vocabularies.source);
  const std::vector<PieceGroup> rows = visible_words(target, vocabularies.target);
  WordAlignment alignment;
  for (PieceGroup& word : columns) {
    alignment.source_words.push_back(word.text);
    word.begin += prefix_length;
    word.end += prefix_length;
  }
  for (const PieceGroup& word : rows) alignment.target_words.push_back(word.text);
  if (columns.empty()) return alignment;

  const auto weights = pool_weights(aligning_attention(record), rows, columns);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    alignment.links.emplace_back(std::ranges::max_element(weights[row]) - weights[row].begin(), row);
  }
  return alignment;
}

}  // namespace tolk
