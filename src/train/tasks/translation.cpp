#include "train/tasks/translation.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "data/encoded_pairs.h"
#include "metrics/metric.h"
#include "recipe/directions.h"
#include "store/language_codes.h"
#include "text/markup/dialects.h"
#include "text/sentences.h"
#include "train/data/dataset.h"
#include "train/data/learn_shortlist.h"
#include "train/data/tags.h"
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

Score bleu_score(const Recipe& recipe, int direction, const Lines& translations, const Lines& references) {
  const std::string& language = recipe.data.directions[direction].target;
  const BleuTokenizer tokenizer = recipe.training.validation.tokenizer.value_or(
      language.empty() ? usual_bleu_tokenizer_of_text(references) : usual_bleu_tokenizer(language));
  Score score = score_with(*make_bleu(tokenizer), "bleu", translations, references);
  if (tokenizer != BleuTokenizer::v13a) {
    score.name += " (tok:" + std::string(bleu_tokenizer_names[static_cast<int>(tokenizer)]) + ")";
  }
  return score;
}

// Calls `score` for each direction that has pairs. Where the recipe has several, each metric's mean over them
// comes first, under the metric's own key, and then each direction's scores, such as "bleu_en-de".
std::vector<Score> scores_by_direction(const DataRecipe& recipe, const PairsByDirection& set,
                                       const std::function<std::vector<Score>(int direction)>& score) {
  const auto scored = static_cast<double>(set.size() - std::ranges::count_if(set, &TextPairs::empty));
  if (scored == 0) return {};
  if (recipe.directions.size() == 1) return score(0);
  std::vector<Score> means;
  std::vector<Score> apart;
  for (int direction = 0; direction < std::ssize(set); ++direction) {
    if (set[direction].empty()) continue;
    const std::string name = direction_name(recipe.directions[direction]);
    const std::vector<Score> scores = score(direction);
    for (std::size_t metric = 0; metric < scores.size(); ++metric) {
      const auto& [key, title, value] = scores[metric];
      if (metric == means.size()) means.push_back({key, "mean " + title.substr(0, title.find(' '))});
      means[metric].value += value / scored;
      apart.push_back({fmt::format("{}_{}", key, name), fmt::format("{} {}", name, title), value});
    }
  }
  means.insert(means.end(), apart.begin(), apart.end());
  return means;
}

// A translator in the direction of `task`, which scores a model as its recipe says.
Translator scoring_translator(const Recipe& recipe, const Model& model, ModelConfig config,
                              const Vocabularies& vocabularies, const LanguageTask& task, int threads) {
  config.set_task(task);
  TranslatorOptions options = translator_options(config, threads);
  options.protect = recipe.protect;
  return {model, in_direction(vocabularies, task), options};
}

bool ids_in_range(std::span<const int> ids, const Vocabulary& vocabulary) {
  const auto [least, most] = std::ranges::minmax(ids);
  return least >= 0 && most < vocabulary.size();
}

// Up to 1,000 sources from all over the corpus.
Lines sample_sources(const EncodedCorpus& corpus, const Vocabulary& vocabulary) {
  const std::int64_t rows = corpus.sources().count();
  const std::int64_t count = std::min<std::int64_t>(rows, 1000);
  Lines sample;
  for (std::int64_t index = 0; index < count; ++index) {
    const std::vector<int> ids = corpus[static_cast<int>(index * rows / count)].source;
    sample.push_back(ids_in_range(ids, vocabulary) ? vocabulary.decode(ids) : "");
  }
  return sample;
}

// For `split_sentences: auto`. Lines stay whole if a fifth of the training sources have several sentences.
SplitSentences splitting_for(const Lines& sources, std::string_view language) {
  SentenceSplitter splitter(language);
  const auto paragraphs = std::ranges::count_if(
      sources, [&](const std::string& line) { return splitter.split(line).size() > 1; });
  return 5 * paragraphs >= std::ssize(sources) ? SplitSentences::never : SplitSentences::always;
}

// If one source in twenty has a placeholder, the model knows those better than any stand-in.
bool teaches_placeholders(const Lines& sources) {
  const auto marked = std::ranges::count_if(
      sources, [](const std::string& line) { return !find_codes(DialectRole::argument, line).empty(); });
  return 20 * marked >= std::ssize(sources);
}

