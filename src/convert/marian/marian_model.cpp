#include "convert/marian/marian_model.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "convert/marian/marian_vocabularies.h"
#include "convert/marian/npz_file.h"

namespace tolk {
namespace {

// Settings that change what a Transformer computes, with the values that tolk has. One that an older Marian
// did not write has the first. Dropout, "d", changes nothing here.
const std::map<std::string, std::vector<std::string_view>> npz_constants = {
    {"type", {"transformer"}},
    {"right-left", {"false"}},
    {"ulr", {"false"}},
    {"factors-dim-emb", {"0"}},
    {"lemma-dim-emb", {"0"}},
    {"transformer-attention-mask", {"default"}},
    {"transformer-decoder-autoreg", {"self-attention", "rnn"}},
    {"transformer-decoder-ffn-depth", {"0", "2"}},
    {"transformer-disable-position-embeddings", {"false"}},
    {"transformer-ffn-activation", {"swish", "relu"}},
    {"transformer-ffn-depth", {"2"}},
    {"transformer-no-affine", {"false"}},
    {"transformer-no-bias", {"false"}},
    {"transformer-no-projection", {"false"}},
    {"transformer-postprocess", {"dan", "an"}},
    {"transformer-postprocess-emb", {"d", ""}},
    {"transformer-postprocess-top", {""}},
    {"transformer-preprocess", {"", "d"}},
    {"transformer-rnn-projection", {"false"}},
    {"transformer-train-position-embeddings", {"false"}},
};

Section take_npz_settings(TensorTable& tensors, const std::string& file) {
  const auto stored = tensors.extract("special:model.yml");
  if (!stored) {
    throw Error(
        "{} has no special:model.yml, so it is no model of Marian's. Name model.npz, and not a file of "
        "its optimiser.",
        file);
  }
  std::string text = stored.mapped().bytes();
  text.resize(std::min(text.size(), text.find('\0')));
  return Section::parse(text, file + ", special:model.yml");
}

void require_npz_setting(Section& settings, const std::string& key,
                         const std::vector<std::string_view>& allowed) {
  const std::string value = settings.text(key, allowed.front());
  if (std::ranges::count(allowed, value) > 0) return;
  settings.refuse(key, fmt::format("{} is \"{}\", but tolk imports only \"{}\".", key, value,
                                   fmt::join(allowed, "\" or \"")));
}

yaml::Node read_npz_keys(Section& settings) {
  for (const auto& [key, allowed] : npz_constants) require_npz_setting(settings, key, allowed);
  if (settings.has_list("transformer-tied-layers") && !settings.texts("transformer-tied-layers", {}).empty())
    settings.refuse("transformer-tied-layers",
                    "transformer-tied-layers is set, but tolk cannot share layers.");
  const bool recurrent = settings.text("transformer-decoder-autoreg", "") == "rnn";
  if (recurrent) require_npz_setting(settings, "dec-cell", {"ssru"});

  const int ffn = settings.integer("transformer-dim-ffn", 2048, {1, 4 * width_range.max});
  const int decoder_ffn = settings.integer("transformer-decoder-dim-ffn", 0, {0, 4 * width_range.max});
  yaml::Node keys;
  for (const std::string side : {"encoder", "decoder"}) {
    keys.set(side + ".type", "transformer");
    keys.set(side + ".mixer", recurrent && side == "decoder" ? "ssru" : "attention");
    keys.set(side + ".layers", settings.integer(side.substr(0, 3) + "-depth", 1, layer_range));
    keys.set(side + ".dim", settings.integer("dim-emb", 512, width_range));
    keys.set(side + ".ffn", side == "decoder" && decoder_ffn > 0 ? decoder_ffn : ffn);
    keys.set(side + ".heads", settings.integer("transformer-heads", 8, {.min = 1}));
    keys.set(side + ".activation", settings.text("transformer-ffn-activation", "swish"));
    keys.set(side + ".norm", "post");
    keys.set(side + ".norm_epsilon", "1e-6");
    keys.set(side + ".sinusoids", "marian");
  }
  keys.set("decoder.zero_start", true);
  return keys;
}

// Marian stores a projection as [in, out] and a bias as a row. This lists them, and transposes the former.
class NpzWeights {
 public:
  explicit NpzWeights(TensorTable& tensors) : tensors_(tensors) {}

  WeightTable table;

  void add_matrix(const std::string& ours, const std::string& theirs, int in, int out) {
    if (tensors_.contains(theirs)) tensors_[theirs] = transposed(tensors_[theirs]);
    table.add(ours, theirs, {out, in});
  }

  void add_stack(const yaml::Node& keys, const std::string& side) {
    const int dim = keys.integer_at(side + ".dim");
    const int ffn = keys.integer_at(side + ".ffn");
    for (int layer = 0; layer < keys.integer_at(side + ".layers"); ++layer) {
      const std::string ours = fmt::format("{}.layer.{}.", side, layer);
      const std::string theirs = fmt::format("{}_l{}_", side, layer + 1);
      if (keys.text_at(side + ".mixer") == "ssru") {
        add_affine(ours + "self.forget", theirs + "rnn", "f", dim, dim);
        add_matrix(ours + "self.value.weight", theirs + "rnn_W", dim, dim);
        add_norm(ours + "self", theirs + "rnn_ffn", dim);
      } else {
        add_attention(ours + "self", theirs + "self", dim);
      }
      if (side == "decoder") add_attention(ours + "cross", theirs + "context", dim);
      add_affine(ours + "ffn.up", theirs + "ffn", "1", dim, ffn);
      add_affine(ours + "ffn.down", theirs + "ffn", "2", ffn, dim);
      add_norm(ours + "ffn", theirs + "ffn_ffn", dim);
    }
  }

