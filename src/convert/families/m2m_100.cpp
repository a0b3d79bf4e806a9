// M2M-100 (Fan et al. 2021) and NLLB-200's dense models, which differ only in their tokenizers.
#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "convert/families/bart_layout.h"
#include "convert/families/families.h"
#include "convert/families/generation.h"
#include "store/language_codes.h"

namespace tolk {
namespace {

const KeyTable m2m_keys = {
    .rows = bart_key_rows("relu", "true"),
    .our_constants = {{"*.type", "transformer"},
                      {"*.mixer", "attention"},
                      {"*.kv_heads", "auto"},
                      {"*.norm", "pre"},
                      {"*.norm_type", "layer"},
                      {"*.norm_epsilon", "1e-5"},
                      {"*.biases", "true"},
                      {"*.gated", "false"},
                      {"*.scale_attention", "true"},
                      {"*.positions", "sinusoidal"},
                      {"*.sinusoids", "fairseq"},
                      {"decoder.zero_start", "false"},
                      {"decoder.scale_output", "false"},
                      {"output_bias", "false"}},
    // Positions count from the one after the padding's id.
    .their_constants = {{"is_encoder_decoder", "true"},
                        {"pad_token_id", "1"},
                        {"architectures", R"(["M2M100ForConditionalGeneration"])"}},
    .derived = {"*.attention_dropout", "*.head_dim", "decoder.first_token", "tie_embeddings"},
};

constexpr const char* forced_code = "forced_bos_token_id";

WeightTable m2m_weights(const yaml::Node& keys, int size) {
  WeightTable table;
  const int dim = keys.integer_at("encoder.dim");
  bart_embeddings.add_to(table, keys.text_at("tie_embeddings"), size, size, dim);
  for (const std::string side : {"encoder", "decoder"}) {
    add_bart_stack(table, keys, side);
    table.add_norm(side + ".norm", fmt::format("model.{}.layer_norm", side), dim);
  }
  return table;
}

// The direction that holds unless the user names another. A fine-tuned model's settings may name its target.
LanguageTask default_task(const ModelSource& source, const Settings& config, const ImportOptions& options,
                          const Vocabulary& vocabulary) {
  const LanguageCodes codes(vocabulary);
  if (!options.languages.source.empty()) {
    return codes.task(codes.require(options.languages.source, "--languages"),
                      codes.require(options.languages.target, "--languages"));
  }
  const auto file = source.find("generation_config.json");
  const Settings generation = file ? Settings::read(*file) : config;
  const bool is_forced = generation.has(forced_code) && std::ranges::count(options.without, forced_code) == 0;
  const int id = is_forced ? generation.integer(forced_code, 0) : 0;
  if (is_forced && std::ranges::count(vocabulary.language_codes(), id) == 0) {
    generation.refuse(
        forced_code,
        fmt::format("which is no language's code. To translate without it, add --without {}", forced_code));
  }
  log::info(
      "the model has {} languages. Choose a pair with --languages here, or with --from and --to when you "
      "translate",
      vocabulary.language_codes().size());
  return codes.task("", is_forced ? vocabulary.piece(id) : "");
}

ImportedTranslator read_m2m(const ModelSource& source, const Settings& config, const ImportOptions& options) {
  if (!options.prefix.empty())
    throw UsageError("this model takes --languages SOURCE,TARGET, and no --prefix.");
  yaml::Node keys = read_bart_keys(m2m_keys, config);
  if (keys.integer_at("encoder.dim") % 2 != 0) config.refuse("d_model", "but it must be even");
  const int size = read_vocabulary_size(config, "vocab_size", 128112);
  ImportedPieces pieces = read_coded_tokenizer(source, config, size);

  ImportOptions generation = options;
  generation.without.emplace_back(forced_code);
  const int positions = config.integer("max_position_embeddings", 1024, {8, 1'000'000});
  ModelConfig ours = read_generation(source, config, {}, generation, positions, pieces);
  // transformers' limit counts the language code too.
  ours.decoding.max_length = std::max(ours.decoding.max_length - 1, 1);
  keys.set("decoder.first_token", pieces.bos_id);
  const Vocabulary vocabulary(std::move(pieces), source.name + "/sentencepiece.bpe.model");
  ours.set_task(default_task(source, config, options, vocabulary));

  TensorTable tensors = open_model_tensors(source);
  // Older files store the sinusoids, which transformers computes anew, as tolk does.
  for (const char* side : {"encoder", "decoder"})
    tensors.erase(fmt::format("model.{}.embed_positions.weights", side));
  keys.set("tie_embeddings",
           bart_embeddings.detect_tying(tensors, true, config.flag("tie_word_embeddings", true)));
  ours.model = keys;
  return {ours, {vocabulary, vocabulary}, tensors, m2m_weights(keys, size)};
}

std::vector<std::string> m2m_mismatches(const StoredModel& model) {
  const yaml::Node& keys = model.config.model;
  std::vector<std::string> causes = m2m_keys.mismatches(keys);
  add_head_mismatches(keys, {"encoder", "decoder"}, causes);
  if (const std::string tying = keys.text_at("tie_embeddings"); tying != "all")
    causes.push_back(fmt::format("tie_embeddings is {}, not all", tying));
  for (const std::string key : {"encoder.sinusoids", "decoder.sinusoids", "decoder.first_token"}) {
    if (keys.text_at(key).empty()) causes.push_back(key + " is not set");
  }
  const Vocabulary& vocabulary = model.vocabularies.target;
  if (vocabulary.language_codes().empty() || model.vocabularies.source != vocabulary) {
    causes.emplace_back("its vocabulary is not that of an imported M2M-100 or NLLB-200 model");
  } else if (!fits_coded_tokenizer(*vocabulary.imported())) {
    causes.emplace_back(
        "its vocabulary was extended, and transformers' tokenizer has no ids for what it gained");
  }
  return causes;
}

Exported write_m2m(const StoredModel& model) {
  const yaml::Node& keys = model.config.model;
  const Vocabulary& vocabulary = model.vocabularies.target;
  Decoding decoding = model.config.decoding;
  ++decoding.max_length;  // for the language code
  const int positions = std::max(needed_positions(model.config), decoding.max_length + 2);

  nlohmann::json config = m2m_keys.write(keys);
  config["architectures"] = {"M2M100ForConditionalGeneration"};
  config["vocab_size"] = vocabulary.size();
  config["max_position_embeddings"] = positions;
  Exported result{config, coded_tokenizer_files(*vocabulary.imported(), positions, model.config.prefix),
                  m2m_weights(keys, vocabulary.size()).views(model.model->parameters())};
  auto generation =
      nlohmann::json::parse(generation_file(decoding, *vocabulary.imported(), 1, result.config));
  if (!model.config.target_prefix.empty()) generation[forced_code] = vocabulary.bos_id();
  result.files["generation_config.json"] = json_file(generation);
  return result;
}

}  // namespace

const Family m2m_100_family = {"m2m_100", "M2M-100",
                               TranslatorConverter{read_m2m, m2m_mismatches, write_m2m}};

}  // namespace tolk
