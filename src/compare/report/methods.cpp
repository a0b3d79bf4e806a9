#include <fmt/format.h>

#include "base/counted.h"
#include "compare/report/common.h"
#include "compare/report/report.h"
#include "render/display.h"
#include "tolk/tolk.h"

namespace tolk {
namespace {

// One description if all systems share it, and else each with the names of those that it fits. `sentence` has
// {} in its place, and is left out if no system has one.
std::string sentence_on(const Results& results, fmt::format_string<std::string> sentence,
                        const std::function<std::string(const SystemFacts&)>& describe) {
  const auto groups = grouped_systems(results, [&](int system) { return describe(results.systems[system]); });
  if (groups.empty()) return "";
  const std::string everyone = systems_where(results, [](int /*system*/) { return true; });
  std::vector<std::string> parts;
  for (const auto& [text, names] : groups)
    parts.push_back(names == everyone ? text : fmt::format("{} ({})", text, names));
  return fmt::format(sentence, fmt::format("{}", fmt::join(parts, "; "))) + ' ';
}

std::string systems_in_words(const Results& results) {
  std::vector<std::string> systems;
  for (const SystemFacts& system : results.systems) {
    systems.push_back(bidi_isolated(system.name) +
                      (system.model ? fmt::format(" ({}, {:.2f}M parameters)", system.model->architecture,
                                                  system.model->parameters / 1e6)
                                    : " (another tool's output)"));
  }
  std::string text = fmt::format("We evaluated {} with tolk {}. ", listed(systems), version());
  if (results.protocol.match_parameters)
    text += "Widths were scaled to match the number of parameters of " + name_in_prose(results, 0) + ". ";
  if (results.protocol.match_seconds)
    text += "Training was given the processor time that " + name_in_prose(results, 0) + " took. ";
  return text;
}

std::string tuning_in_words(const Results& results) {
  const std::string tuned =
      systems_where(results, [&](int system) { return results.systems[system].tuning.has_value(); });
  if (tuned.empty()) return "No hyperparameter was tuned as part of this comparison. ";
  return fmt::format(
             "For each of {}, we searched {} on the validation set by successive halving, and extended a "
             "numeric grid where the best value lay at its edge. ",
             tuned, bidi_isolated(listed(results.protocol.tuned))) +
         sentence_on(results, "This chose {}.", [](const SystemFacts& system) {
           return system.tuning ? bidi_isolated(system.tuning->trials[system.tuning->chosen].label()) : "";
         });
}

std::string statistics_in_words(const Results& results) {
  std::vector<std::string> sets;
  for (const TestResults& test : results.tests) {
    sets.push_back(fmt::format("{} {} sentences (sacreBLEU signature {})", formatted_number(test.sentences),
                               results.protocol.on_valid   ? "validation"
                               : results.tests.size() == 1 ? "test"
                                                           : bidi_isolated(test.name),
                               test.signatures[bleu_index]));
  }
  std::string text = fmt::format("We report BLEU on {}. ", listed(sets));
  const std::string resamples = formatted_number(results.tests.front().resamples);
  if (most_seeds(results) == 1) {
    text += fmt::format(
        "Each system was trained once. 95% intervals and tests come from {} paired bootstrap resamples of "
        "the sentences",
        resamples);
  } else {
    text += sentence_on(results, "Scores are means over {}.", [](const SystemFacts& system) {
      return system.models.empty() ? "" : counted(system.models.size(), "seed");
    });
    text += fmt::format(
        "95% intervals and tests combine {} paired bootstrap resamples of the sentences with the variance "
        "over seeds",
        resamples);
  }
  return text + (results.tests.front().pairs.size() > 1 ? ", and tests have Holm's correction." : ".");
}

}  // namespace

std::string methods(const Results& results) {
  const std::string unconverged =
      systems_where(results, [&](int system) { return !results.systems[system].converged.value_or(true); });
  return systems_in_words(results) +
         sentence_on(results, "The training data had {}.",
                     [](const SystemFacts& system) {
                       if (!system.data || !system.model) return std::string();
                       return fmt::format("{} sentence pairs and a target vocabulary of {} subwords",
                                          formatted_number(system.data->pairs),
                                          formatted_number(system.model->target_vocabulary));
                     }) +
         sentence_on(results, "We trained with {}.",
                     [](const SystemFacts& system) { return system.training_settings; }) +
         sentence_on(results, "The learning rate and the dropout were {}.",
                     [](const SystemFacts& system) { return system.rate_and_dropout; }) +
         tuning_in_words(results) +
         (unconverged.empty() ? "" : fmt::format("Convergence was not reached by {}. ", unconverged)) +
         sentence_on(results, "We decoded with {}.",
                     [](const SystemFacts& system) {
                       return system.model ? search_in_words(system.model->decoding) : "";
                     }) +
         statistics_in_words(results);
}

}  // namespace tolk
