#include "recipe/corpus_defaults.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/log.h"

namespace tolk {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

// From this many target tokens in an epoch, the usual model of width 128 is too small to learn them.
constexpr double large_corpus_tokens = 1e6;
// How much longer the wide model takes for a token.
constexpr double wide_cost = 2;

// A model overfits the sooner, the smaller its corpus is and the more often it sees it.
struct Regularisation {
  double most_tokens;  // target tokens in an epoch
  double least_epochs;
  double dropout;
  double weight_decay;
  double both_directions;
};

// The first row that applies is taken.
constexpr std::array<Regularisation, 5> regularisations = {{{200e3, 40, 0.3, 0.3, 0.4},
                                                            {large_corpus_tokens, 20, 0.2, 0.3, 0.4},
                                                            {3e6, 10, 0.2, 0.3, 0},
                                                            {unlimited, 4, 0.1, 0.1, 0},
                                                            {unlimited, 0, 0, 0.05, 0}}};

int nearest_multiple(double value, int step, int least, int most) {
  return step * static_cast<int>(std::lround(std::clamp<double>(value, least, most) / step));
}

// A piece has about four bytes in most scripts, and each sentence ends with EOS.
double target_tokens(const CorpusSize& corpus) {
  return std::max(1.0, static_cast<double>(corpus.target_bytes) / 4 + static_cast<double>(corpus.pairs));
}

// 100 up to 50,000 tokens, and half as many for ten times the text. A costlier model gets the same time.
int epochs_for(double tokens, double cost) {
  return nearest_multiple(100 * std::pow(tokens / 50e3, -0.3) / cost, 1, 5, 100);
}

// A piece must occur often enough to be learned. Scripts such as Chinese need room for their characters too,
// which may take three quarters of the pieces that are neither bytes nor special tokens.
int pieces_for(double tokens, std::size_t alphabet) {
  constexpr int step = 500;
  const auto characters = static_cast<double>(alphabet);
  const double least = step * std::ceil((VocabularyOptions::min_size + characters * 4 / 3) / step);
  return nearest_multiple(std::max(7 * std::sqrt(tokens) + characters, least), step, 1000, 8000);
}

// The target tokens that a run will learn from, if no limit comes first.
double tokens_within(const Recipe& recipe, double epoch_tokens, double cost) {
  const Budget budget =
      recipe.gives_budget() ? recipe.training.budget : Budget{epochs_for(epoch_tokens, cost)};
  // The speed is assumed and not measured, so that a recipe means the same on every machine.
  const double tokens_a_core_minute = 400e3 / cost;
  constexpr int usual_cores = 2;
  double tokens = unlimited;
  if (budget.epochs) tokens = *budget.epochs * epoch_tokens;
  if (budget.updates)
    tokens = std::min(tokens, static_cast<double>(*budget.updates) * recipe.training.batch_tokens);
  if (budget.minutes) tokens = std::min(tokens, *budget.minutes * usual_cores * tokens_a_core_minute);
  if (budget.cpu_minutes) tokens = std::min(tokens, *budget.cpu_minutes * tokens_a_core_minute);
  return tokens;
}

bool can_swap_sides(const Recipe& recipe) {
  return recipe.vocabulary.shared && recipe.vocabulary.from.empty() && recipe.data.prefix.empty() &&
         recipe.data.directions.size() == 1;
}

// A wide model overtakes the usual one only with enough text and time.
bool suits_wide_model(const Recipe& recipe, double epoch_tokens) {
  constexpr double least_run_tokens = 20e6;
  return !recipe.gives_shape() && epoch_tokens > large_corpus_tokens &&
         tokens_within(recipe, epoch_tokens, wide_cost) >= least_run_tokens;
}

// Where thousands of characters fill half of a shared vocabulary, each language is better off with its own.
bool suits_separate_vocabularies(const Recipe& recipe, const CorpusSize& corpus) {
  return corpus.alphabet > 2000 && can_swap_sides(recipe) &&
         !recipe.written.contains("model.tie_embeddings") &&
         !recipe.written.contains("training.both_directions");
}

void set_wide_model(yaml::Node& keys) {
  for (const std::string side : {"model.encoder", "model.decoder"}) {
    keys.set(side + ".dim", 192);
    keys.set(side + ".ffn", 384);
    keys.set(side + ".heads", 6);
  }
  keys.set("model.decoder.layers", 2);
}

}  // namespace

yaml::Node choose_corpus_defaults(const Recipe& recipe, const CorpusSize& corpus, DefaultShape shape) {
  const double epoch_tokens = target_tokens(corpus);
  const bool is_wide = shape == DefaultShape::by_corpus && suits_wide_model(recipe, epoch_tokens);
  const double cost = is_wide ? wide_cost : 1;
  const double run_tokens = tokens_within(recipe, epoch_tokens, cost);
  const Budget& budget = recipe.training.budget;
  const Regularisation regularisation = *std::ranges::find_if(regularisations, [&](const auto& row) {
    return epoch_tokens <= row.most_tokens && run_tokens >= row.least_epochs * epoch_tokens;
  });
  const int batch_tokens = nearest_multiple(0.75 * std::sqrt(run_tokens), 500, 1000, 4000);

  yaml::Node keys;
  if (recipe.vocabulary.from.empty()) keys.set("vocabulary.size", pieces_for(epoch_tokens, corpus.alphabet));
  if (is_wide) set_wide_model(keys);
  if (is_wide && suits_separate_vocabularies(recipe, corpus)) keys.set("vocabulary.shared", false);
  keys.set("model.dropout", regularisation.dropout);
  keys.set("model.encoder.positions", "rope");
  keys.set("model.decoder.positions", "rope");
  keys.set("training.optimizer", "muon");
  keys.set("training.learning_rate", 0.006);
  keys.set("training.weight_decay", regularisation.weight_decay);
  keys.set("training.both_directions", can_swap_sides(recipe) ? regularisation.both_directions : 0);
  // A number of updates says how much is learned only together with the batch, so that stays as it is.
  if (!budget.updates) keys.set("training.batch_tokens", batch_tokens);
  keys.set("training.epochs", epochs_for(epoch_tokens, cost));
  if (!recipe.gives_budget() || !budget.epochs) {
    constexpr int validations = 20;
    const double updates = budget.updates ? *budget.updates : run_tokens / batch_tokens;
    keys.set("training.validation_updates", nearest_multiple(updates / validations, 50, 50, 5000));
  }
  return keys;
}

void log_corpus_defaults(const Recipe& recipe, const CorpusSize& corpus) {
  const yaml::Node defaults = recipe.corpus_defaults.value_or(yaml::Node());
  if (defaults.children.empty() && recipe.trains_new_translation_model() && recipe.gives_shape()) {
    log::info(
        "The recipe gives a budget and a shape, so its other keys have their fixed defaults, whatever the "
        "size of the corpus.");
  }
  std::string lines;
  for (const auto& [key, value] : yaml::flatten(defaults)) {
    if (!recipe.written.contains(key) && recipe.keys.text_at(key) == value)
      lines += fmt::format("\n  {}: {}", key, value);
  }
  if (!lines.empty()) log::info("Chosen for {} pairs, since the recipe does not say:{}", corpus.pairs, lines);
}

}  // namespace tolk
