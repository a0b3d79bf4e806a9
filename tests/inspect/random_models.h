#pragma once

#include <random>

#include "models/architectures.h"
#include "store/model_folder.h"
#include "support/files.h"

// Tiny stored models with random weights.
namespace tolk {

inline const Vocabulary& attended_pieces() {
  static const std::string_view text = "the dog sleeps and the cat waits. the dog waits and the cat sleeps";
  static const Vocabulary vocabulary = Vocabulary::learn({&text, 1}, {.size = 320}, 1);
  return vocabulary;
}

// Gains and biases too, and large enough that no head looks everywhere alike.
inline void fill_at_random(Parameters& parameters) {
  std::mt19937 random(7);
  for (float& value : parameters.values()) value = static_cast<float>(random() % 2001) / 1400 - 0.7F;
}

inline StoredModel stored_at_random(const std::string& encoder, const std::string& decoder) {
  const std::string yaml = "{encoder: " + encoder + ", decoder: " + decoder + ", tie_embeddings: target}";
  const Section keys = Section::parse(yaml, "test");
  const ModelPlan plan = read_model_plan(keys, architectures(), true);
  Model model(plan, attended_pieces().size(), attended_pieces().size());
  fill_at_random(model.parameters());
  const TemporaryFolder run;
  save_model(run / "model", {.model = keys.resolved_tree()}, {attended_pieces(), attended_pieces()},
             held_weights(model.parameters()));
  return load_model(run.path(), architectures());
}

inline StoredEncoder stored_bert_at_random() {
  const Vocabulary vocabulary(
      WordPieces{.pieces = {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "dog", "##s", "长", "江"}},
      "words");
  const Section keys =
      Section::parse("encoder: {type: bert, layers: 2, heads: 2, dim: 8, max_positions: 10}", "test");
  const ModelPlan plan = read_encoder_model_plan(keys, architectures());
  EncoderModel model(plan, vocabulary.size(), {});
  fill_at_random(model.parameters());
  const TemporaryFolder run;
  save_encoder_model(run / "model", {.model = keys.resolved_tree()}, vocabulary,
                     held_weights(model.parameters()));
  return load_encoder_model(run.path(), architectures());
}

}  // namespace tolk
