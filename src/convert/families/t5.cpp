// T5 (Raffel et al. 2020), and T5 1.1 and Flan-T5 with their gated layers and untied output.
#include <fmt/format.h>

#include "base/log.h"
#include "convert/families/families.h"
#include "convert/families/generation.h"
#include "convert/families/tied_weights.h"
#include "nn/model_keys.h"
#include "text/unicode.h"

namespace tolk {
namespace {

const KeyTable t5_keys = {
    .rows = {{"dropout", "dropout_rate", KeyTable::Kind::rate, "0.1"},
             {"encoder.layers", "num_layers", KeyTable::Kind::layers, "6"},
             {"decoder.layers", "num_decoder_layers", KeyTable::Kind::layers, "6"},
             {"*.dim", "d_model", KeyTable::Kind::size, "512"},
             {"*.ffn", "d_ff", KeyTable::Kind::size, "2048"},
             {"*.heads", "num_heads", KeyTable::Kind::size, "8"},
             {"*.head_dim", "d_kv", KeyTable::Kind::size, "64"},
             {"*.norm_epsilon", "layer_norm_epsilon", KeyTable::Kind::rate, "1e-6"},
             {"*.position_buckets", "relative_attention_num_buckets", KeyTable::Kind::size, "32"},
             {"*.position_distance", "relative_attention_max_distance", KeyTable::Kind::size, "128"}},
    .our_constants = {{"*.type", "transformer"},
                      {"*.mixer", "attention"},
                      {"*.kv_heads", "auto"},
                      {"*.norm", "pre"},
                      {"*.norm_type", "rms"},
                      {"*.biases", "false"},
                      {"*.scale_attention", "false"},
                      {"*.scale_embedding", "false"},
                      {"*.positions", "relative"},
                      {"decoder.zero_start", "false"},
                      {"output_bias", "false"}},
    .their_constants = {{"is_encoder_decoder", "true"}},
    .derived = {"*.attention_dropout", "*.activation", "*.gated", "decoder.scale_output", "tie_embeddings"},
};

const EmbeddingNames t5_embeddings = {"shared.weight", "encoder.embed_tokens.weight",
                                      "decoder.embed_tokens.weight"};

void add_t5_stack(WeightTable& table, const yaml::Node& keys, const std::string& side) {
  const int dim = keys.integer_at(side + ".dim");
  const int ffn = keys.integer_at(side + ".ffn");
  const int heads = keys.integer_at(side + ".heads");
  const int inner = heads * head_dim_of(keys, side);
  const bool gated = keys.flag_at(side + ".gated");
  for (int layer = 0; layer < keys.integer_at(side + ".layers"); ++layer) {
    // transformers numbers the sublayers. This adds the norm of the next one, and returns both name prefixes.
    int sublayer = 0;
    const auto add_sublayer = [&](const char* our_part, const char* their_part) {
      const std::string ours = fmt::format("{}.layer.{}.{}.", side, layer, our_part);
      const std::string theirs = fmt::format("{}.block.{}.layer.{}.", side, layer, sublayer++);
      table.add_norm(ours + "norm", theirs + "layer_norm", dim, false);
      return std::pair(ours, theirs + their_part + ".");
    };
    const auto attention = [&](const char* our_part, const char* their_part) {
      const auto [ours, theirs] = add_sublayer(our_part, their_part);
      table.add_linear(ours + "query", {theirs + "q"}, dim, inner, false);
      table.add_linear(ours + "key_value", {theirs + "k", theirs + "v"}, dim, inner, false);
      table.add_linear(ours + "out", {theirs + "o"}, inner, dim, false);
    };
    attention("self", "SelfAttention");
    if (side == "decoder") attention("cross", "EncDecAttention");
    const auto [ours, theirs] = add_sublayer("ffn", "DenseReluDense");
    table.add_linear(ours + "up", {theirs + (gated ? "wi_0" : "wi")}, dim, ffn, false);
    if (gated) table.add_linear(ours + "gate", {theirs + "wi_1"}, dim, ffn, false);
    table.add_linear(ours + "down", {theirs + "wo"}, ffn, dim, false);
  }
  table.add(side + ".relative_bias", side + ".block.0.layer.0.SelfAttention.relative_attention_bias.weight",
            {keys.integer_at(side + ".position_buckets"), heads});
  table.add_norm(side + ".norm", side + ".final_layer_norm", dim, false);
}

WeightTable t5_weights(const yaml::Node& keys, int size) {
  WeightTable table;
  t5_embeddings.add_to(table, keys.text_at("tie_embeddings"), size, size, keys.integer_at("encoder.dim"));
  add_t5_stack(table, keys, "encoder");
  add_t5_stack(table, keys, "decoder");
  return table;
}

yaml::Node read_t5_keys(const Settings& config) {
  yaml::Node keys = t5_keys.read(config);
  if (!config.has("num_decoder_layers")) keys.set("decoder.layers", keys.text_at("encoder.layers"));

  constexpr std::string_view gate = "gated-";
  const std::string projection = config.text("feed_forward_proj", "relu");
  const bool gated = projection.starts_with(gate);
  const std::string named =
      projection == "gated-gelu" ? "gelu_new" : projection.substr(gated ? gate.size() : 0);
  const std::string key = config.has("dense_act_fn") ? "dense_act_fn" : "feed_forward_proj";
  for (const std::string side : {"encoder", "decoder"}) {
    keys.set(side + ".activation", our_activation(config.text("dense_act_fn", named), config, key));
    keys.set(side + ".gated", config.flag("is_gated_act", gated));
  }
  keys.set("decoder.scale_output",
           config.flag("scale_decoder_outputs", config.flag("tie_word_embeddings", true)));
  return keys;
}

// The name of the task that has this prefix. Empty if none has.
std::string find_t5_task(const Settings& tasks, const std::string& prefix) {
  std::vector<std::string> known;
  for (const std::string& name : tasks.keys()) {
    const std::string own = tasks.section(name).text("prefix", "");
    if (trim(own) == trim(prefix)) return name;
    known.push_back(fmt::format("\n  --prefix \"{}\"", own));
  }
  if (known.empty()) return "";
  log::warn("{}. The model's settings name these:{}",
            prefix.empty() ? "T5 needs to be told its task, so give --prefix here, or --to when you translate"
                           : "the prefix is used as given, but the model may not know it",
            fmt::join(known, ""));
  return "";
}

// Reads the tasks with names such as "translation_en_to_de". The `chosen` one gives the model its languages.
void read_t5_tasks(const Settings& tasks, const std::string& chosen, ModelConfig& config) {
  constexpr std::string_view opening = "translation_";
  constexpr std::string_view middle = "_to_";
  for (const std::string& name : tasks.keys()) {
    const std::size_t place = name.find(middle, opening.size());
    if (!name.starts_with(opening) || place == std::string::npos) continue;
    config.tasks.push_back({name.substr(opening.size(), place - opening.size()),
                            name.substr(place + middle.size()), tasks.section(name).text("prefix", "")});
    if (name != chosen) continue;
    config.source_language = config.tasks.back().source_language;
    config.target_language = config.tasks.back().target_language;
  }
}

nlohmann::json write_t5_tasks(const ModelConfig& config) {
  std::vector<LanguageTask> all = config.tasks;
  if (!config.prefix.empty()) all.push_back({config.source_language, config.target_language, config.prefix});
  nlohmann::json tasks;
  for (const LanguageTask& task : all) {
    const std::string name = fmt::format("translation_{}_to_{}", task.source_language, task.target_language);
    tasks[task.source_language.empty() ? "translation" : name]["prefix"] = task.prefix;
  }
  return tasks;
}

// The model's keys with `head_dim: auto` worked out, since T5's config needs a number.
yaml::Node t5_keys_of(const StoredModel& model) {
  yaml::Node keys = model.config.model;
  for (const std::string side : {"encoder", "decoder"}) {
    if (keys.text_at(side + ".head_dim") == "auto") keys.set(side + ".head_dim", head_dim_of(keys, side));
  }
  return keys;
}

ImportedTranslator read_t5(const ModelSource& source, const Settings& config, const ImportOptions& options) {
  yaml::Node keys = read_t5_keys(config);
  const int size = read_vocabulary_size(config, "vocab_size", 32128);
  ImportedPieces pieces = read_t5_tokenizer(source, size);

  const Settings tasks = config.section("task_specific_params");
  const std::string task = find_t5_task(tasks, options.prefix);
  // Relative positions set no limit, but the model was trained on no more than these.
  const int positions = config.integer("n_positions", 512, {8, 1'000'000});
  ModelConfig ours = read_generation(source, config, tasks.section(task), options, positions, pieces);
  read_t5_tasks(tasks, task, ours);
  const Vocabulary vocabulary(std::move(pieces), source.name + "/spiece.model");

  TensorTable tensors = open_model_tensors(source);
  tensors.erase("decoder.block.0.layer.1.EncDecAttention.relative_attention_bias.weight");  // never used
  const bool tied = config.flag("tie_word_embeddings", true) || !tensors.contains(t5_embeddings.output);
  keys.set("tie_embeddings", t5_embeddings.detect_tying(tensors, true, tied));
  ours.model = keys;
  return {ours, {vocabulary, vocabulary}, tensors, t5_weights(keys, size)};
}

std::vector<std::string> t5_mismatches(const StoredModel& model) {
  const yaml::Node keys = t5_keys_of(model);
  std::vector<std::string> causes = t5_keys.mismatches(keys);
  add_unequal_sides(keys, "*.activation", causes);
  add_unequal_sides(keys, "*.gated", causes);
  if (const std::string tying = keys.text_at("tie_embeddings"); tying != "all" && tying != "inputs") {
    causes.push_back(fmt::format("tie_embeddings is {}, not all or inputs", tying));
  }
  const ImportedPieces* pieces = model.vocabularies.target.imported();
  if (pieces == nullptr || pieces->language_tags || !pieces->language_codes.empty() ||
      model.vocabularies.source != model.vocabularies.target) {
    causes.emplace_back("its vocabulary is not that of an imported T5 model");
  }
  return causes;
}

// transformers numbers the pieces of spiece.model first and the sentinels after them, while vocabulary.extend
// has put its pieces last. This is tolk's id for each of transformers' ids.
std::vector<int> t5_export_order(const Vocabulary& vocabulary) {
  std::vector<int> order;
  std::vector<bool> placed(vocabulary.size());
  for (const std::string& piece : list_sentencepieces(vocabulary.bytes(), "the vocabulary")) {
    order.push_back(vocabulary.find(piece).value());
    placed[order.back()] = true;
  }
  for (int id = 0; id < vocabulary.size(); ++id) {
    if (!placed[id]) order.push_back(id);
  }
  return order;
}

void renumber_t5_tables(Exported& result, std::vector<int>& banned_ids, const std::vector<int>& order) {
  if (std::ranges::is_sorted(order)) return;
  for (int& id : banned_ids) id = static_cast<int>(std::ranges::find(order, id) - order.begin());
  for (NamedMatrix& tensor : result.tensors) {
    if (tensor.name == t5_embeddings.shared || tensor.name == t5_embeddings.output)
      result.renumber(tensor, order);
  }
}

Exported write_t5(const StoredModel& model) {
  const yaml::Node keys = t5_keys_of(model);
  ImportedPieces pieces = *model.vocabularies.target.imported();
  const int size = model.vocabularies.target.size();
  const int positions = needed_positions(model.config);

  nlohmann::json config = t5_keys.write(keys);
  config["architectures"] = {"T5ForConditionalGeneration"};
  config["vocab_size"] = size;
  config["n_positions"] = positions;
  const std::string activation = their_activation(keys.text_at("encoder.activation"));
  const std::string gated_name = activation == "gelu_new" ? "gated-gelu" : "gated-" + activation;
  config["feed_forward_proj"] = keys.flag_at("encoder.gated") ? gated_name : activation;
  config["dense_act_fn"] = activation;
  config["tie_word_embeddings"] = keys.text_at("tie_embeddings") == "all";
  config["scale_decoder_outputs"] = keys.flag_at("decoder.scale_output");
  if (!model.config.prefix.empty() || !model.config.tasks.empty())
    config["task_specific_params"] = write_t5_tasks(model.config);

  Exported result{config, t5_tokenizer_files(pieces, positions),
                  t5_weights(keys, size).views(model.model->parameters())};
  renumber_t5_tables(result, pieces.banned_ids, t5_export_order(model.vocabularies.target));
  result.files["generation_config.json"] = generation_file(model.config.decoding, pieces, 0, result.config);
  return result;
}

}  // namespace

const Family t5_family = {"t5", "T5", TranslatorConverter{read_t5, t5_mismatches, write_t5}};

}  // namespace tolk
