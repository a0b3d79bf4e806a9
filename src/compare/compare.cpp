#include "compare/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "base/printable.h"
#include "compare/analysis/analysis.h"
#include "compare/measure/measurer.h"
#include "compare/protocol/contrastive_set.h"
#include "compare/protocol/names.h"
#include "compare/protocol/settings.h"
#include "compare/protocol/training_data.h"
#include "compare/report/report.h"
#include "compare/training/run_planner.h"
#include "compare/training/runs.h"
#include "train/run/convergence.h"

namespace tolk {
namespace {

// Adds one seed's part to the mean over all seeds. `share` is 1 / seeds.
void add_share_of_cost(const TranslationCost& seed, double share, TranslationCost& mean) {
  for (const auto field :
       {&TranslationCost::sentences_per_second, &TranslationCost::words_per_second,
        &TranslationCost::latency_ms, &TranslationCost::peak_memory_mb, &TranslationCost::waiting}) {
    mean.*field += share * seed.*field;
  }
  mean.words_per_second_by_length.resize(seed.words_per_second_by_length.size());
  for (std::size_t bucket = 0; bucket < seed.words_per_second_by_length.size(); ++bucket)
    mean.words_per_second_by_length[bucket] += share * seed.words_per_second_by_length[bucket];
}

// Unless the user names the languages, a file of pairs is read in the direction of the first system.
ReadOptions read_options_for(ReadOptions options, std::span<const ComparedSystem> systems,
                             const Architectures& architectures) {
  if (!options.languages.source.empty() || systems.empty()) return options;
  if (const std::optional<Recipe>& recipe = systems.front().recipe()) {
    options.languages = recipe->data.read.languages;
  } else {
    const ModelConfig config = load_model(systems.front().seeds.front().folder, architectures).config;
    options.languages = {config.source_language, config.target_language};
  }
  return options;
}

// A recipe that is not to be tested is not tested here either, unless the user asks for it.
bool compares_on_valid(const CompareRequest& request, std::span<const ComparedSystem> systems) {
  const auto spares_test = [](const ComparedSystem& system) {
    return system.recipe() && !system.recipe()->training.evaluate_test;
  };
  return request.on_valid.value_or(request.sources.empty() && request.references.empty() &&
                                   std::ranges::any_of(systems, spares_test));
}

// The steps of one comparison. In the results, tolk's own systems come before other tools' output.
class Comparison {
 public:
  // Reads and checks everything, and writes nothing.
  Comparison(const CompareRequest& request, const Architectures& architectures)
      : request_(request),
        architectures_(architectures),
        systems_(plan_systems(request, architectures)),
        read_options_(read_options_for(request.read, systems_, architectures)),
        tests_(read_test_sets(request, read_options_)),
        on_valid_(compares_on_valid(request, systems_)),
        planner_(request, architectures, systems_, on_valid_),
        data_(systems_, on_valid_) {
    for (const ComparedSystem& compared : systems_) {
      if (!request.grids.empty() && compared.trained_here && !data_.has_validation_set(compared))
        throw Error("--tune judges on validation data, and {} has none. Give its recipe a data.valid.",
                    compared.name);
    }
    if (tests_.empty()) {
      std::vector<RecipeTestSet> from_recipes;
      for (const ComparedSystem& compared : systems_)
        from_recipes.push_back({compared.name, data_.test_pairs(compared)});
      tests_.push_back(common_test_set(from_recipes, on_valid_));
    }
    outside_ = read_outside_systems(request, read_options_, tests_);
    if (request.contrastive) contrastive_.emplace(*request.contrastive, read_options_.encoding);
    name_systems();
    read_scores();
  }

  Results run(const ComparisonFolder& folder) {
    const log::Muted repeats(
        [&](const std::string& line) { return std::ranges::count(data_.notices(), line) > 0; });
    planner_.train();
    Measurer measurer(folder, architectures_, results_.threads);
    for (std::size_t system = 0; system < systems_.size(); ++system) measure(system, measurer);
    for (std::size_t system = 0; system < outside_.size(); ++system) {
      for (std::size_t test = 0; test < tests_.size(); ++test)
        outputs_[test][systems_.size() + system] = {outside_[system].translations[test]};
    }
    for (std::size_t test = 0; test < tests_.size(); ++test) write_translations(test, folder);
    log::info("Now scoring");
    const Heartbeat heartbeat("Scoring");
    analyse();
    return results_;
  }

