#include "train/translation.h"

#include "base/files.h"
#include "metrics/metric.h"

namespace tolk {
namespace {

using Lines = std::vector<std::string>;

Lines side_of(const TextPairs& pairs, std::string TextPair::*side) {
  Lines lines;
  for (const TextPair& pair : pairs) lines.push_back(pair.*side);
  return lines;
}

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

TranslatorOptions translator_options(const Recipe& recipe, int threads) {
  return {.decoding = recipe.decoding, .longest_source = recipe.data.max_length, .threads = threads};
}

void write_lines(const std::filesystem::path& path, const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text.append(line).push_back('\n');
  write_file_atomically(path, text);
}

}  // namespace

TranslationObjective::TranslationObjective(const Recipe& recipe, Vocabularies vocabularies,
                                           const TextPairs& train, TextPairs valid, int threads)
    : recipe_(recipe),
      threads_(threads),
      vocabularies_(std::move(vocabularies)),
      train_(encode_clean_pairs(train, vocabularies_.source, vocabularies_.target, recipe.data.max_length,
                                "data.train", threads)),
      valid_(std::move(valid)),
      valid_tokens_(
          encode_pairs(valid_, vocabularies_.source, vocabularies_.target, threads).target.sentences.rows()),
      model_(recipe.model, vocabularies_.source.size(), vocabularies_.target.size()) {
  model_.parameters().initialise(Random(recipe.training.seed).fork(0));  // updates count from 1
}

int TranslationObjective::cost(int example) const {
  return train_.source.sentences.length(example) + train_.target.sentences.length(example);
}

Loss TranslationObjective::loss(Context& ctx, std::span<const int> examples, float scale) const {
  PairBatch batch;
  for (const int example : examples) {
    batch.add(train_.source[example], train_.target[example], vocabularies_.target.start_id());
  }
  return model_.loss(ctx, batch, static_cast<float>(recipe_.training.label_smoothing), scale);
}

double TranslationObjective::validation_loss() const {
  double nats = 0;
  for (const double log_probability : validation_translator().score(valid_)) nats -= log_probability;
  return nats / valid_tokens_;
}

Score TranslationObjective::validation_score() const {
  return bleu_score(recipe_, best_translations(validation_translator(), valid_),
                    side_of(valid_, &TextPair::target));
}

void TranslationObjective::save(const std::filesystem::path& folder) {
  const Languages& languages = recipe_.data.read.languages;
  const ModelConfig config{.source_language = languages.source,
                           .target_language = languages.target,
                           .longest_source = recipe_.data.max_length,
                           .model_yaml = recipe_.model.yaml,
                           .decoding = recipe_.decoding};
  save_model(folder, config, vocabularies_, named_weights(parameters(), parameters().values()));
}

Translator TranslationObjective::validation_translator() const {
  TranslatorOptions options = translator_options(recipe_, threads_);
  options.decoding.beam = recipe_.training.validation.beam;
  return {model_, vocabularies_, options};
}

std::vector<Score> test_model(const std::filesystem::path& model_folder, const Recipe& recipe,
                              const Architectures& architectures, const TextPairs& test,
                              const std::filesystem::path& out, int threads) {
  const StoredModel stored = load_model(model_folder, architectures, threads);
  const Lines translations =
      best_translations({*stored.model, stored.vocabularies, translator_options(recipe, threads)}, test);
  const Lines references = side_of(test, &TextPair::target);
  replace_folder(out, [&](const std::filesystem::path& staging) {
    write_lines(staging / "source.txt", side_of(test, &TextPair::source));
    write_lines(staging / "reference.txt", references);
    write_lines(staging / "translation.txt", translations);
  });
  return {bleu_score(recipe, translations, references),
          score_with(*make_chrf(), "chrf", translations, references)};
}

void store_decoding(const std::filesystem::path& model_folder, const Recipe& recipe,
                    const Architectures& architectures) {
  StoredModel stored = load_model(model_folder, architectures);
  stored.config.decoding = recipe.decoding;
  Parameters& parameters = stored.model->parameters();
  save_model(model_folder, stored.config, stored.vocabularies,
             named_weights(parameters, parameters.values()));
}

}  // namespace tolk
