#pragma once

#include "convert/families/key_table.h"
#include "convert/families/tied_weights.h"

// transformers gives Marian and M2M-100 the names that BART's settings and weights have.
namespace tolk {

// The two fallbacks are where the families' defaults differ.
std::vector<KeyTable::Row> bart_key_rows(const std::string& activation, const std::string& scale_embedding);

// KeyTable::read(), with a check of both sides' heads.
yaml::Node read_bart_keys(const KeyTable& table, const Settings& config);

inline const EmbeddingNames bart_embeddings = {"model.shared.weight", "model.encoder.embed_tokens.weight",
                                               "model.decoder.embed_tokens.weight"};

// Adds the layers of "encoder" or "decoder".
void add_bart_stack(WeightTable& table, const yaml::Node& keys, const std::string& side);

}  // namespace tolk
