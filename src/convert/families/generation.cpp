#include "convert/families/generation.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/log.h"

namespace tolk {
namespace {

// Settings that tolk's search lacks, each with the JSON value that turns it off.
const std::map<std::string, std::string_view> unsupported_generation = {
    {"begin_suppress_tokens", "[]"},
    {"constraints", "null"},
    {"diversity_penalty", "0"},
    {"do_sample", "false"},
    {"dola_layers", "null"},
    {"encoder_no_repeat_ngram_size", "0"},
    {"encoder_repetition_penalty", "1"},
    {"exponential_decay_length_penalty", "null"},
    {"force_words_ids", "null"},
    {"forced_bos_token_id", "null"},
    {"forced_decoder_ids", "null"},
    {"guidance_scale", "1"},
    {"max_time", "null"},
    {"min_length", "0"},
    {"min_new_tokens", "0"},
    {"num_beam_groups", "1"},
    {"num_return_sequences", "1"},
    {"penalty_alpha", "0"},
    {"repetition_penalty", "1"},
    {"sequence_bias", "null"},
    {"stop_strings", "null"},
    {"token_healing", "false"},
    {"watermarking_config", "null"},
};

// Layers of settings, of which the last that has a key wins. `dropped` are the keys given to --without.
class GenerationSettings {
 public:
  GenerationSettings(std::vector<Settings> layers, const std::vector<std::string>& dropped)
      : layers_(std::move(layers)), dropped_(dropped) {}

  Settings holder(const std::string& key) const {
    if (std::ranges::count(dropped_, key) > 0) return {};
    const auto found =
        std::find_if(layers_.rbegin(), layers_.rend(), [&](const Settings& layer) { return layer.has(key); });
    return found == layers_.rend() ? Settings() : *found;
  }

  int integer(const std::string& key, int fallback, Range range) const {
    return holder(key).integer(key, fallback, range);
  }

  [[noreturn]] void refuse(const std::string& key, std::string_view cause) const {
    holder(key).refuse(key, fmt::format("but {}. To translate without it, add --without {}", cause, key));
  }

 private:
  std::vector<Settings> layers_;
  const std::vector<std::string>& dropped_;
};

void refuse_unsupported_generation(const GenerationSettings& settings) {
  for (const auto& [key, off] : unsupported_generation) {
    if (!settings.holder(key).is_absent_or(key, off))
      settings.refuse(key, "tolk's search has no such setting");
  }
}

void read_generation_ids(const GenerationSettings& settings, const Settings& config, ImportedPieces& target) {
  const Range ids{0, static_cast<double>(target.pieces.size()) - 1};
  const std::string bos_key = "decoder_start_token_id";
  target.bos_id = settings.integer(bos_key, config.integer(bos_key, target.bos_id, ids), ids);
  for (const char* key : {"eos_token_id", "forced_eos_token_id"}) {
    for (const int id : settings.holder(key).integers(key, ids)) {
      if (id != target.eos_id)
        settings.refuse(key, fmt::format("the tokenizer's EOS token has the id {}", target.eos_id));
    }
  }

  std::set<int> banned;
  for (const int id : settings.holder("suppress_tokens").integers("suppress_tokens", ids)) banned.insert(id);
  const Settings words = settings.holder("bad_words_ids").section("bad_words_ids");
  for (const std::string& index : words.keys()) {
    const std::vector<int> word = words.integers(index, ids);
    if (word.size() != 1) settings.refuse("bad_words_ids", "tolk can ban only single pieces");
    banned.insert(word.front());
  }
  banned.erase(target.eos_id);
  target.banned_ids.assign(banned.begin(), banned.end());
}

Decoding read_generation_limits(const GenerationSettings& settings, int positions) {
  Decoding decoding;
  decoding.beam = settings.integer("num_beams", 1, Decoding::beam_range);
  decoding.length_penalty =
      settings.holder("length_penalty").number("length_penalty", 1, Decoding::length_penalty_range);
  decoding.no_repeat_ngram = settings.integer("no_repeat_ngram_size", 0, Decoding::no_repeat_ngram_range);
  // transformers' lengths count BOS, and EOS if that is forced. tolk's count neither.
  const int with_bos = settings.integer("max_length", positions, {.min = 3});
  const int after_bos = settings.integer("max_new_tokens", with_bos - 1, {.min = 2});
  const bool forced_eos = settings.holder("forced_eos_token_id").has("forced_eos_token_id");
  decoding.max_length = std::min(after_bos - static_cast<int>(forced_eos), positions - 1);

  for (const char* key : {"early_stopping", "renormalize_logits"}) {
    if (decoding.beam == 1 || settings.holder(key).is_absent_or(key, "false")) continue;
    log::info("tolk's beam search has no {}, so now and then it picks another of two close translations",
              key);
  }
  return decoding;
}

}  // namespace

ModelConfig read_generation(const ModelSource& source, const Settings& config, const Settings& task,
                            const ImportOptions& options, int positions, ImportedPieces& target) {
  const auto file = source.find("generation_config.json");
  const GenerationSettings settings({file ? Settings::read(*file) : config, task}, options.without);
  refuse_unsupported_generation(settings);
  read_generation_ids(settings, config, target);

  ModelConfig result;
  result.decoding = read_generation_limits(settings, positions);
  // A longer source is translated in parts, so that each has room for a translation twice as long.
  constexpr int whole_sentence = 64;
  result.longest_source = std::min(positions - 1, std::max(whole_sentence, result.decoding.max_length / 2));
  result.prefix = options.prefix;
  result.split_sentences = SplitSentences::always;
  return result;
}

std::string generation_file(const Decoding& decoding, const ImportedPieces& target, int padding_id,
                            nlohmann::json& config) {
  nlohmann::json generation = {{"decoder_start_token_id", target.bos_id},
                               {"eos_token_id", target.eos_id},
                               {"pad_token_id", padding_id}};
  config.update(generation);
  generation["forced_eos_token_id"] = target.eos_id;
  generation["num_beams"] = decoding.beam;
  if (decoding.beam > 1) generation["length_penalty"] = decoding.length_penalty;
  if (decoding.no_repeat_ngram > 0) generation["no_repeat_ngram_size"] = decoding.no_repeat_ngram;
  generation["max_length"] = decoding.max_length + 2;  // with BOS and EOS
  for (const int id : target.banned_ids) generation["bad_words_ids"].push_back(nlohmann::json::array({id}));
  return json_file(generation);
}

int needed_positions(const ModelConfig& config) {
  constexpr int usual = 512;
  return std::max({usual, config.longest_source + 1, config.decoding.max_length + 2});
}

}  // namespace tolk
