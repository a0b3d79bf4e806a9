#include "translate/restore/soft_alignment.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include "translate/alignment/forced.h"
#include "translate/alignment/piece_groups.h"

namespace tolk {
namespace {

// `probabilities` are those of the target's pieces, given the whole source.
void align_by_leaving_out(Context& ctx, const Model& model, const Vocabularies& vocabularies,
                          std::span<const int> source, int prefix_length,
                          std::span<const double> probabilities, PieceAlignment& pieces) {
  pieces.weights.assign(pieces.target.size(), std::vector<float>(pieces.source.size()));
  for (const PieceGroup& word : group_words(pieces.source, vocabularies.source)) {
    std::vector<int> rest(source.begin(), source.end());
    rest.erase(rest.begin() + prefix_length + word.begin, rest.begin() + prefix_length + word.end);
    const std::vector<double> without =
        force_translation(ctx, model, vocabularies.target, rest, pieces.target, nullptr);
    for (std::size_t piece = 0; piece < pieces.target.size(); ++piece) {
      const double loss = std::log(probabilities[piece] + 1e-30) - std::log(without[piece] + 1e-30);
      std::fill_n(pieces.weights[piece].begin() + word.begin, word.size(), std::max(0.0, loss) / word.size());
    }
  }
  // A piece that no word matters to keeps small weights.
  for (std::vector<float>& row : pieces.weights) {
    const float total = std::accumulate(row.begin(), row.end(), 1.0F);
    for (float& weight : row) weight /= total;
  }
}

// The upper layers look at a source word while they predict its translation. In a plain Transformer the first
// layer does so one step later, when it reads that translation (Chen et al. 2020), and their product is
// sharper than either. With another mixer, or without an encoder, the first layer would only mislead.
std::vector<std::vector<float>> combined_attention(const AttentionRecord& record, const Model& model) {
  constexpr float floor = 0.01F;
  const bool first_helps = !model.is_decoder_only() && record.contains({AttentionRole::decoder_self, 0});
  std::vector<std::vector<std::vector<float>>> layers;
  for (const int layer : layers_of(record, AttentionRole::cross))
    layers.push_back(mean_of_heads(record.at({AttentionRole::cross, layer})));
  std::vector<std::vector<float>> weights = layers.front();
  weights.pop_back();  // that of EOS
  for (std::size_t piece = 0; piece < weights.size(); ++piece) {
    std::vector<float>& row = weights[piece];
    for (std::size_t key = 0; key < row.size(); ++key) {
      float upper = 0;
      for (const auto& layer : std::span(layers).subspan(1)) upper += layer[piece][key] / (layers.size() - 1);
      row[key] = first_helps ? (upper + floor) * (layers.front()[piece + 1][key] + floor) : upper;
    }
  }
  return weights;
}

std::size_t visible_bytes(std::string_view text) { return text.size() - std::ranges::count(text, ' '); }

// The pieces of each word. They are matched by counting bytes other than spaces, in proportion where the
// vocabulary has normalised the text.
std::vector<PieceGroup> pieces_of(const Words& words, std::span<const int> ids,
                                  const Vocabulary& vocabulary) {
  std::vector<std::size_t> ends;
  std::size_t piece_bytes = 0;
  for (const int id : ids)
    ends.push_back(piece_bytes += vocabulary.is_special(id) ? 2 : visible_bytes(vocabulary.spelling(id)));
  std::size_t word_bytes = 0;
  for (const Word& word : words) word_bytes += visible_bytes(word.text);
  const auto piece_at = [&](std::size_t byte) {
    const auto found = std::ranges::upper_bound(ends, byte * piece_bytes / word_bytes);
    return static_cast<int>(std::min(found - ends.begin(), std::ssize(ends) - 1));
  };
  std::vector<PieceGroup> groups;
  std::size_t byte = 0;
  for (const Word& word : words) {
    const int first = piece_at(byte);
    byte += visible_bytes(word.text);
    groups.push_back({first, word.text.empty() ? first : piece_at(byte - 1) + 1});
  }
  return groups;
}

}  // namespace

PieceAlignment align_pieces(Context& ctx, const Model& model, const Vocabularies& vocabularies,
                            std::span<const int> source, int prefix_length, std::span<const int> target) {
  PieceAlignment pieces = {{source.begin() + prefix_length, source.end() - 1},
                           {target.begin(), target.end()}};
  AttentionRecord record;
  const std::vector<double> probabilities =
      force_translation(ctx, model, vocabularies.target, source, target, &record);
  // A lone layer, such as a recurrent decoder's, often looks a word ahead.
  if (layers_of(record, AttentionRole::cross).size() < 2) {
    align_by_leaving_out(ctx, model, vocabularies, source, prefix_length, probabilities, pieces);
    return pieces;
  }
  pieces.weights = combined_attention(record, model);
  for (std::vector<float>& row : pieces.weights) {
    row = {row.begin() + prefix_length, row.end() - 1};
    const float total = std::accumulate(row.begin(), row.end(), 1e-9F);
    for (float& weight : row) weight /= total;
  }
  return pieces;
}

std::vector<float> one_hot_alignment(std::size_t source_word, std::size_t source_words) {
  std::vector<float> alignment(source_words);
  alignment[source_word] = 1;
  return alignment;
}

void align_to_source(Words& words, const MaskedSource& source, const PieceAlignment& links,
                     const Vocabularies& vocabularies) {
  Words read = words_at(source.text, source.words());
  for (const MaskedItem& item : source.items) {
    if (item.is_hidden) read[item.word].text.clear();
  }
  std::vector<std::vector<float>> weights =
      pool_weights(links.weights, pieces_of(words, links.target, vocabularies.target),
                   pieces_of(read, links.source, vocabularies.source));
  // Starting above zero keeps a source word that nothing attends to from gaining by the normalisation.
  std::vector<float> received(read.size(), 0.1F);
  for (std::size_t target = 0; target < words.size(); ++target) {
    // A weak prior for the diagonal: without other evidence, a word is taken to stay where it was.
    for (std::size_t column = 0; column < read.size(); ++column) {
      const float distance = (column + 0.5F) - (target + 0.5F) * read.size() / words.size();
      weights[target][column] += 0.01F / (1 + distance * distance);
      received[column] += weights[target][column];
    }
  }
  // A placeholder or a number that was found has no other translation, and neither has a hidden one.
  std::vector<bool> is_closed(read.size());
  for (const MaskedItem& item : source.items) is_closed[item.word] = item.is_hidden;
  for (const Word& word : words) {
    if (word.item >= 0 && source.items[word.item].item->term == nullptr)
      is_closed[source.items[word.item].word] = true;
  }
  for (std::size_t target = 0; target < words.size(); ++target) {
    // Some source words draw attention from everywhere, so each column is normalised before each row.
    std::vector<float>& row = weights[target];
    for (std::size_t column = 0; column < row.size(); ++column) row[column] /= received[column];
    const float total = std::accumulate(row.begin(), row.end(), 0.0F);
    for (std::size_t column = 0; column < row.size(); ++column)
      row[column] = is_closed[column] ? 0 : row[column] / total;
    Word& word = words[target];
    word.alignment =
        word.item >= 0 ? one_hot_alignment(source.items[word.item].word, read.size()) : std::move(row);
  }
}

// A gap is good if few links cross it, and if its neighbours are those of the place in the source.
std::size_t aligned_gap(const Words& words, std::size_t left_end, std::size_t right_begin, GapWeights weights,
                        Extent room, const std::function<bool(std::size_t)>& is_free) {
  if (words.empty() || left_end == 0) return room.begin;
  const std::size_t source_words = words.front().alignment.size();
  if (right_begin == source_words && weights.previous <= weights.next) return room.end;
  std::size_t best = room.end;
  float best_score = -std::numeric_limits<float>::infinity();
  float order = 0;
  for (std::size_t gap = room.begin; gap <= room.end; ++gap) {
    if (gap > room.begin)
      order += (alignment_weight(words[gap - 1], {0, left_end}) -
                alignment_weight(words[gap - 1], {right_begin, source_words})) /
               2;
    float score = order;
    if (gap > 0) score += weights.previous * words[gap - 1].alignment[left_end - 1];
    if (gap < words.size() && right_begin < source_words)
      score += weights.next * words[gap].alignment[right_begin];
    // A gap inside a word such as "e-mail" or "it's" is a poor place for markup.
    if (gap > 0 && gap < words.size() && words[gap].space.empty() && is_content(words[gap])) score -= 1;
    if (score > best_score && is_free(gap)) std::tie(best, best_score) = std::pair(gap, score);
  }
  return best;
}

}  // namespace tolk
