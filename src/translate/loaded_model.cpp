#include "translate/loaded_model.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "text/unicode.h"
#include "translate/alignment/forced.h"
#include "translate/segmenter.h"
#include "translate/target_language.h"

namespace tolk {
namespace {

template <class Number>
void check_setting(std::optional<Number> value, Range range, std::string_view flag) {
  if (value && !(*value >= range.min && *value <= range.max))
    throw UsageError("--{} must be a number{}, not {}", flag, range.in_words(), *value);
}

void check_sampling(const TranslationSettings& settings) {
  check_setting(settings.mbr, Decoding::beam_range, "mbr");
  const bool samples = settings.sample || settings.mbr;
  const auto check = [&](auto value, Range range, std::string_view flag) {
    check_setting(value, range, flag);
    if (value && !samples)
      throw UsageError("--{} is for sampling. Add --sample or --mbr N, or leave it out.", flag);
  };
  check(settings.temperature, Sampling::temperature_range, "temperature");
  check(settings.top_k, {.min = 1}, "top-k");
  check(settings.top_p, Sampling::probability_range, "top-p");
  check(settings.epsilon, Sampling::probability_range, "epsilon");
  check(settings.seed, {.min = 0}, "seed");
  if (samples && settings.beam.value_or(1) > 1) {
    throw UsageError(
        "--{} takes the place of beam search, so leave --beam out. For several translations, use --n-best.",
        settings.mbr ? "mbr" : "sample");
  }
  if (settings.mbr && *settings.mbr < settings.n_best)
    throw UsageError("--mbr {0} draws too few samples for --n-best {1}. Make it at least {1}.", *settings.mbr,
                     settings.n_best);
}

Sampling sampling_of(const TranslationSettings& settings) {
  // MBR decoding does far better without the model's least likely tokens (Freitag et al. 2023).
  constexpr double mbr_epsilon = 0.02;
  return {.temperature = settings.temperature.value_or(1),
          .top_k = settings.top_k.value_or(0),
          .top_p = settings.top_p.value_or(1),
          .epsilon = settings.epsilon.value_or(settings.mbr ? mbr_epsilon : 0)};
}

StoredModel directed(StoredModel model, const TranslationSettings& settings) {
  if (settings.from || settings.to) {
    set_languages(model, {settings.from.value_or(""), settings.to.value_or("")});
  } else {
    set_prefix(model, settings.prefix ? to_nfc(*settings.prefix) : std::string(model.config.prefix));
  }
  return model;
}

std::shared_ptr<const Glossary> glossary_of(const TranslationSettings& settings, const Languages& languages) {
  if (!settings.glossary.empty())
    return std::make_shared<Glossary>(read_glossary(settings.glossary, {languages, settings.encoding}));
  if (settings.terms.empty()) return nullptr;
  std::vector<Term> terms;
  for (const auto& [source, target] : settings.terms) terms.push_back({source, target});
  return std::make_shared<Glossary>(terms, "the glossary");
}

// The model's own options, with the settings over them.
TranslatorOptions options_for(const StoredModel& stored, const TranslationSettings& settings, InputKind kind,
                              int threads) {
  TranslatorOptions options = translator_options(stored.config, threads);
  Decoding& decoding = options.decoding;
  decoding.beam = settings.beam.value_or(std::max(decoding.beam, settings.n_best));
  decoding.length_penalty = settings.length_penalty.value_or(decoding.length_penalty);
  decoding.max_length = settings.max_length.value_or(decoding.max_length);
  decoding.no_repeat_ngram = settings.no_repeat_ngram.value_or(decoding.no_repeat_ngram);
  options.n_best = settings.n_best;
  if (settings.sample || settings.mbr) options.sampling = sampling_of(settings);
  options.mbr = settings.mbr.value_or(0);
  if (settings.seed) options.seed = *settings.seed;
  if (!settings.shortlist) options.shortlist = nullptr;
  // Each step of a search reads all of the decoder's weights, which takes about 50 hypotheses to pay for.
  options.batch_tokens =
      settings.batch_tokens.value_or(options.batch_tokens * (options.hypotheses() == 1 ? 2 : 1));
  if (settings.split_sentences || kind == InputKind::document) {
    options.split_sentences =
        settings.split_sentences.value_or(true) ? SplitSentences::always : SplitSentences::never;
  }
  options.tokens = settings.tokens;
  options.alignment = settings.alignment;
  options.protect = settings.protect;
  options.keep = settings.keep;
  options.glossary = glossary_of(settings, options.languages);
  options.knows_target_language = stored.knows_target_language;
  return options;
}

}  // namespace

void check_settings(const TranslationSettings& settings) {
  check_setting(settings.beam, Decoding::beam_range, "beam");
  check_setting(std::optional(settings.n_best), Decoding::beam_range, "n-best");
  check_setting(settings.length_penalty, Decoding::length_penalty_range, "length-penalty");
  check_setting(settings.max_length, Decoding::max_length_range, "max-length");
  check_setting(settings.no_repeat_ngram, Decoding::no_repeat_ngram_range, "no-repeat-ngram");
  check_setting(settings.batch_tokens, {.min = 1}, "batch-tokens");
  check_sampling(settings);
  if (settings.beam && *settings.beam < settings.n_best && !settings.sample && !settings.mbr) {
    throw UsageError("--beam {0} is too narrow for --n-best {1}. Leave --beam out, or make it at least {1}.",
                     *settings.beam, settings.n_best);
  }
  if (settings.prefix && !is_valid_utf8(*settings.prefix)) throw UsageError("--prefix must be UTF-8 text");
  if (settings.prefix && settings.to)
    throw UsageError("--to chooses the prefix, so give only one of --to and --prefix.");
  if (settings.prefix && settings.from)
    throw UsageError("--from chooses the prefix, so give only one of --from and --prefix.");
  if (settings.to == "" || settings.from == "") {
    throw UsageError("--{} takes a language's code, such as de or pt-BR, and '' is none.",
                     settings.to == "" ? "to" : "from");
  }
  if (!settings.glossary.empty() && !settings.terms.empty())
    throw UsageError("give the glossary as a file or as terms, but not both.");
  for (const auto& [source, target] : settings.terms) {
    if (!is_valid_utf8(source) || !is_valid_utf8(target) || is_blank(source) || is_blank(target))
      throw UsageError("each term of the glossary needs a source and a target, in UTF-8.");
  }
}

StoredModel with_direction(StoredModel model, const TranslationSettings& settings) {
  model = directed(std::move(model), settings);
  if (!model.knows_target_language) {
    log::warn(
        "the prefix asks for {}, which the model's settings do not name, so it may write another language. "
        "If it does know that one, {} in {}.",
        model.config.target_language,
        model.config.tasks.empty() ? "give it as languages.target" : "add it to tasks",
        (model.folder / "config.yaml").string());
  }
  if (!settings.prefix) return model;
  const Vocabulary& source = model.vocabularies.source;
  const std::vector<std::string> unreadable = unreadable_in(*settings.prefix, source.prefix_ids(), source);
  if (!unreadable.empty()) log::warn("--prefix: {}", describe_unreadable(unreadable));
  return model;
}

LoadedModel::LoadedModel(std::span<const std::filesystem::path> paths, const Architectures& architectures,
                         const InferenceOptions& inference)
    : paths_(paths.begin(), paths.end()), threads_(inference.threads) {
  if (paths.empty()) throw UsageError("name at least one model.");
  for (const std::filesystem::path& path : paths) {
    members_.push_back(load_model(path, architectures, inference));
    const Vocabularies& first = front().vocabularies;
    const Vocabularies& added = members_.back().vocabularies;
    const bool same_source = first.source.has_same_ids(added.source);
    if (same_source && first.target.has_same_ids(added.target)) continue;
    throw Error(
        "{} and {} have different {} vocabularies, so they cannot form an ensemble. Train one with "
        "vocabulary.from set to the other, and without vocabulary.extend",
        paths.front().string(), path.string(), same_source ? "target" : "source");
  }
}

// The first member in the direction that the settings ask for, which all members must agree on.
StoredModel LoadedModel::common_direction(const TranslationSettings& settings) const {
  StoredModel first = with_direction(front(), settings);
  ModelConfig& config = first.config;
  for (std::size_t member = 1; member < members_.size(); ++member) {
    const StoredModel next = directed(members_[member], settings);
    const ModelConfig& other = next.config;
    first.knows_target_language &= next.knows_target_language;
    if (!config.target_language.empty() && !other.target_language.empty() &&
        config.target_language != other.target_language) {
      throw Error("{} translates into {}, and {} into {}. Name models of one direction", paths_[0].string(),
                  config.target_language, paths_[member].string(), other.target_language);
    }
    if (config.prefix != other.prefix) {
      throw Error("{} and {} have different prefixes. Give one for both with --prefix", paths_[0].string(),
                  paths_[member].string());
    }
    config.longest_source = std::min(config.longest_source, other.longest_source);
  }
  return first;
}

Translator LoadedModel::translator(const TranslationSettings& settings, InputKind kind) const {
  check_settings(settings);
  const StoredModel stored = common_direction(settings);
  if (settings.alignment && !attends_to_source(*stored.model, stored.vocabularies)) {
    throw Error(
        "{} has no attention on the source, which --alignment is read from. Leave it out, or use a "
        "Transformer or a recurrent decoder with attention",
        paths_[0].string());
  }
  std::vector<const Model*> models;
  for (const StoredModel& member : members_) models.push_back(member.model.get());
  return {Ensemble(std::move(models)), stored.vocabularies, options_for(stored, settings, kind, threads_)};
}

}  // namespace tolk