 private:
  // Each of `letters` names a projection, such as "k" for _Wk and _bk. Several are stacked.
  void add_affine(const std::string& ours, const std::string& theirs, std::string_view letters, int in,
                  int out) {
    for (const char letter : letters) add_matrix(ours + ".weight", theirs + "_W" + letter, in, out);
    for (const char letter : letters) table.add(ours + ".bias", theirs + "_b" + letter, {1, out});
  }

  void add_norm(const std::string& ours, const std::string& theirs, int dim) {
    table.add(ours + ".norm.gain", theirs + "_ln_scale", {1, dim});
    table.add(ours + ".norm.bias", theirs + "_ln_bias", {1, dim});
  }

  void add_attention(const std::string& ours, const std::string& theirs, int dim) {
    add_affine(ours + ".query", theirs, "q", dim, dim);
    add_affine(ours + ".key_value", theirs, "kv", dim, dim);
    add_affine(ours + ".out", theirs, "o", dim, dim);
    add_norm(ours, theirs + "_Wo", dim);
  }

  TensorTable& tensors_;
};

// The name of the embeddings of "encoder" or "decoder".
std::string npz_embedding(const TensorTable& tensors, const std::string& side) {
  return tensors.contains("Wemb") ? "Wemb" : side + "_Wemb";
}

int npz_vocabulary_size(const TensorTable& tensors, const std::string& side, const std::string& file) {
  const auto table = tensors.find(npz_embedding(tensors, side));
  if (table == tensors.end() || table->second.shape.size() != 2 || table->second.shape[0] - 1 >= 1'000'000)
    throw damaged_file(file, fmt::format("it lacks the {}'s embeddings", side));
  return static_cast<int>(table->second.shape[0]);
}

// Sets the keys that follow from the tensors, and maps them all.
WeightTable npz_weights(yaml::Node& keys, TensorTable& tensors, const Vocabularies& vocabularies,
                        bool tied_output) {
  const int dim = keys.integer_at("encoder.dim");
  const int size = vocabularies.target.size();
  const bool one_input = tensors.contains("Wemb") && vocabularies.shared();
  keys.set("tie_embeddings",
           one_input ? (tied_output ? "all" : "inputs") : (tied_output ? "target" : "none"));
  const std::string output = "decoder_ff_logit_out";
  keys.set("output_bias", tensors.contains(output + "_b"));

  NpzWeights weights(tensors);
  WeightTable& table = weights.table;
  table.add("target_embedding", npz_embedding(tensors, "decoder"), {size, dim});
  if (!one_input)
    table.add("source_embedding", npz_embedding(tensors, "encoder"), {vocabularies.source.size(), dim});
  if (!tied_output && tensors.contains(output + "_W")) {
    weights.add_matrix("output", output + "_W", dim, size);  // as older versions wrote it
  } else if (!tied_output) {
    table.add("output", output + "_Wt", {size, dim});
  }
  if (keys.flag_at("output_bias")) table.add("output_bias", output + "_b", {1, size});
  weights.add_stack(keys, "encoder");
  weights.add_stack(keys, "decoder");
  return table;
}

}  // namespace

ImportedTranslator read_marian_npz(const std::filesystem::path& file, const ImportOptions& options) {
  TensorTable tensors = open_npz_table(file);
  Section settings = take_npz_settings(tensors, file.string());
  // The first is a placeholder for another decoder, and the others are scales for Marian's own int8.
  std::erase_if(tensors, [](const auto& entry) {
    return entry.first == "decoder_c_tt" || entry.first.ends_with("_QuantMultA");
  });

  // Students are trained on short sentences, so a longer one than this is translated in parts.
  constexpr int longest_source = 128;
  ModelConfig config = {.source_language = options.languages.source,
                        .target_language = options.languages.target,
                        .longest_source = longest_source,
                        .model = read_npz_keys(settings),
                        .prefix = options.prefix,
                        .split_sentences = SplitSentences::always};
  Section decoder = read_decoder_settings(file);
  Decoding& decoding = config.decoding;
  decoding.beam = decoder.integer("beam-size", decoding.beam, Decoding::beam_range);
  decoding.length_penalty =
      decoder.number("normalize", decoding.length_penalty, Decoding::length_penalty_range);

  const Vocabularies vocabularies =
      read_marian_vocabularies(file, options.vocabularies, npz_vocabulary_size(tensors, "encoder", file),
                               npz_vocabulary_size(tensors, "decoder", file));
  check_language_tag(vocabularies.source, config);
  const bool tied = settings.flag("tied-embeddings", false) || settings.flag("tied-embeddings-all", false);
  const WeightTable table = npz_weights(config.model, tensors, vocabularies, tied);
  return {config, vocabularies, tensors, table};
}

}  // namespace tolk
