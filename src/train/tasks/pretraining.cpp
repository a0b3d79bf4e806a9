// `task: pretrain` learns masked language modelling and next-sentence prediction from plain text.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/log.h"
#include "base/sha256.h"
#include "data/batches.h"
#include "text/vocabulary/sentence_sample.h"
#include "tolk/operators.h"
#include "train/data/masking.h"
#include "train/initial_weights.h"
#include "train/tasks/task.h"

namespace tolk {
namespace {

using Documents = std::vector<Document>;

constexpr Heads pretraining_heads = {.pooler = true, .masked_words = true, .next_sentence = true};

// The next-sentence prediction, for those texts that have two segments.
EncoderModel::Prediction predict_order(Context& ctx, const EncoderModel& model, const Encoded& text,
                                       const MaskedBatch& batch) {
  const EncoderModel::Prediction all = model.next_sentence(ctx, text);
  return {gather(ctx, all.hidden, batch.pairs), all.output};
}

// Sums over held-out chunks. Words count only where [MASK] hides them, since the others can be copied.
struct HeldOutSums {
  double words = 0, word_nats = 0, frequency_nats = 0;
  double pairs = 0, order_nats = 0, right_orders = 0;

  double loss() const { return word_nats / std::max(words, 1.0) + order_nats / std::max(pairs, 1.0); }

  std::vector<Score> scores() const {
    return {{"next_sentence_accuracy", "next-sentence accuracy", 100 * right_orders / std::max(pairs, 1.0)},
            {"masked_word_loss", "masked-word loss", word_nats / std::max(words, 1.0)},
            {"word_frequency_loss", "loss by word frequencies alone", frequency_nats / std::max(words, 1.0)}};
  }
};

// −log of each id's share of the text, with one added to every count.
std::vector<double> frequency_nats(const PretrainingCorpus& corpus) {
  std::vector<double> nats = corpus.counts();
  const double total = std::accumulate(nats.begin(), nats.end(), static_cast<double>(nats.size()));
  for (double& count : nats) count = std::log(total / (count + 1));
  return nats;
}

// The masks and swaps are always the same, so that all validations of all runs are comparable.
HeldOutSums evaluate_corpus(const EncoderModel& model, const PretrainingCorpus& corpus, int mask_id,
                            std::span<const double> baseline, int threads) {
  constexpr int batch_tokens = 1024;
  std::vector<Context> contexts(threads);
  std::vector<HeldOutSums> each(corpus.lengths().count());
  for_each_batch(corpus.lengths(), batch_tokens, threads, [&](int worker, const Batch& examples) {
    Context& ctx = contexts[worker];
    const Arena::Scope scope(ctx);
    MaskedBatch batch;
    for (const int example : examples) corpus.add_example(example, Random().fork(example), batch);
    const Encoded text = model.encode(ctx, batch.text);
    const auto words = model.words(ctx, text, batch.rows);
    const auto order = predict_order(ctx, model, text, batch);

    // Each batch has its own sums, so that the order of addition does not depend on the threads.
    HeldOutSums& sums = each[examples.front()];
    const auto of_words = projected_log_probabilities(ctx, words.hidden, words.output, batch.words);
    for (std::size_t i = 0; i < of_words.size(); ++i) {
      if (batch.text.ids[batch.rows[i]] != mask_id) continue;
      ++sums.words;
      sums.word_nats -= of_words[i];
      sums.frequency_nats += baseline[batch.words[i]];
    }
    for (const float score : projected_log_probabilities(ctx, order.hidden, order.output, batch.order)) {
      ++sums.pairs;
      sums.order_nats -= score;
      sums.right_orders += score > std::log(0.5F) ? 1 : 0;
    }
  });
  HeldOutSums total;
  for (const HeldOutSums& part : each) {
    for (const auto sum : {&HeldOutSums::words, &HeldOutSums::word_nats, &HeldOutSums::frequency_nats,
                           &HeldOutSums::pairs, &HeldOutSums::order_nats, &HeldOutSums::right_orders}) {
      total.*sum += part.*sum;
    }
  }
  return total;
}

class PretrainingObjective : public Objective {
 public:
  PretrainingObjective(const Recipe& recipe, const Vocabulary& vocabulary, const Documents& train,
                       const Documents& valid, int threads)
      : recipe_(recipe),
        threads_(threads),
        vocabulary_(vocabulary),
        train_(train, vocabulary, recipe.data.max_length),
        valid_(valid, vocabulary, recipe.data.max_length),
        baseline_(frequency_nats(train_)),
        model_(recipe.model, vocabulary.size(), pretraining_heads) {
    if (targets().count() == 0) throw Error("data.train holds no words. Check the files that it names.");
    prepare_parameters(model_.parameters(), recipe);
    model_.initialise_word_bias(baseline_);
  }

  const std::vector<double>& baseline() const { return baseline_; }

  Parameters& parameters() override { return model_.parameters(); }
  const Sentences& targets() const final { return train_.lengths(); }
  int cost(int example) const override { return targets().length(example); }