// A vocabulary from another model may have tags that this one does not learn, so then even a single direction
// is recorded. Not so if the sources bring tags of their own, which the recipe knows nothing of.
bool records_tasks(const std::vector<LanguageTask>& tasks, const EncodedCorpus& corpus,
                   const Vocabulary& source) {
  if (tasks.size() > 1) return true;
  const std::vector<std::string> tags = source.language_tags();
  const auto opens_source = [&](const std::string& tag) {
    return source.find(tag) == corpus[0].source.front();
  };
  return !tags.empty() && (!tasks.front().prefix.empty() || std::ranges::none_of(tags, opens_source));
}

ModelConfig config_of(const Recipe& recipe, const std::vector<LanguageTask>& tasks,
                      const EncodedCorpus& corpus, const Vocabulary& source) {
  const Lines sources = sample_sources(corpus, source);
  const SplitSentences split_sentences = recipe.split_sentences
                                             ? *recipe.split_sentences
                                             : splitting_for(sources, recipe.data.read.languages.source);
  return {.source_language = recipe.data.read.languages.source,
          .target_language = recipe.data.read.languages.target,
          .longest_source = recipe.data.max_length,
          .model = recipe.model_keys,
          .decoding = recipe.decoding,
          .prefix = tasks.front().prefix,
          .target_prefix = tasks.front().target_prefix,
          .split_sentences = split_sentences,
          .tasks = records_tasks(tasks, corpus, source) ? tasks : std::vector<LanguageTask>(),
          .reads_placeholders = recipe.learns_placeholders && teaches_placeholders(sources)};
}

class TranslationTask : public Task {
 public:
  TranslationTask(const Recipe& recipe, int threads) : recipe_(recipe), data_(recipe, threads) {}

  DataHashes hashes() const override { return data_.summary().hashes; }

  CorpusSize corpus_size() const override { return data_.summary().size; }

  Vocabularies vocabularies(const std::optional<Vocabularies>& initial, int /*threads*/) override {
    return data_.vocabularies(initial);
  }

  std::unique_ptr<Objective> take_objective(const Vocabularies& vocabularies, int threads) override {
    auto objective =
        std::make_unique<TranslationObjective>(recipe_, vocabularies, data_.take_ids(vocabularies),
                                               validation_pairs(vocabularies, threads), threads);
    log_mixture(objective->mixture());
    return objective;
  }

  std::vector<Score> test(const std::filesystem::path& model, const Architectures& architectures,
                          const std::filesystem::path& out, int threads) const override {
    const PairsByDirection& set = data_.summary().test;
    if (std::ranges::all_of(set, &TextPairs::empty)) return {};
    const StoredModel stored = load_model(model, architectures, InferenceOptions{.threads = threads});
    const std::vector<LanguageTask> tasks = language_tasks(recipe_.data, stored.vocabularies.source);
    return scores_by_direction(recipe_.data, set, [&](int direction) -> std::vector<Score> {
      const TextPairs& pairs = set[direction];
      const Lines translations =
          best_translations(scoring_translator(recipe_, *stored.model, stored.config, stored.vocabularies,
                                               tasks[direction], threads),
                            pairs);
      write_test_files(test_folder(out, recipe_.data, direction), pairs, "translation.txt", translations);
      const Lines references = side_of(pairs, &TextPair::target);
      return {bleu_score(recipe_, direction, translations, references),
              score_with(*make_chrf(), "chrf", translations, references)};
    });
  }

 private:
  // Applies the length limits to held-out pairs. The limits count pieces, so this must wait for the
  // vocabulary.
  PairsByDirection validation_pairs(const Vocabularies& vocabularies, int threads) const {
    PairsByDirection set = data_.summary().valid;
    if (!recipe_.data.valid.corpora.empty() || !recipe_.cleans_hold_out) return set;
    const std::vector<LanguageTask> tasks = language_tasks(recipe_.data, vocabularies.source);
    CorpusEncoding encoding = corpus_encoding(recipe_, vocabularies, threads);
    std::size_t dropped = 0;
    for (std::size_t direction = 0; direction < set.size(); ++direction) {
      encoding.source = vocabularies.source.with_prefix(tasks[direction].prefix);
      dropped += drop_beyond_limits(set[direction], encoding);
    }
    if (dropped > 0) {
      log::info("data.valid: kept {} held-out pairs, and dropped {} past data.max_length or max_length_ratio",
                all_pairs(set).size(), dropped);
    }
    return set;
  }

