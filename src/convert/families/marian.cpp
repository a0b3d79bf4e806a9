// Marian's Transformer, as transformers has it for the OPUS-MT models.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/log.h"
#include "convert/families/bart_layout.h"
#include "convert/families/families.h"
#include "convert/families/generation.h"
#include "convert/tokenizers/joint_vocabulary.h"
#include "text/language_tags.h"
#include "text/unicode.h"

namespace tolk {
namespace {

const KeyTable marian_keys = {
    .rows = bart_key_rows("gelu", "false"),
    .our_constants = {{"*.type", "transformer"},
                      {"*.mixer", "attention"},
                      {"*.kv_heads", "auto"},
                      {"*.norm", "post"},
                      {"*.norm_type", "layer"},
                      {"*.norm_epsilon", "1e-5"},
                      {"*.biases", "true"},
                      {"*.gated", "false"},
                      {"*.scale_attention", "true"},
                      {"*.positions", "sinusoidal"},
                      {"decoder.scale_output", "false"}},
    .their_constants = {{"is_encoder_decoder", "true"},
                        {"normalize_before", "false"},
                        {"normalize_embedding", "false"},
                        {"add_final_layer_norm", "false"},
                        {"static_position_embeddings", "true"},
                        {"architectures", R"(["MarianMTModel"])"}},
    .derived = {"*.attention_dropout", "*.head_dim", "decoder.zero_start", "tie_embeddings", "output_bias"},
};

constexpr const char* marian_bias = "final_logits_bias";

WeightTable marian_weights(const yaml::Node& keys, const Vocabularies& vocabularies) {
  WeightTable table;
  bart_embeddings.add_to(table, keys.text_at("tie_embeddings"), vocabularies.source.size(),
                         vocabularies.target.size(), keys.integer_at("encoder.dim"));
  if (keys.flag_at("output_bias")) table.add("output_bias", marian_bias, {1, vocabularies.target.size()});
  add_bart_stack(table, keys, "encoder");
  add_bart_stack(table, keys, "decoder");
  return table;
}

bool all_zero(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return value == 0; });
}

// Older files store the sinusoidal positions (all sines, then all cosines), which tolk computes.
void drop_stored_sinusoids(TensorTable& tensors, const std::string& name, int dim) {
  constexpr double rounding = 0.01;  // the precision of BF16
  const auto stored = tensors.extract(name);
  if (!stored) return;
  const std::vector<float> values = stored.mapped().values();
  const int sines = (dim + 1) / 2;
  for (int place = 0; place < std::ssize(values); ++place) {
    const int position = place / dim;
    const int col = place % dim;
    const double angle = position / std::pow(10000.0, 2.0 * (col % sines) / dim);
    if (std::abs(values[place] - (col < sines ? std::sin(angle) : std::cos(angle))) > rounding) {
      throw Error(
          "{}: '{}' does not hold Marian's sines and cosines, and tolk cannot import learnt positions.",
          stored.mapped().file, name);
    }
  }
}

// Some OPUS-MT models were saved with an output layer that was never used, since config.json ties it to the
// embeddings (transformers' issue 26271).
void drop_stale_output(TensorTable& tensors) {
  const auto& [shared, encoder, decoder, output] = bart_embeddings;
  const std::string& tied = tensors.contains(decoder) ? decoder : shared;
  if (!tensors.contains(tied) || merge_tied(tensors, {tied, output})) return;
  log::warn(
      "{}: '{}' differs from the embeddings to which config.json ties it, and is dropped. If it is the right "
      "output layer, set tie_word_embeddings to false there",
      tensors.at(output).file, output);
  tensors.erase(output);
}

// Whether the BOS embedding is zero. Fine-tuning must keep it so, even if the output shares its row.
bool starts_from_zero(const TensorTable& tensors, int bos_id, int dim) {
  const std::string& name =
      tensors.contains(bart_embeddings.shared) ? bart_embeddings.shared : bart_embeddings.decoder;
  const std::vector<float> table = tensors.at(name).values();
  return all_zero(std::span(table).subspan(static_cast<std::size_t>(bos_id) * dim, dim));
}

// Renumbers the rows of the embeddings and of the output bias to the ids of `joint`.
void renumber_marian_tables(Exported& result, const JointVocabulary& joint, bool zero_start) {
  // The bias of a piece that the decoder never had: far below any real logit, and safe in 16 bits.
  constexpr float never = -100;

  // Marian's decoder uses <pad> as BOS, so that row must hold tolk's BOS embedding.
  std::vector<int> decoder_rows = joint.target_ids;
  decoder_rows.back() = zero_start ? JointVocabulary::absent : joint.our_bos_id;
  std::vector<float> bias(joint.target_ids.size());
  Matrix our_bias;
  for (NamedMatrix& tensor : result.tensors) {
    if (tensor.name == marian_bias) our_bias = tensor.values;
    if (tensor.name == bart_embeddings.encoder) result.renumber(tensor, joint.source_ids);
    if (tensor.name == bart_embeddings.output) result.renumber(tensor, joint.target_ids);
    if (tensor.name == bart_embeddings.shared || tensor.name == bart_embeddings.decoder)
      result.renumber(tensor, decoder_rows);
  }
  for (std::size_t id = 0; id < bias.size(); ++id) {
    if (joint.target_ids[id] == JointVocabulary::absent) {
      bias[id] = never;
    } else if (!our_bias.empty()) {
      bias[id] = our_bias[0][joint.target_ids[id]];
    }
  }
  std::erase_if(result.tensors, [](const NamedMatrix& tensor) { return tensor.name == marian_bias; });
  result.tensors.push_back({marian_bias, Matrix::dense(result.buffers.emplace_back(bias).data(), 1,
                                                       static_cast<int>(bias.size()))});
}

