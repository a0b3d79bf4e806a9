#include "train/tasks/translation.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "data/encoded_pairs.h"
#include "metrics/metric.h"
#include "text/sentences.h"
#include "train/data/dataset.h"
#include "train/data/translation_data.h"
#include "train/initial_weights.h"
#include "train/tasks/task.h"

namespace tolk {
namespace {

using Lines = std::vector<std::string>;

Lines best_translations(Translator translator, const TextPairs& pairs) {
  Lines lines;
  for (const Translation& translation : translator.translate(side_of(pairs, &TextPair::source))) {
    lines.push_back(translation.best().text);
  }
  return lines;
}

Score score_with(const Metric& metric, std::string key, const Lines& translations, const Lines& references) {
  return {std::move(key), std::string(metric.name()), metric.corpus_score(translations, {&references, 1})};
}

Score bleu_score(const Recipe& recipe, const Lines& translations, const Lines& references) {
  const std::string& language = recipe.data.read.languages.target;
  const BleuTokenizer tokenizer = recipe.training.validation.tokenizer.value_or(
      language.empty() ? usual_bleu_tokenizer_of_text(references) : usual_bleu_tokenizer(language));
  Score score = score_with(*make_bleu(tokenizer), "bleu", translations, references);
  if (tokenizer != BleuTokenizer::v13a) {
    score.name += " (tok:" + std::string(bleu_tokenizer_names[static_cast<int>(tokenizer)]) + ")";
  }
  return score;
}

bool ids_in_range(std::span<const int> ids, const Vocabulary& vocabulary) {
  const auto [least, most] = std::ranges::minmax(ids);
  return least >= 0 && most < vocabulary.size();
}

// For `split_sentences: auto`. Lines stay whole if a fifth of the training sources have several sentences.
SplitSentences splitting_for(const EncodedCorpus& corpus, const Vocabulary& vocabulary,
                             std::string_view language) {
  const std::int64_t rows = corpus.sources().count();
  const std::int64_t sample = std::min<std::int64_t>(rows, 1000);
  SentenceSplitter splitter(language);
  int paragraphs = 0;
  for (std::int64_t index = 0; index < sample; ++index) {
    const std::vector<int> ids = corpus[static_cast<int>(index * rows / sample)].source;
    if (ids_in_range(ids, vocabulary) && splitter.split(vocabulary.decode(ids)).size() > 1) ++paragraphs;
  }
  return 5 * paragraphs >= sample ? SplitSentences::never : SplitSentences::always;
}

ModelConfig config_of(const Recipe& recipe, SplitSentences split_sentences) {
  return {.source_language = recipe.data.read.languages.source,
          .target_language = recipe.data.read.languages.target,
          .longest_source = recipe.data.max_length,
          .model = recipe.model_keys,
          .decoding = recipe.decoding,
          .prefix = recipe.data.prefix,
          .split_sentences = split_sentences};
}

class TranslationTask : public Task {
 public:
  explicit TranslationTask(const Recipe& recipe) : recipe_(recipe), data_(recipe) {}

  DataHashes hashes() const override { return data_.summary().hashes; }

  Vocabularies vocabularies(const std::optional<Vocabulary>& source, int threads) override {
    return data_.vocabularies(source, threads);
  }

  std::unique_ptr<Objective> take_objective(const Vocabularies& vocabularies, int threads) override {
    auto objective =
        std::make_unique<TranslationObjective>(recipe_, vocabularies, data_.take_ids(vocabularies, threads),
                                               validation_pairs(vocabularies, threads), threads);
    log_mixture(objective->mixture());
    return objective;
  }

  std::vector<Score> test(const std::filesystem::path& model, const Architectures& architectures,
                          const std::filesystem::path& out, int threads) const override {
    const TextPairs& pairs = data_.summary().test;
    if (pairs.empty()) return {};
    const StoredModel stored = load_model(model, architectures, InferenceOptions{.threads = threads});
    TranslatorOptions options = translator_options(stored.config, threads);
    options.protect = recipe_.protect;
    const Lines translations = best_translations({*stored.model, stored.vocabularies, options}, pairs);
    write_test_files(out, pairs, "translation.txt", translations);
    const Lines references = side_of(pairs, &TextPair::target);
    return {bleu_score(recipe_, translations, references),
            score_with(*make_chrf(), "chrf", translations, references)};
  }

