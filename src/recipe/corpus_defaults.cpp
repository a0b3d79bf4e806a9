#include "recipe/corpus_defaults.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/log.h"

namespace tolk {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

// A model overfits the sooner, the smaller its corpus is and the more often it sees it.
struct Regularisation {
  double most_tokens;  // target tokens in an epoch
  double least_epochs;
  double dropout;
  double weight_decay;
  double both_directions;
};

// The first row that applies is taken.
constexpr std::array<Regularisation, 4> regularisations = {{{200e3, 40, 0.3, 0.3, 0.4},
                                                            {3e6, 20, 0.2, 0.3, 0.4},
                                                            {unlimited, 4, 0.1, 0.1, 0},
                                                            {unlimited, 0, 0, 0.05, 0}}};

int nearest_multiple(double value, int step, int least, int most) {
  return step * static_cast<int>(std::lround(std::clamp<double>(value, least, most) / step));
}

// A piece has about four bytes in most scripts, and each sentence ends with EOS.
double target_tokens(const CorpusSize& corpus) {
  return std::max(1.0, static_cast<double>(corpus.target_bytes) / 4 + static_cast<double>(corpus.pairs));
}

// 100 up to 50,000 tokens, and half as many for ten times the text.
int epochs_for(double tokens) { return nearest_multiple(100 * std::pow(tokens / 50e3, -0.3), 1, 5, 100); }

// A piece must occur often enough to be learned. Scripts such as Chinese need room for their characters too,
// which may take three quarters of the pieces that are neither bytes nor special tokens.
int pieces_for(double tokens, std::size_t alphabet) {
  constexpr int step = 500;
  const auto characters = static_cast<double>(alphabet);
  const double least = step * std::ceil((VocabularyOptions::min_size + characters * 4 / 3) / step);
  return nearest_multiple(std::max(7 * std::sqrt(tokens) + characters, least), step, 1000, 8000);
}

// The target tokens that a run will learn from, if no limit comes first.
double tokens_within(const Budget& budget, double epoch_tokens, int batch_tokens) {
  // The speed is assumed and not measured, so that a recipe means the same on every machine.
  constexpr double tokens_a_core_minute = 400e3;
  constexpr int usual_cores = 2;
  double tokens = unlimited;
  if (budget.epochs) tokens = *budget.epochs * epoch_tokens;
  if (budget.updates) tokens = std::min(tokens, static_cast<double>(*budget.updates) * batch_tokens);
  if (budget.minutes) tokens = std::min(tokens, *budget.minutes * usual_cores * tokens_a_core_minute);
  if (budget.cpu_minutes) tokens = std::min(tokens, *budget.cpu_minutes * tokens_a_core_minute);
  return tokens;
}

bool can_swap_sides(const Recipe& recipe) {
  return recipe.vocabulary.shared && recipe.vocabulary.from.empty() && recipe.data.prefix.empty() &&
         recipe.data.directions.size() == 1;
}

}  // namespace

yaml::Node choose_corpus_defaults(const Recipe& recipe, const CorpusSize& corpus) {
  const double epoch_tokens = target_tokens(corpus);
  const Budget budget = recipe.gives_budget() ? recipe.training.budget : Budget{epochs_for(epoch_tokens)};
  const double run_tokens = tokens_within(budget, epoch_tokens, recipe.training.batch_tokens);
  const Regularisation regularisation = *std::ranges::find_if(regularisations, [&](const auto& row) {
    return epoch_tokens <= row.most_tokens && run_tokens >= row.least_epochs * epoch_tokens;
  });
  const int batch_tokens = nearest_multiple(0.75 * std::sqrt(run_tokens), 500, 1000, 4000);

  yaml::Node keys;
  if (recipe.vocabulary.from.empty()) keys.set("vocabulary.size", pieces_for(epoch_tokens, corpus.alphabet));
  keys.set("model.dropout", regularisation.dropout);
  keys.set("model.encoder.positions", "rope");
  keys.set("model.decoder.positions", "rope");
  keys.set("training.optimizer", "muon");
  keys.set("training.learning_rate", 0.006);
  keys.set("training.weight_decay", regularisation.weight_decay);
  keys.set("training.both_directions", can_swap_sides(recipe) ? regularisation.both_directions : 0);
  // A number of updates says how much is learned only together with the batch, so that stays as it is.
  if (!budget.updates) keys.set("training.batch_tokens", batch_tokens);
  keys.set("training.epochs", epochs_for(epoch_tokens));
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