ImportedTranslator read_marian(const ModelSource& source, const Settings& config,
                               const ImportOptions& options) {
  yaml::Node keys = read_bart_keys(marian_keys, config);
  const int dim = keys.integer_at("encoder.dim");
  const bool share = config.flag("share_encoder_decoder_embeddings", true);
  const int source_size = read_vocabulary_size(config, "vocab_size", 58101);
  const int target_size =
      share ? source_size : read_vocabulary_size(config, "decoder_vocab_size", source_size);

  MarianTokenizer tokenizer = read_marian_tokenizer(source, source_size, target_size);
  const int positions = config.integer("max_position_embeddings", 1024, {8, 1'000'000});
  ModelConfig ours = read_generation(source, config, {}, options, positions, tokenizer.target);
  ours.source_language = tokenizer.source_language;
  ours.target_language = tokenizer.target_language;
  if (tokenizer.source.pieces == tokenizer.target.pieces) {
    tokenizer.source.bos_id = tokenizer.target.bos_id;
    tokenizer.source.banned_ids = tokenizer.target.banned_ids;
  }
  const Vocabularies vocabularies{{tokenizer.source, source.name + "/source.spm"},
                                  {tokenizer.target, source.name + "/target.spm"}};
  check_language_tag(vocabularies.source, ours);

  TensorTable tensors = open_model_tensors(source);
  drop_stored_sinusoids(tensors, "model.encoder.embed_positions.weight", dim);
  drop_stored_sinusoids(tensors, "model.decoder.embed_positions.weight", dim);
  if (tensors.contains(marian_bias) && all_zero(tensors.at(marian_bias).values())) tensors.erase(marian_bias);
  keys.set("output_bias", tensors.contains(marian_bias));
  const bool tied = config.flag("tie_word_embeddings", true);
  if (tied) drop_stale_output(tensors);
  keys.set("tie_embeddings", bart_embeddings.detect_tying(tensors, share && vocabularies.shared(), tied));
  const WeightTable table = marian_weights(keys, vocabularies);
  table.check(tensors);  // starts_from_zero() relies on the embeddings' shape
  keys.set("decoder.zero_start", starts_from_zero(tensors, vocabularies.target.bos_id(), dim));
  ours.model = keys;
  return {ours, vocabularies, tensors, table};
}

std::vector<std::string> marian_mismatches(const StoredModel& model) {
  const yaml::Node& keys = model.config.model;
  std::vector<std::string> causes = marian_keys.mismatches(keys);
  add_head_mismatches(keys, {"encoder", "decoder"}, causes);
  if (!model.vocabularies.target.language_codes().empty()) causes.emplace_back("it has language codes");
  if (model.vocabularies.source.wordpieces() != nullptr ||
      model.vocabularies.target.wordpieces() != nullptr) {
    causes.emplace_back("it has WordPieces, not a SentencePiece vocabulary");
  }
  return causes;
}

Exported write_marian(const StoredModel& model) {
  const yaml::Node& keys = model.config.model;
  const JointVocabulary joint(model.vocabularies);
  const int size = static_cast<int>(joint.target.pieces.size());
  const int positions = needed_positions(model.config);
  const std::string tying = keys.text_at("tie_embeddings");

  nlohmann::json config = marian_keys.write(keys);
  config["architectures"] = {"MarianMTModel"};
  config["vocab_size"] = size;
  config["max_position_embeddings"] = positions;
  config["share_encoder_decoder_embeddings"] = tying == "all" || tying == "inputs";
  config["tie_word_embeddings"] = tying == "all" || tying == "target";

  Exported result{config,
                  marian_tokenizer_files({joint.source, joint.target, model.config.source_language,
                                          model.config.target_language},
                                         positions),
                  marian_weights(keys, model.vocabularies).views(model.model->parameters())};
  renumber_marian_tables(result, joint, keys.flag_at("decoder.zero_start"));
  if (tying == "inputs") {
    // transformers 5 ties either all tables or none.
    const Matrix table =
        std::ranges::find(result.tensors, bart_embeddings.shared, &NamedMatrix::name)->values;
    result.tensors.push_back({bart_embeddings.encoder, table});
    result.tensors.push_back({bart_embeddings.decoder, table});
  }
  result.files["generation_config.json"] =
      generation_file(model.config.decoding, joint.target, size - 1, result.config);

  if (!keys.flag_at("decoder.zero_start")) {
    log::warn(
        "decoder.zero_start is false. transformers honours that, but CTranslate2 starts every Marian decoder "
        "from a zero vector and will translate differently");
  }
  if (keys.text_at("encoder.heads") != keys.text_at("decoder.heads")) {
    log::warn(
        "encoder.heads and decoder.heads differ. transformers honours that, but CTranslate2 takes the first "
        "for both and will translate differently");
  }
  return result;
}

}  // namespace

void check_language_tag(const Vocabulary& vocabulary, ModelConfig& config) {
  const std::string_view tag = vocabulary.language_tag(trim(config.prefix));
  const std::vector<std::string> tags = vocabulary.language_tags();
  if (!tag.empty()) {
    vocabulary.with_prefix(tag);  // refuses a tag that the model lacks
    config.target_language = language_of_target_token(tag);
  } else if (!tags.empty() && !config.prefix.empty()) {
    throw Error("--prefix must name the target language with one of the model's tags: {}",
                fmt::join(tags, " "));
  } else if (!tags.empty()) {
    log::warn(
        "the model translates into several languages. Choose one with --prefix here, or with --to when you "
        "translate: {}",
        fmt::join(tags, " "));
  }
}

const Family marian_family = {"marian", "Marian",
                              TranslatorConverter{read_marian, marian_mismatches, write_marian}};

}  // namespace tolk
