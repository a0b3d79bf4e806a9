#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "encode/encoder_runner.h"
#include "encode/joint_filling.h"

// Formats the line that fill-mask, classify and embed print for one input, without its line end. An empty
// result stands for a blank input line.
namespace tolk {

// Pieces and their probabilities, with `separator` between two masks.
std::string mask_predictions_text(std::span<const MaskPredictions> masks, const Vocabulary& vocabulary,
                                  char separator);
std::string mask_predictions_json(std::span<const MaskPredictions> masks, const Vocabulary& vocabulary);

// The pieces of each filling and their joint probability, with `separator` between two fillings.
std::string mask_fillings_text(std::span<const MaskFilling> fillings, const Vocabulary& vocabulary,
                               char separator);
std::string mask_fillings_json(std::span<const MaskFilling> fillings, const Vocabulary& vocabulary);

// The `top` likeliest labels, each with its probability.
std::string labels_text(std::span<const float> probabilities, std::span<const std::string> labels, int top);
std::string labels_json(std::string_view text, std::span<const float> probabilities,
                        std::span<const std::string> labels, int top);

std::string next_sentence_text(std::span<const float> probabilities);
std::string next_sentence_json(std::string_view text, std::span<const float> probabilities);

std::string text_vector_json(std::string_view text, std::span<const float> vector);
std::string token_vectors_json(std::string_view text, std::span<const int> ids, const Vocabulary& vocabulary,
                               std::span<const float> vectors);
// The index line for token vectors that are written to a .npy file, from `first_row` on.
std::string token_rows_json(std::string_view text, std::span<const int> ids, const Vocabulary& vocabulary,
                            std::size_t first_row);

}  // namespace tolk
