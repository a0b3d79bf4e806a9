#include "compare/measure/probe.h"

#include "base/progress.h"
#include "train/data/dataset.h"
#include "train/data/translation_data.h"
#include "train/gradients.h"
#include "train/optimizer.h"
#include "train/tasks/translation.h"

namespace tolk {

double probe_training_speed(const Recipe& recipe, const Vocabularies& vocabularies, int threads) {
  constexpr std::size_t most_pairs = 20'000;
  constexpr double enough_seconds = 3;
  constexpr int enough_updates = 30;
  const TrainingRecipe& training = recipe.training;

  PairSpool pairs = read_dataset(recipe.data, false).train;
  const std::size_t all = pairs.size();
  std::size_t place = 0;
  pairs.erase_if([&](const TextPair& /*pair*/) { return Random().below(all, place++) >= most_pairs; });
  TranslationObjective objective(recipe, vocabularies,
                                 encode_corpus(pairs, corpus_encoding(recipe, vocabularies, threads)), {},
                                 threads);
  Gradients gradients(objective, training, threads);
  Optimizer optimizer(objective.parameters(), training.optimizer, threads);
  objective.parameters().set_matmul_precision(training.precision);
  objective.parameters().pack(Parameters::Use::training, threads);
  const std::vector<Batch> batches = shuffled_batches(objective.targets(), training.batch_tokens, 0, 0);

  // The learning rate is 0, which takes as long as any other and cannot diverge.
  const auto update = [&](int step) {
    const BatchResult result = gradients.compute(batches[(step - 1) % batches.size()], Random(step));
    optimizer.step(gradients.sum(), result.gradient_norm, 0, step);
    return result.tokens;
  };
  update(1);  // the first one also allocates
  const Stopwatch watch;
  double tokens = 0;
  for (int step = 2; step <= enough_updates && watch.seconds() < enough_seconds; ++step)
    tokens += update(step);
  return tokens / watch.seconds();
}

}  // namespace tolk
