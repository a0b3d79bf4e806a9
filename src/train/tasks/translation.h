#pragma once

#include "data/encoded_corpus.h"
#include "recipe/recipe.h"
#include "store/model_folder.h"
#include "train/data/dataset.h"
#include "train/objective.h"
#include "translate/translator.h"

namespace tolk {

// `task: translate` learns to predict each piece of the target from the source and the pieces before it.
class TranslationObjective : public Objective {
 public:
  // The model starts with random weights.
  TranslationObjective(const Recipe& recipe, Vocabularies vocabularies, EncodedCorpus train,
                       PairsByDirection valid, int threads);

  Parameters& parameters() override { return model_.parameters(); }
  const Sentences& targets() const override { return train_.targets(); }
  Mixture mixture() const override;
  int cost(int example) const override;
  void set_progress(double spent) override { both_directions_ = spent < recipe_.training.both_directions; }
  Loss loss(Context& ctx, std::span<const int> examples, float scale) const override;

  bool can_validate() const override { return valid_tokens_ > 0; }
  double validation_loss() const override;
  std::vector<Score> validation_scores() const override;

  void save(const std::filesystem::path& folder) override;
  void save_settings(const std::filesystem::path& folder, const Architectures& architectures) const override;

 private:
  void add_example(Context& ctx, int example, PairBatch& batch) const;
  Translator validation_translator(const LanguageTask& task) const;
  int corpus_of(int example) const;

  const Recipe& recipe_;
  int threads_;
  Vocabularies vocabularies_;
  EncodedCorpus train_;
  std::vector<LanguageTask> tasks_;  // one for each direction
  std::vector<int> bos_ids_;         // likewise
  ModelConfig config_;
  PairsByDirection valid_;
  int valid_tokens_;
  Model model_;
  bool both_directions_ = false;
};

}  // namespace tolk
