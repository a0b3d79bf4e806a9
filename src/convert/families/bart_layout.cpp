#include "convert/families/bart_layout.h"

#include <fmt/core.h>

namespace tolk {

std::vector<KeyTable::Row> bart_key_rows(const std::string& activation, const std::string& scale_embedding) {
  return {{"dropout", "dropout", KeyTable::Kind::rate, "0.1"},
          {"*.dim", "d_model", KeyTable::Kind::size, "1024"},
          {"encoder.layers", "encoder_layers", KeyTable::Kind::layers, "12"},
          {"decoder.layers", "decoder_layers", KeyTable::Kind::layers, "12"},
          {"encoder.ffn", "encoder_ffn_dim", KeyTable::Kind::size, "4096"},
          {"decoder.ffn", "decoder_ffn_dim", KeyTable::Kind::size, "4096"},
          {"encoder.heads", "encoder_attention_heads", KeyTable::Kind::size, "16"},
          {"decoder.heads", "decoder_attention_heads", KeyTable::Kind::size, "16"},
          {"*.activation", "activation_function", KeyTable::Kind::activation, activation},
          {"*.scale_embedding", "scale_embedding", KeyTable::Kind::flag, scale_embedding}};
}

yaml::Node read_bart_keys(const KeyTable& table, const Settings& config) {
  yaml::Node keys = table.read(config);
  for (const std::string side : {"encoder", "decoder"})
    require_even_heads(config, side + "_attention_heads", keys.integer_at(side + ".heads"),
                       keys.integer_at(side + ".dim"));
  return keys;
}

void add_bart_stack(WeightTable& table, const yaml::Node& keys, const std::string& side) {
  const int dim = keys.integer_at(side + ".dim");
  const int ffn = keys.integer_at(side + ".ffn");
  for (int layer = 0; layer < keys.integer_at(side + ".layers"); ++layer) {
    const std::string ours = fmt::format("{}.layer.{}.", side, layer);
    const std::string theirs = fmt::format("model.{}.layers.{}.", side, layer);
    const auto attention = [&](const std::string& our_part, const std::string& their_part) {
      table.add_linear(our_part + ".query", {their_part + ".q_proj"}, dim, dim);
      table.add_linear(our_part + ".key_value", {their_part + ".k_proj", their_part + ".v_proj"}, dim, dim);
      table.add_linear(our_part + ".out", {their_part + ".out_proj"}, dim, dim);
      table.add_norm(our_part + ".norm", their_part + "_layer_norm", dim);
    };
    attention(ours + "self", theirs + "self_attn");
    if (side == "decoder") attention(ours + "cross", theirs + "encoder_attn");
    table.add_linear(ours + "ffn.up", {theirs + "fc1"}, dim, ffn);
    table.add_linear(ours + "ffn.down", {theirs + "fc2"}, ffn, dim);
    table.add_norm(ours + "ffn.norm", theirs + "final_layer_norm", dim);
  }
}

}  // namespace tolk
