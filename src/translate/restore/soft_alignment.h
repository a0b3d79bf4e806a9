#pragma once

#include <functional>
#include <span>
#include <vector>
#include "nn/model.h"
#include "store/vocabulary_files.h"
#include "translate/protect/masked_source.h"
#include "translate/words/words.h"

namespace tolk {

// The soft alignment of a translation's pieces to its source's.
struct PieceAlignment {
  std::vector<int> source;  // without the prefix and special tokens, as is the target
  std::vector<int> target;
  std::vector<std::vector<float>> weights;  // [target][source]; a row sums to 1 at most
};

// Aligns by the model's attention. A model with fewer than two layers of attention is instead shown the
// source without each word in turn, to see which pieces become less likely. `source` has its prefix and EOS.
PieceAlignment align_pieces(Context& ctx, const Model& model, const Vocabularies& vocabularies,
                            std::span<const int> source, int prefix_length, std::span<const int> target);

// Fills in Word::alignment for a hypothesis's words, by pooling the alignment of its pieces.
void align_to_source(Words& words, const MaskedSource& source, const PieceAlignment& links,
                     const Vocabularies& vocabularies);

// The alignment of a word that translates exactly one source word.
std::vector<float> one_hot_alignment(std::size_t source_word, std::size_t source_words);

// For aligned_gap(): how much it counts that the gap directly follows the translation of the previous source
// word, and that it directly precedes that of the next.
struct GapWeights {
  float previous = 1;
  float next = 1;
};

// Projects a place between source words onto the translation. The place lies after the source words before
// `left_end`, and before those from `right_begin` on. Gap i is the one before words[i]. The result is among
// the gaps from room.begin to room.end, both included, that `is_free` allows.
std::size_t aligned_gap(const Words& words, std::size_t left_end, std::size_t right_begin, GapWeights weights,
                        Extent room, const std::function<bool(std::size_t)>& is_free);

}  // namespace tolk