  // The mean masked-word loss plus the mean next-sentence loss. The trainer divides by the batch's tokens, so
  // each prediction is weighted by the number of tokens that it stands for.
  Loss loss(Context& ctx, std::span<const int> examples, float scale) const override {
    MaskedBatch batch;
    for (const int example : examples) train_.add_example(example, ctx.random(), batch);
    const Encoded text = model_.encode(ctx, batch.text);
    const auto words = model_.words(ctx, text, batch.rows);
    const auto order = predict_order(ctx, model_, text, batch);

    const float per_word = 1 / masked_share;
    const float per_pair = static_cast<float>(targets().rows()) / targets().count();
    const auto smoothing = static_cast<float>(recipe_.training.label_smoothing);
    Loss loss;
    loss.add(projected_loss(ctx, words.hidden, words.output, batch.words, smoothing, scale * per_word),
             per_word);
    loss.add(projected_loss(ctx, order.hidden, order.output, batch.order, 0, scale * per_pair), per_pair);
    return loss;
  }

  bool can_validate() const override { return valid_.lengths().count() > 0; }
  double validation_loss() const override { return evaluate().loss(); }
  std::vector<Score> validation_scores() const override { return evaluate().scores(); }

  void save(const std::filesystem::path& folder) override {
    save_encoder_model(folder, {.model = recipe_.model_keys, .heads = pretraining_heads}, vocabulary_,
                       held_weights(parameters()));
  }

 private:
  HeldOutSums evaluate() const {
    return evaluate_corpus(model_, valid_, vocabulary_.mask_id().value(), baseline_, threads_);
  }

  const Recipe& recipe_;
  int threads_;
  Vocabulary vocabulary_;
  PretrainingCorpus train_, valid_;
  std::vector<double> baseline_;
  EncoderModel model_;
};

std::string documents_hash(const Documents& documents) {
  Sha256 hash;
  for (const Document& document : documents) {
    for (const std::string& sentence : document) hash.add(sentence + '\n');
    hash.add("\n");
  }
  return hash.finish();
}

class PretrainingTask : public Task {
 public:
  explicit PretrainingTask(const Recipe& recipe)
      : recipe_(recipe), train_(read(recipe.data.documents.train)) {
    const DocumentSets& sets = recipe.data.documents;
    if (recipe.training.evaluate_test || sets.test.hold_out > 0)
      test_ = evaluation_documents(sets.test, "data.test");
    if (!recipe.training.evaluate_test) test_.clear();
    valid_ = evaluation_documents(sets.valid, "data.valid");
  }

  DataHashes hashes() const override { return {documents_hash(train_), documents_hash(valid_)}; }

  Vocabularies vocabularies(const std::optional<Vocabularies>& initial, int threads) override {
    if (initial && !initial->source.mask_id()) {
      throw Error("the vocabulary of {} has no [MASK], so it cannot be pretrained. Start from a BERT model.",
                  recipe_.initial_model.path.string());
    }
    if (initial) return {initial->source, initial->source};
    SentenceSample sample;
    for (const Document& document : train_) {
      for (const std::string& sentence : document) sample.add(sentence);
    }
    const Vocabulary learned = Vocabulary::learn(sample.sentences(), recipe_.vocabulary.options, threads);
    return {learned, learned};
  }

  std::unique_ptr<Objective> take_objective(const Vocabularies& vocabularies, int threads) override {
    auto objective = std::make_unique<PretrainingObjective>(
        recipe_, vocabularies.source, std::exchange(train_, {}), std::exchange(valid_, {}), threads);
    baseline_ = objective->baseline();
    return objective;
  }

  std::vector<Score> test(const std::filesystem::path& model, const Architectures& architectures,
                          const std::filesystem::path& /*out*/, int threads) const override {
    if (test_.empty()) return {};
    const StoredEncoder stored =
        load_encoder_model(model, architectures, InferenceOptions{.threads = threads});
    const PretrainingCorpus corpus(test_, stored.vocabulary, recipe_.data.max_length);
    return evaluate_corpus(*stored.model, corpus, stored.vocabulary.mask_id().value(), baseline_, threads)
        .scores();
  }

 private:
  Documents read(const std::vector<DataFile>& files) const {
    std::vector<std::filesystem::path> paths(files.size());
    std::ranges::transform(files, paths.begin(), local_text_path);
    return read_documents(paths, recipe_.data.read.languages.source, recipe_.data.read.encoding);
  }

  // Holds out the last documents and not random ones, since neighbours often share their subject.
  Documents evaluation_documents(const EvaluationSet<DataFile>& set, std::string_view key) {
    if (!set.corpora.empty()) return read(set.corpora);
    constexpr std::size_t one_in = 20;
    constexpr std::size_t most = 1000;
    const std::size_t count = set.automatic ? std::min(train_.size() / one_in, most) : set.hold_out;
    if (count >= train_.size()) {
      throw Error(
          "{}.hold_out is {}, but there are only {} documents. Lower it, or put blank lines between them.",
          key, count, train_.size());
    }
    if (set.automatic && count == 0)
      log::info("Too few documents to spare any for {}, so model/ will hold the last weights.", key);
    Documents last(train_.end() - static_cast<std::ptrdiff_t>(count), train_.end());
    train_.resize(train_.size() - count);
    return last;
  }

  const Recipe& recipe_;
  Documents train_, valid_, test_;
  std::vector<double> baseline_;
};

}  // namespace

std::unique_ptr<Task> pretraining_task(const Recipe& recipe) {
  return std::make_unique<PretrainingTask>(recipe);
}

}  // namespace tolk
