#include "compare/training/run_planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/error.h"
#include "base/log.h"
#include "compare/measure/child_process.h"
#include "compare/protocol/names.h"
#include "compare/protocol/widths.h"
#include "compare/training/runs.h"
#include "train/tasks/task.h"

namespace tolk {
namespace {

constexpr std::array<std::string_view, 4> budget_keys = {"training.epochs", "training.updates",
                                                         "training.minutes", "training.cpu_minutes"};

std::vector<std::string> joined(std::vector<std::string> first, const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The best of the validations up to the first one at `share` of the budget. Nothing if none was finite.
std::optional<Standing> standing_at(const RunLog& log, double share, Criterion criterion) {
  std::optional<Standing> best;
  for (std::size_t i = 0; i < log.validation_score.size(); ++i) {
    const Standing now{log.validation_score[i].value, log.validation_loss[i].value};
    if (log.validation_loss[i].update == 0) continue;
    if (!best || (criterion == Criterion::loss || now.score == best->score ? now.loss < best->loss
                                                                           : now.score > best->score))
      best = now;
    if (share < 1 && log.validation_loss[i].budget_spent >= share) break;
  }
  return best;
}

}  // namespace

RunPlanner::RunPlanner(const CompareRequest& request, const Architectures& architectures,
                       std::span<ComparedSystem> systems, bool on_valid)
    : request_(request),
      architectures_(architectures),
      systems_(systems),
      grid_(parse_sweeps(request.grids, "--tune")) {
  refuse_conflicting_keys();
  const bool all_take_defaults = std::ranges::none_of(systems, [](const ComparedSystem& system) {
    return system.trained_here && system.recipe()->corpus_defaults;
  });
  for (ComparedSystem& system : systems) {
    if (!system.trained_here) continue;
    if (on_valid || !grid_.empty()) system.order.assignments.emplace_back("training.evaluate_test=false");
    settle_defaults(system, all_take_defaults);
  }
  if (request.match_parameters) {
    const ComparedSystem& first = systems.front();
    wanted_parameters_ =
        first.trained_here
            ? model_size(*first.recipe(), vocabularies_of(*first.recipe())).parameters
            : model_facts(load_system(first, first.seeds.front(), architectures, 1), false).parameters;
  }
  if (request.match_seconds && !systems.front().trained_here && read_run_logs(systems.front()).empty()) {
    throw UsageError(
        "--match seconds takes the time of the first system, but {} has no training log. Put a recipe or a "
        "run first.",
        systems.front().name);
  }
  for (ComparedSystem& system : systems) {
    if (!system.trained_here) continue;
    for (const Combination& values : sweep_combinations(grid_))
      check_run(run_of(system.order.with(values), 0), architectures);
    if (!grid_.empty()) continue;
    plan_seeds(system);
    for (const SystemSeed& seed : system.seeds) check_run(seed, architectures);
  }
}

void RunPlanner::refuse_conflicting_keys() const {
  const std::vector<Sweep> varied = parse_sweeps(request_.sweeps, "--vary");
  for (const Sweep& sweep : grid_) {
    const std::string& key = sweep.key;
    if (key == "training.seed")
      throw UsageError("--tune training.seed would pick the luckiest run. Use --seeds.");
    if (std::ranges::count(varied, key, &Sweep::key) > 0)
      throw UsageError("{} is given to both --tune and --vary. Give it to one.", key);
    constexpr std::array measuring = {"data", "decoding", "training.best_by", "training.bleu_tokenizer",
                                      "training.validation_"};
    if (std::ranges::any_of(measuring, [&](const char* prefix) { return key.starts_with(prefix); })) {
      throw UsageError(
          "--tune cannot judge {}, which validation ignores or depends on. Use --vary with --on valid.", key);
    }
  }
  for (const std::vector<Sweep>* sweeps : {&grid_, &varied}) {
    for (const Sweep& sweep : *sweeps) {
      if ((request_.match_parameters && is_width(sweep.key)) ||
          (request_.match_seconds && std::ranges::count(budget_keys, sweep.key) > 0))
        throw UsageError("--match sets {}, so that cannot be tuned or varied too. Leave one of them out.",
                         sweep.key);
    }
  }
}

// A recipe with a budget takes corpus defaults only if all do. Otherwise two recipes that differ in nothing
// but a `model` section would get different optimisers and vocabularies.
void RunPlanner::settle_defaults(ComparedSystem& system, bool all_take_them) {
  const Recipe recipe = recipe_of(system.order);
  const RunFolder run = RunFolder::unlocked(folder_of(system.order.name));
  if (run.holds_trained_run()) {
    system.order.corpus_defaults = run.corpus_defaults();
  } else if (!system.recipe()->corpus_defaults && (all_take_them || !recipe.gives_budget())) {
    system.order.corpus_defaults =
        choose_corpus_defaults(recipe, corpus_size_of(recipe), DefaultShape::fixed);
  }
  system.seeds.front().recipe = recipe_of(system.order);
}

CorpusSize RunPlanner::corpus_size_of(const Recipe& recipe) {
  const auto [entry, is_new] = corpus_sizes_.try_emplace(data_keys_of(recipe));
  if (!is_new) return entry->second;
  std::istringstream numbers(in_child_process("reading the training text", [&] {
    const log::Muted training_says_it_all;
    const CorpusSize size = translation_task(recipe, request_.training.threads)->corpus_size();
    return fmt::format("{} {} {}", size.pairs, size.target_bytes, size.alphabet);
  }));
  numbers >> entry->second.pairs >> entry->second.target_bytes >> entry->second.alphabet;
  return entry->second;
}

Recipe RunPlanner::recipe_of(const RunOrder& order, const std::vector<std::string>& more) const {
  return with_corpus_defaults(load_recipe(order.recipe_file, joined(order.assignments, more), architectures_),
                              order.corpus_defaults, architectures_);
}

std::filesystem::path RunPlanner::folder_of(const std::string& run_name) {
  const auto place = std::ranges::find(run_names_, run_name) - run_names_.begin();
  if (place == std::ssize(run_names_)) run_names_.push_back(run_name);
  std::vector<std::string> files;
  for (const std::string& known : run_names_) files.push_back(file_name_for(known));
  return request_.out / "runs" / unique_names(files)[place];
}

// Small text yields fewer pieces than a recipe asks for, so the vocabulary is learned to find out.
VocabularySizes RunPlanner::vocabularies_of(const Recipe& recipe) {
  if (!recipe.initial_model.none()) return planned_vocabularies(recipe);
  const std::string keys = data_keys_of(recipe) + yaml::write(*recipe.keys.find("vocabulary"));
  if (const auto known = vocabularies_.find(keys); known != vocabularies_.end()) return known->second;
  std::istringstream sizes(in_child_process("learning a vocabulary", [&] {
    const log::Muted training_says_it_all;
    const int threads = request_.training.threads;
    const Vocabularies learned = translation_task(recipe, threads)->vocabularies(std::nullopt, threads);
    return fmt::format("{} {}", learned.source.size(), learned.target.size());
  }));
  sizes >> vocabularies_[keys].source >> vocabularies_[keys].target;
  return vocabularies_[keys];
}

std::vector<std::string> RunPlanner::matched_widths(const RunOrder& order) {
  if (!request_.match_parameters) return {};
  const Recipe recipe = recipe_of(order);
  const VocabularySizes vocabularies = vocabularies_of(recipe);
  const auto count = [&](const std::vector<std::string>& widths) -> std::optional<std::int64_t> {
    try {
      return model_size(recipe_of(order, widths), vocabularies).parameters;
    } catch (const Error&) {
      return std::nullopt;
    }
  };
  if (const auto widths = widths_for(recipe, wanted_parameters_, count)) return *widths;
  throw Error(
      "no widths give {} about the {} parameters of {}; it has {}. Put it first, or bring the sizes closer "
      "with model.encoder.layers and model.decoder.layers.",
      order.name, wanted_parameters_, systems_.front().name, model_size(recipe, vocabularies).parameters);
}

// The first seed is the recipe's own.
SystemSeed RunPlanner::run_of(const RunOrder& order, int seed_index) {
  std::vector<std::string> assignments = matched_widths(order);
  Recipe recipe = recipe_of(order, assignments);
  std::string name = order.name;
  if (seed_index > 0) {
    const std::int64_t seed = recipe.training.seed + std::int64_t{seed_index};
    name += fmt::format(" seed={}", seed);
    assignments.push_back(fmt::format("training.seed={}", seed));
    recipe = recipe_of(order, assignments);
  }
  return {folder_of(name), std::move(recipe)};
}

void RunPlanner::plan_seeds(ComparedSystem& system) {
  system.seeds.clear();
  for (int index = 0; index < request_.seeds; ++index) system.seeds.push_back(run_of(system.order, index));
}

void RunPlanner::train() {
  const std::string first_order = systems_.empty() ? "" : systems_.front().order.name;
  for (ComparedSystem& system : systems_) {
    if (!system.trained_here) continue;
    if (request_.match_seconds && system.order.name != first_order) match_seconds(system);
    if (!grid_.empty()) tune_system(system);
    const std::vector<std::string> widths = matched_widths(system.order);
    if (!widths.empty()) log::info("{} is scaled to {}", system.name, fmt::join(widths, ", "));
    system.matched = joined(system.matched, widths);
    plan_seeds(system);
    for (const SystemSeed& seed : system.seeds)
      train_if_missing(system.order.name, seed, architectures_, request_.training);
  }
}

void RunPlanner::match_seconds(ComparedSystem& system) {
  constexpr double least_minutes = 0.001;  // that a recipe takes
  const double seconds = mean_of_logs(read_run_logs(systems_.front())).cpu_seconds;
  for (const std::string_view key : budget_keys)
    system.order.assignments.push_back(fmt::format("{}=none", key));
  system.matched = {fmt::format("training.cpu_minutes={:.4g}", std::max(least_minutes, seconds / 60))};
  system.order.assignments.back() = system.matched.front();
}

void RunPlanner::tune_system(ComparedSystem& system) {
  constexpr std::array criteria = {"BLEU", "loss", "chrF"};
  const TuningJob job = {
      .criterion = criteria[static_cast<int>(system.recipe()->training.validation.best_by)],
      .is_valid =
          [&](const Combination& values) {
            try {
              return run_of(system.order.with(values), 0).recipe.has_value();
            } catch (const Error&) {
              return false;
            }
          },
      .train = [&](const Combination& values,
                   double share) { return train_candidate(system.order.with(values), share); }};
  system.tuning = tune(grid_, job);
  if (!system.tuning)
    throw Error("every candidate of {} diverged. Give --tune lower values of training.learning_rate.",
                system.name);
  const Trial& winner = system.tuning->trials[system.tuning->chosen];
  log::info("Tuning chose {} for {}", winner.label(), system.name);
  system.order = system.order.with(winner.values);
}

std::optional<Standing> RunPlanner::train_candidate(const RunOrder& order, double share) {
  const SystemSeed run = run_of(order, 0);
  TrainOptions options = request_.training;
  options.pause_at = share;
  try {
    train_if_missing(order.name, run, architectures_, options);
  } catch (const Diverged&) {
    log::warn("{} diverged, and is dropped", order.name);
    return std::nullopt;
  }
  return standing_at(read_run_log(RunFolder::unlocked(run.folder).metrics()), share,
                     run.recipe->training.validation.best_by);
}

}  // namespace tolk