 private:
  void name_systems() {
    results_ = {.protocol = {on_valid_, request_.match_parameters, request_.match_seconds, request_.grids,
                             request_.sweeps},
                .processor = system::processor_name(),
                .threads = request_.training.threads};
    for (const ComparedSystem& compared : systems_)
      results_.systems.push_back({compared.name, compared.origin});
    for (const OutsideSystem& system : outside_) results_.systems.push_back({system.name, system.origin});
    std::vector<std::string> names;
    for (const SystemFacts& system : results_.systems) names.push_back(system.name);
    names = unique_names(names);
    for (std::size_t system = 0; system < names.size(); ++system)
      results_.systems[system].name = names[system];
    for (const TestSet& test : tests_) {
      results_.tests.push_back({.name = test.name, .systems = std::vector<SystemResults>(names.size())});
      outputs_.emplace_back(names.size());
    }
    if (contrastive_) results_.contrastive = contrastive_->facts();
  }

  void read_scores() {
    std::vector<SystemToScore> systems;
    for (const SystemFacts& facts : results_.systems) systems.push_back({facts.name});
    for (std::size_t system = 0; system < systems_.size(); ++system)
      systems[system].seeds =
          systems_[system].trained_here ? request_.seeds : std::ssize(systems_[system].seeds);
    outside_metrics_ = read_outside_scores(request_.outside_scores, systems, tests_);
    for (const OutsideMetric& metric : outside_metrics_) results_.metrics.push_back(metric.name);
    results_.metrics = unique_names(results_.metrics);
  }

  void measure(std::size_t system, Measurer& measurer) {
    const ComparedSystem& compared = systems_[system];
    SystemFacts& facts = results_.systems[system];
    facts.seed_logs = read_run_logs(compared);
    if (!facts.seed_logs.empty()) {
      facts.log = mean_of_logs(facts.seed_logs);
      facts.converged = std::ranges::all_of(facts.seed_logs, has_converged);
    }
    if (const std::optional<Recipe>& recipe = compared.recipe()) {
      facts.training_settings = training_in_words(*recipe, !facts.log || !facts.log->validation_loss.empty());
      facts.optimizer = optimizer_name(*recipe);
      facts.rate_and_dropout =
          fmt::format("{} and {}", recipe->training.schedule.learning_rate, recipe->model.dropout);
    }
    facts.seeds_differ_in = key_that_seeds_differ_in(compared);
    facts.matched = compared.matched;
    facts.tuning = compared.tuning;
    facts.data = data_.facts(compared);
    if (facts.data) facts.training_speed = measurer.training_speed(compared, *facts.data);
    std::vector<std::vector<double>> contrastive_scores;
    for (const SystemSeed& seed : compared.seeds) {
      facts.models.push_back(seed.folder);
      for (std::size_t test = 0; test < tests_.size(); ++test)
        add_seed(measurer.translate(compared, seed, tests_[test]), system, test);
      if (contrastive_) contrastive_scores.push_back(measurer.score(compared, seed, contrastive_->pairs()));
    }
    if (contrastive_) facts.contrastive = contrastive_->accuracy(contrastive_scores);
  }

  void add_seed(TimedTranslation translation, std::size_t system, std::size_t test) {
    const double share = 1.0 / systems_[system].seeds.size();
    SystemResults& results = results_.tests[test].systems[system];
    if (!results.cost) results.cost.emplace();
    add_share_of_cost(translation.cost, share, *results.cost);
    results.stopped_sentences =
        results.stopped_sentences.value_or(0) + share * 100 * translation.stopped / translation.lines.size();
    outputs_[test][system].push_back(std::move(translation.lines));
  }

  void write_translations(std::size_t test, const ComparisonFolder& folder) {
    // Writes STEM.txt, STEM+1.txt and so on, and returns their names. No test set is empty.
    const auto write = [&](const std::string& stem, std::span<const std::vector<std::string>> texts) {
      std::vector<std::string> files;
      for (const std::vector<std::string>& lines : texts) {
        files.push_back(files.empty() ? stem + ".txt" : fmt::format("{}+{}.txt", stem, files.size()));
        folder.write_unless_input(files.back(), fmt::format("{}\n", fmt::join(lines, "\n")));
      }
      return files;
    };
    const std::string test_name = file_names_of(tests_)[test];
    write("test-sets/" + test_name + "/source", {&tests_[test].sources, 1});
    write("test-sets/" + test_name + "/reference", tests_[test].references);
    const std::vector<std::string> names = file_names_of(results_.systems);
    for (std::size_t system = 0; system < names.size(); ++system) {
      results_.tests[test].systems[system].files =
          write("translations/" + test_name + '/' + names[system], outputs_[test][system]);
    }
  }