  const Recipe& recipe_;
  TranslationData data_;
};

}  // namespace

std::unique_ptr<Task> translation_task(const Recipe& recipe, int threads) {
  return std::make_unique<TranslationTask>(recipe, threads);
}

TranslationObjective::TranslationObjective(const Recipe& recipe, Vocabularies vocabularies,
                                           EncodedCorpus train, PairsByDirection valid, int threads)
    : recipe_(recipe),
      threads_(threads),
      vocabularies_(std::move(vocabularies)),
      train_(std::move(train)),
      tasks_(language_tasks(recipe.data, vocabularies_.source)),
      config_(config_of(recipe, tasks_, train_, vocabularies_.source)),
      valid_(std::move(valid)),
      valid_tokens_(encode_pairs(all_pairs(valid_), vocabularies_.source, vocabularies_.target, threads)
                        .target.sentences.rows()),
      model_(recipe.model, vocabularies_.source.size(), vocabularies_.target.size()) {
  if (recipe.training.both_directions > 0 &&
      (vocabularies_.source != vocabularies_.target ||
       !vocabularies_.source.with_prefix(config_.prefix).prefix_ids().empty())) {
    throw Error(
        "training.both_directions needs one vocabulary for both languages, one target language, and no "
        "data.prefix. Set it to 0.");
  }
  for (const LanguageTask& task : tasks_)
    bos_ids_.push_back(in_direction(vocabularies_, task).target.bos_id());
  prepare_parameters(model_.parameters(), recipe);
  if (recipe.shortlist)
    config_.shortlist =
        std::make_shared<Shortlist>(learn_shortlist(train_, vocabularies_, *recipe.shortlist));
}

Mixture TranslationObjective::mixture() const {
  return balanced_mixture(recipe_.data, train_.corpus_sizes());
}

int TranslationObjective::corpus_of(int example) const {
  int corpus = 0;
  while (example >= train_.corpus_sizes()[corpus]) example -= train_.corpus_sizes()[corpus++];
  return corpus;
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
  const CorpusRole& role = recipe_.data.roles[corpus_of(example)];
  // A tagged pair stays as it is, or the model would learn to write the tag.
  if (both_directions_ && ctx.random().below(2, 0) == 1 && !role.tagged) std::swap(source, target);
  batch.add(source, target, bos_ids_[role.direction]);
}

double TranslationObjective::validation_loss() const {
  double nats = 0;
  for (std::size_t direction = 0; direction < valid_.size(); ++direction) {
    for (const double log_probability : validation_translator(tasks_[direction]).score(valid_[direction]))
      nats -= log_probability;
  }
  return nats / valid_tokens_;
}

std::vector<Score> TranslationObjective::validation_scores() const {
  return scores_by_direction(recipe_.data, valid_, [&](int direction) -> std::vector<Score> {
    const TextPairs& pairs = valid_[direction];
    const Lines translations = best_translations(validation_translator(tasks_[direction]), pairs);
    const Lines references = side_of(pairs, &TextPair::target);
    const Score bleu = bleu_score(recipe_, direction, translations, references);
    if (recipe_.training.validation.best_by != Criterion::chrf) return {bleu};
    // The first score picks the best model.
    return {score_with(*make_chrf(), "chrf", translations, references), bleu};
  });
}

void TranslationObjective::save(const std::filesystem::path& folder) {
  save_model(folder, config_, vocabularies_, held_weights(parameters()));
}

Translator TranslationObjective::validation_translator(const LanguageTask& task) const {
  ModelConfig config = config_;
  config.decoding.beam = recipe_.training.validation.beam;
  return scoring_translator(recipe_, model_, config, vocabularies_, task, threads_);
}

void TranslationObjective::save_settings(const std::filesystem::path& folder,
                                         const Architectures& architectures) const {
  const StoredModel stored = load_model(folder, architectures);
  save_model(folder, config_, stored.vocabularies, held_weights(stored.model->parameters()));
}

}  // namespace tolk
