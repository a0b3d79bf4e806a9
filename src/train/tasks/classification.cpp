// `task: classify` learns labels for texts or pairs of texts. An example is a TextPair: its source is the
// line that `tolk classify` would read, and its target is the label.
#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "base/progress.h"
#include "encode/encoder_runner.h"
#include "metrics/classification.h"
#include "train/data/dataset.h"
#include "train/initial_weights.h"
#include "train/tasks/task.h"

namespace tolk {
namespace {

using Labels = std::vector<std::string>;  // sorted, where they are a model's classes

std::vector<EncoderInput> encode_texts(const TextPairs& examples, const Vocabulary& vocabulary,
                                       int max_tokens, std::string_view key) {
  const Heartbeat heartbeat("Encoding");
  std::vector<EncoderInput> inputs;
  int cut = 0;
  for (const TextPair& example : examples) {
    inputs.push_back(encoder_input(vocabulary, example.source));
    if (inputs.back().size() <= max_tokens) continue;
    truncate(inputs.back(), max_tokens);
    ++cut;
  }
  if (cut > 0) {
    log::warn("{}: {} of {} texts are longer than {} tokens (data.max_length), so only their start is read",
              key, cut, examples.size(), max_tokens);
  }
  return inputs;
}

int class_of(const std::string& label, const Labels& classes) {
  return static_cast<int>(std::ranges::lower_bound(classes, label) - classes.begin());
}

Labels likeliest_labels(const EncoderRunner::Rows& probabilities, const Labels& classes) {
  Labels labels;
  for (const std::vector<float>& row : probabilities)
    labels.push_back(classes[std::ranges::max_element(row) - row.begin()]);
  return labels;
}

std::vector<Score> label_scores(const Labels& predicted, const Labels& truth) {
  return {{"accuracy", "accuracy", accuracy(predicted, truth)},
          {"macro_f1", "macro F1", macro_f1(predicted, truth)}};
}

Labels classes_of(const TextPairs& train, const TextPairs& valid) {
  std::set<std::string> labels;
  for (const TextPair& example : train) labels.insert(example.target);
  if (labels.size() < 2) {
    throw Error("every text in data.train has the label \"{}\". Check the column that `label` names.",
                *labels.begin());
  }
  for (const TextPair& example : valid) labels.insert(example.target);
  return {labels.begin(), labels.end()};
}

class ClassificationObjective : public Objective {
 public:
  ClassificationObjective(const Recipe& recipe, const Vocabulary& vocabulary, const TextPairs& train,
                          const TextPairs& valid, int threads)
      : recipe_(recipe),
        threads_(threads),
        vocabulary_(vocabulary),
        classes_(classes_of(train, valid)),
        train_(encode_texts(train, vocabulary, recipe.data.max_length, "data.train")),
        valid_(encode_texts(valid, vocabulary, recipe.data.max_length, "data.valid")),
        valid_labels_(side_of(valid, &TextPair::target)),
        model_(recipe.model, vocabulary.size(), {.classes = static_cast<int>(classes_.size())}) {
    for (const EncoderInput& input : train_) lengths_.add(input.size());
    for (const TextPair& example : train) train_classes_.push_back(class_of(example.target, classes_));
    prepare_parameters(model_.parameters(), recipe);
  }

  Parameters& parameters() override { return model_.parameters(); }
  const Sentences& targets() const override { return lengths_; }
  int cost(int example) const override { return lengths_.length(example); }

  // The trainer divides the loss by the batch's tokens, so each text is weighted by the average length.
  Loss loss(Context& ctx, std::span<const int> examples, float scale) const override {
    Tokens batch;
    for (const int example : examples) add_input(batch, train_[example]);
    const auto [hidden, output] = model_.classes(ctx, model_.encode(ctx, batch));
    const float per_text = static_cast<float>(lengths_.rows()) / lengths_.count();
    const auto smoothing = static_cast<float>(recipe_.training.label_smoothing);
    Loss loss;
    loss.add(projected_loss(ctx, hidden, output, pick(train_classes_, examples), smoothing, scale * per_text),
             per_text);
    return loss;
  }

  bool can_validate() const override { return !valid_.empty(); }

  double validation_loss() const override {
    const EncoderRunner::Rows probabilities = EncoderRunner(model_, threads_).class_probabilities(valid_);
    double nats = 0;
    for (std::size_t i = 0; i < valid_.size(); ++i) {
      const float probability = probabilities[i][class_of(valid_labels_[i], classes_)];
      nats -= std::log(std::max(probability, std::numeric_limits<float>::min()));
    }
    return nats / static_cast<double>(valid_.size());
  }

  std::vector<Score> validation_scores() const override {
    return label_scores(
        likeliest_labels(EncoderRunner(model_, threads_).class_probabilities(valid_), classes_),
        valid_labels_);
  }

  void save(const std::filesystem::path& folder) override {
    save_encoder_model(folder, {.model = recipe_.model_keys, .heads = model_.heads(), .labels = classes_},
                       vocabulary_, held_weights(parameters()));
  }

 private:
  const Recipe& recipe_;
  int threads_;
  Vocabulary vocabulary_;
  Labels classes_;
  std::vector<EncoderInput> train_, valid_;
  Sentences lengths_;
  std::vector<int> train_classes_;
  Labels valid_labels_;
  EncoderModel model_;
};

class ClassificationTask : public Task {
 public:
  explicit ClassificationTask(const Recipe& recipe)
      : recipe_(recipe), data_(read_dataset(recipe.data, recipe.training.evaluate_test)) {}

  DataHashes hashes() const override { return dataset_hashes(data_); }

  Vocabularies vocabularies(const std::optional<Vocabularies>& initial, int threads) override {
    const Vocabulary vocabulary =
        initial ? initial->source
                : learn_vocabulary(data_.train, {&TextPair::source}, recipe_.vocabulary.options, threads);
    return {vocabulary, vocabulary};
  }

  std::unique_ptr<Objective> take_objective(const Vocabularies& vocabularies, int threads) override {
    return std::make_unique<ClassificationObjective>(recipe_, vocabularies.source,
                                                     std::exchange(data_.train, {}).in_memory(),
                                                     std::exchange(data_.valid.front(), {}), threads);
  }

  std::vector<Score> test(const std::filesystem::path& model, const Architectures& architectures,
                          const std::filesystem::path& out, int threads) const override {
    if (data_.test.front().empty()) return {};
    const StoredEncoder stored =
        load_encoder_model(model, architectures, InferenceOptions{.threads = threads});
    const Labels& classes = stored.config.labels;
    const Labels truth = side_of(data_.test.front(), &TextPair::target);
    const auto is_new = [&](const std::string& label) { return !std::ranges::binary_search(classes, label); };
    if (const auto count = std::ranges::count_if(truth, is_new); count > 0) {
      log::warn("data.test: {} texts have a label that training lacks, such as \"{}\". They count as wrong",
                count, *std::ranges::find_if(truth, is_new));
    }
    const auto inputs =
        encode_texts(data_.test.front(), stored.vocabulary, recipe_.data.max_length, "data.test");
    const Labels predicted =
        likeliest_labels(EncoderRunner(*stored.model, threads).class_probabilities(inputs), classes);
    write_test_files(out, data_.test.front(), "prediction.txt", predicted);
    return label_scores(predicted, truth);
  }

 private:
  const Recipe& recipe_;
  Dataset data_;
};

}  // namespace

std::unique_ptr<Task> classification_task(const Recipe& recipe) {
  return std::make_unique<ClassificationTask>(recipe);
}

}  // namespace tolk