 private:
  // Applies the length limits to held-out pairs. The limits count pieces, so this must wait for the
  // vocabulary.
  TextPairs validation_pairs(const Vocabularies& vocabularies, int threads) const {
    TextPairs pairs = data_.summary().valid;
    if (!recipe_.data.valid.corpora.empty() || !recipe_.cleans_hold_out) return pairs;
    if (const std::size_t dropped =
            drop_beyond_limits(pairs, corpus_encoding(recipe_, vocabularies, threads))) {
      log::info("data.valid: kept {} held-out pairs, and dropped {} past data.max_length or max_length_ratio",
                pairs.size(), dropped);
    }
    return pairs;
  }

  const Recipe& recipe_;
  TranslationData data_;
};

}  // namespace

std::unique_ptr<Task> translation_task(const Recipe& recipe) {
  return std::make_unique<TranslationTask>(recipe);
}

TranslationObjective::TranslationObjective(const Recipe& recipe, Vocabularies vocabularies,
                                           EncodedCorpus train, TextPairs valid, int threads)
    : recipe_(recipe),
      threads_(threads),
      vocabularies_{vocabularies.source.with_prefix(recipe.data.prefix), std::move(vocabularies.target)},
      train_(std::move(train)),
      config_(config_of(recipe, recipe.split_sentences ? *recipe.split_sentences
                                                       : splitting_for(train_, vocabularies_.source,
                                                                       recipe.data.read.languages.source))),
      valid_(std::move(valid)),
      valid_tokens_(
          encode_pairs(valid_, vocabularies_.source, vocabularies_.target, threads).target.sentences.rows()),
      model_(recipe.model, vocabularies_.source.size(), vocabularies_.target.size()) {
  if (recipe.training.both_directions > 0 &&
      (vocabularies_.source != vocabularies_.target || !vocabularies_.source.prefix_ids().empty())) {
    throw Error(
        "training.both_directions needs one vocabulary for both languages, and no data.prefix. Set it to 0, "
        "or set vocabulary.shared to true and leave the prefix out.");
  }
  prepare_parameters(model_.parameters(), recipe);
}

int TranslationObjective::cost(int example) const {
  return train_.sources().length(example) + train_.targets().length(example);
}

Loss TranslationObjective::loss(Context& ctx, std::span<const int> examples, float scale) const {
  PairBatch batch;
  for (const int example : examples) add_example(ctx, example, batch);
  return model_.loss(ctx, batch, static_cast<float>(recipe_.training.label_smoothing), scale);
}

void TranslationObjective::add_example(Context& ctx, int example, PairBatch& batch) const {
  auto [source, target] = train_[example];
  if (!ids_in_range(source, vocabularies_.source) || !ids_in_range(target, vocabularies_.target))
    throw Error(
        "the cached ids of data.train are damaged. Delete their folder, which the log names, and resume.");
  if (both_directions_ && ctx.random().below(2, 0) == 1) std::swap(source, target);
  batch.add(source, target, vocabularies_.target.bos_id());
}

double TranslationObjective::validation_loss() const {
  double nats = 0;
  for (const double log_probability : validation_translator().score(valid_)) nats -= log_probability;
  return nats / valid_tokens_;
}

std::vector<Score> TranslationObjective::validation_scores() const {
  return {bleu_score(recipe_, best_translations(validation_translator(), valid_),
                     side_of(valid_, &TextPair::target))};
}

void TranslationObjective::save(const std::filesystem::path& folder) {
  save_model(folder, config_, vocabularies_, held_weights(parameters()));
}

Translator TranslationObjective::validation_translator() const {
  TranslatorOptions options = translator_options(config_, threads_);
  options.decoding.beam = recipe_.training.validation.beam;
  options.protect = recipe_.protect;
  return {model_, vocabularies_, options};
}

void TranslationObjective::save_settings(const std::filesystem::path& folder,
                                         const Architectures& architectures) const {
  const StoredModel stored = load_model(folder, architectures);
  save_model(folder, config_, stored.vocabularies, held_weights(stored.model->parameters()));
}

}  // namespace tolk
