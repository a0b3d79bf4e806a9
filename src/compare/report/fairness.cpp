#include <fmt/core.h>

#include <algorithm>

#include "compare/analysis/analysis.h"
#include "compare/protocol/widths.h"
#include "compare/report/common.h"
#include "compare/report/report.h"
#include "render/display.h"
#include "render/table.h"

namespace tolk {
namespace {

// Architectures differ in speed, and clocks are noisy, so times may differ by more than `much_more`.
constexpr double much_longer = 1.5;

class FairnessChecks {
 public:
  explicit FairnessChecks(const Results& results) : results_(results), systems_(results.systems) {}

  std::vector<std::string> run() {
    for (const TestResults& test : results_.tests) check_test(test);
    check_setting("The systems translate between different languages", [](const SystemFacts& system) {
      const bool known = system.model && !system.model->target_language.empty();
      return known ? bidi_isolated(system.model->source_language + " to " + system.model->target_language)
                   : "";
    });
    check_setting("The systems were trained on different data", [](const SystemFacts& system) {
      return system.data ? fmt::format("{} pairs with the hash {:.8}", formatted_number(system.data->pairs),
                                       system.data->hash)
                         : "";
    });
    check_setting("The systems were trained with different optimisers", &SystemFacts::optimizer);
    check_setting("The systems search differently", [](const SystemFacts& system) {
      return system.model ? search_in_words(system.model->decoding) : "";
    });
    check_setting("The systems differ in protection", [](const SystemFacts& system) {
      if (!system.model) return "";
      return system.model->protect ? "auto" : "never";
    });
    check_selection();
    check_budgets();
    check_clocks();
    warn_of("Training has not finished for {}. The best model so far was used; `tolk train` finishes a run.",
            [&](int system) { return systems_[system].log && !systems_[system].log->finished; });
    warn_of(
        "The training data of {} is not at hand, so it may be larger than the others', or hold test "
        "sentences.",
        [&](int system) { return !systems_[system].data; });
    return warnings_;
  }

 private:
  // Warns with `sentence`, whose {} stands for the systems that pass `test`, unless none does.
  void warn_of(fmt::format_string<const std::string&> sentence, const std::function<bool(int)>& test) {
    const std::string names = systems_where(results_, test);
    if (!names.empty()) warnings_.push_back(fmt::format(sentence, names));
  }

  void check_setting(std::string_view opening,
                     const std::function<std::string(const SystemFacts&)>& describe) {
    const auto groups = grouped_systems(results_, [&](int system) { return describe(systems_[system]); });
    if (groups.size() < 2) return;
    std::string details;
    for (const auto& [text, names] : groups)
      details += fmt::format("{}{} for {}", details.empty() ? "" : "; ", text, names);
    warnings_.push_back(fmt::format("{}: {}.", opening, details));
  }

  void check_test(const TestResults& test) {
    const std::string sentences =
        fmt::format("{} sentences of '{}'", formatted_number(test.sentences), bidi_isolated(test.name));
    const auto leaks = grouped_systems(results_, [&](int system) {
      const Overlap overlap = test.systems[system].overlap.value_or(Overlap{});
      return overlap.in_training == 0 ? ""
                                      : fmt::format("{} of the {} ({} with the same translation)",
                                                    formatted_number(overlap.in_training), sentences,
                                                    formatted_number(overlap.with_reference));
    });
    for (const auto& [text, names] : leaks)
      warnings_.push_back(
          fmt::format("The training data of {} holds {}, which flatters the scores.", names, text));
    const std::string tuned = systems_where(results_, [&](int system) {
      return 2 * test.systems[system].overlap.value_or(Overlap{}).in_validation > test.sentences;
    });
    if (!tuned.empty() && !results_.protocol.on_valid)
      warnings_.push_back(fmt::format(
          "Most of the {} are in the validation set that chose the weights of {}.", sentences, tuned));
    if (test.sentences < 100) {
      warnings_.push_back(
          fmt::format("The {} are too few for firm conclusions. With under {}, no difference is called real.",
                      sentences, fewest_sentences_to_test));
    }
  }

  void check_amount(std::string_view what, double ratio, auto part, auto field) {
    const auto amount = extremes_of(results_, measure_of(systems_, part, field));
    if (!amount || amount->high < ratio * amount->low) return;
    const int decimals = amount->low < 10 ? 2 : 0;
    warnings_.push_back(fmt::format(
        "{} had {:.1f} times the {} of {} ({} against {}).", name_in_prose(results_, amount->highest),
        amount->high / amount->low, what, name_in_prose(results_, amount->lowest),
        formatted_number(amount->high, decimals), formatted_number(amount->low, decimals)));
  }

  void check_selection() {
    const Protocol& protocol = results_.protocol;
    if (!protocol.varied.empty() && !protocol.on_valid) {
      warnings_.emplace_back(
          "The values of --vary are ranked on test data. Choosing one by this ranking makes its test score "
          "too high. "
          "Choose with --tune, or with --on valid.");
    }
    if (!protocol.tuned.empty()) {
      if (protocol.on_valid)
        warnings_.emplace_back(
            "Tuning chose by the validation set too, so these scores flatter every tuned system.");
      warn_of("Other systems were tuned here, but not {}.",
              [&](int system) { return systems_[system].model && !systems_[system].tuning; });
      warn_of(
          "The best value for {} still lay at the edge when the grid stopped growing. Give --tune values "
          "further out.",
          [&](int system) {
            return systems_[system].tuning && !systems_[system].tuning->keys_at_edge.empty();
          });
    }
    for (const auto& [key, names] :
         grouped_systems(results_, [&](int system) { return systems_[system].seeds_differ_in; }))
      warnings_.push_back(
          fmt::format("The runs of {} differ in {}, so they are not seeds of one recipe.", names, key));
  }

  // With equal time, the number of tokens differs on purpose.
  void check_budgets() {
    const Protocol& protocol = results_.protocol;
    check_amount("parameters", protocol.match_parameters ? matched_ratio : much_more, &SystemFacts::model,
                 &ModelFacts::parameters);
    check_amount("vocabulary", much_more, &SystemFacts::model, &ModelFacts::target_vocabulary);
    if (protocol.match_seconds)
      return check_amount("processor seconds", 1.1, &SystemFacts::log, &RunLog::cpu_seconds);
    check_amount("training tokens", much_more, &SystemFacts::log, &RunLog::tokens);
    check_amount("logged processor seconds", much_longer, &SystemFacts::log, &RunLog::cpu_seconds);
  }

  void check_clocks() {
    warn_of(
        "The logged training speed of {} is far from that measured now. Another machine, thread count or "
        "load would explain it, and then the logged times cannot be compared.",
        [&](int system) { return logged_speed_disagrees(systems_[system]); });
    warn_of(
        "Other programs used the processor while timing {}. Remove the folder measurements/ and compare "
        "again on an idle machine.",
        [&](int system) { return timing_was_disturbed(results_, system); });
  }

  const Results& results_;
  const std::vector<SystemFacts>& systems_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::vector<std::string> fairness_warnings(const Results& results) { return FairnessChecks(results).run(); }

}  // namespace tolk