  void analyse() {
    for (std::size_t system = 0; system < systems_.size(); ++system) {
      const ComparedSystem& compared = systems_[system];
      results_.systems[system].model =
          model_facts(load_system(compared, compared.seeds.front(), architectures_, 1), compared.protect);
    }
    WordCounts frequencies = scan_training_data(systems_, tests_, results_);
    for (std::size_t test = 0; test < tests_.size(); ++test) {
      if (!results_.frequencies_from) {
        frequencies.clear();
        for (const std::string& line : tests_[test].references.front()) count_words(line, frequencies);
      }
      TestResults& results = results_.tests[test];
      std::vector<std::vector<SeedScores>> outside;
      for (const OutsideMetric& metric : outside_metrics_) outside.push_back(metric.scores[test]);
      score_and_test_significance(tests_[test], outputs_[test], tokenizer_for(tests_[test]), results_.threads,
                                  results, outside);
      analyse_errors(tests_[test], outputs_[test], frequencies, results);
      results.examples = most_divergent_examples(tests_[test], outputs_[test]);
    }
  }

  // The BLEU tokenizer that --tokenize names. Failing that, the one that all systems' recipes or target
  // languages call for, and if they disagree, the usual one for the reference's script.
  BleuTokenizer tokenizer_for(const TestSet& test) const {
    if (request_.tokenizer) return *request_.tokenizer;
    std::set<BleuTokenizer> choices;
    for (std::size_t system = 0; system < systems_.size(); ++system) {
      const std::optional<Recipe>& recipe = systems_[system].recipe();
      const std::string& language = results_.systems[system].model->target_language;
      if (recipe && recipe->training.validation.tokenizer) {
        choices.insert(*recipe->training.validation.tokenizer);
      } else if (!language.empty()) {
        choices.insert(usual_bleu_tokenizer(language));
      }
    }
    return choices.size() == 1 ? *choices.begin() : usual_bleu_tokenizer_of_text(test.references.front());
  }

  const CompareRequest& request_;
  const Architectures& architectures_;
  std::vector<ComparedSystem> systems_;
  ReadOptions read_options_;
  std::vector<TestSet> tests_;
  bool on_valid_;
  RunPlanner planner_;
  TrainingData data_;
  std::vector<OutsideSystem> outside_;
  std::vector<OutsideMetric> outside_metrics_;
  std::optional<ContrastiveSet> contrastive_;
  std::vector<std::vector<SeedOutputs>> outputs_;  // by test set, then by system
  Results results_;
};

// Returns the names of the files.
std::vector<std::string> write_tables_and_charts(const ReportDocument& document,
                                                 const ComparisonFolder& folder) {
  std::vector<std::string> names;
  const auto write = [&](const std::string& name, const std::string& bytes) {
    folder.write(name, bytes);
    names.push_back(name);
  };
  for (const ReportSection& section : document.sections) {
    for (const ReportTable& table : section.tables) {
      write("tables/" + table.id + ".csv", table_as_csv(table));
      write("tables/" + table.id + ".tex",
            table.id.starts_with("main") ? table_as_latex_float(table) : table_as_latex(table));
    }
    for (const Chart& chart : section.charts) write("charts/" + chart.id + ".svg", chart_as_svg(chart));
  }
  return names;
}

// An earlier report's tables and charts must not be taken for part of this one. Only those that its
// results.json lists are removed, so a user's own files stay.
void remove_earlier_tables_and_charts(const ComparisonFolder& folder, const std::vector<std::string>& kept) {
  for (const std::string& name : files_named_in(folder.read("results.json"))) {
    const std::filesystem::path parent = std::filesystem::path(name).parent_path();
    if ((parent == "tables" || parent == "charts") && std::ranges::count(kept, name) == 0)
      std::filesystem::remove(folder.path() / name);
  }
}

}  // namespace

std::string compare(const CompareRequest& request, const Architectures& architectures) {
  ComparisonFolder::check(request.out);
  Comparison comparison(request, architectures);
  const ComparisonFolder folder(request.out);
  Results results = comparison.run(folder);

  const ReportDocument document = report_document(results);
  results.files = write_tables_and_charts(document, folder);
  remove_earlier_tables_and_charts(folder, results.files);
  folder.write("results.json", results_as_json(results));
  folder.write("report.md", document_as_markdown(document));
  folder.write("report.html", document_as_html(document));
  return fmt::format("{}The whole report: {}\n", document_for_terminal(document),
                     printable((folder.path() / "report.html").string()));
}

}  // namespace tolk
