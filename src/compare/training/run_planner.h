#pragma once

#include <map>
#include <span>

#include "compare/protocol/systems.h"
#include "recipe/corpus_defaults.h"
#include "recipe/model_size.h"

// training/ makes the models that a comparison lacks. Start here. runs.h starts and resumes a single run.
namespace tolk {

// Settles the recipe and the folder of each run, under --match, --tune and --seeds, and trains them.
class RunPlanner {
 public:
  // Plans and checks every run that depends on no other, and writes nothing. With `on_valid`, no run is
  // tested.
  RunPlanner(const CompareRequest& request, const Architectures& architectures,
             std::span<ComparedSystem> systems, bool on_valid);

  // Trains what is missing, one run at a time. Afterwards each system has its final seeds.
  void train();

 private:
  void refuse_conflicting_keys() const;
  void settle_defaults(ComparedSystem& system, bool all_take_them);
  CorpusSize corpus_size_of(const Recipe& recipe);
  Recipe recipe_of(const RunOrder& order, const std::vector<std::string>& more = {}) const;
  std::filesystem::path folder_of(const std::string& run_name);
  VocabularySizes vocabularies_of(const Recipe& recipe);
  std::vector<std::string> matched_widths(const RunOrder& order);
  SystemSeed run_of(const RunOrder& order, int seed_index);
  void plan_seeds(ComparedSystem& system);
  void match_seconds(ComparedSystem& system);
  void tune_system(ComparedSystem& system);
  std::optional<Standing> train_candidate(const RunOrder& order, double share);

  const CompareRequest& request_;
  const Architectures& architectures_;
  std::span<ComparedSystem> systems_;
  std::vector<Sweep> grid_;
  std::int64_t wanted_parameters_ = 0;                   // with --match parameters
  std::map<std::string, VocabularySizes> vocabularies_;  // by the keys that decide them
  std::map<std::string, CorpusSize> corpus_sizes_;       // likewise
  std::vector<std::string> run_names_;
};

}  // namespace tolk
