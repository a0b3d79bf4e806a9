#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compare/analysis/analysis.h"
#include "compare/report/common.h"
#include "compare/report/report.h"
#include "render/display.h"
#include "render/table.h"

namespace tolk {
namespace {

std::string not_converged(const Results& results) {
  return systems_where(results,
                       [&](int system) { return !results.systems[system].converged.value_or(true); });
}

bool all_near_zero(const TestResults& test) {
  return std::ranges::all_of(test.systems, [](const SystemResults& system) {
    return system.scores[bleu_index].score < near_zero_bleu;
  });
}

// What a sentence that names the best system must add to be true.
std::string scope_of(const Results& results) {
  const bool early = !not_converged(results).empty() || std::ranges::any_of(results.tests, all_near_zero);
  return std::string(results.protocol.on_valid ? " on the validation set" : "") +
         (early ? " at this budget" : "");
}

std::string budget_in_words(const Results& results) {
  if (std::ranges::any_of(results.tests, all_near_zero)) {
    return fmt::format(
        "All scores are under {} BLEU, so they say little of the systems. Train for longer, or check the "
        "data and the languages.",
        near_zero_bleu);
  }
  const std::string names = not_converged(results);
  if (names.empty()) return "";
  return fmt::format(
      "The validation curves do not show that {} converged. With more training, the scores and their order "
      "may change.",
      names);
}

// The pairs are ordered by rank, so the first pair is the best system against the runner-up.
std::string answer_on_test(const Results& results, const TestResults& test) {
  const int leader = ranking(test, bleu_index).front();
  const std::string name = name_in_prose(results, leader);
  const double bleu = test.systems[leader].scores[bleu_index].score;
  if (test.pairs.empty()) return fmt::format("{} scores {:.1f} BLEU{}.", name, bleu, scope_of(results));
  if (std::ranges::all_of(test.pairs, &PairResults::identical))
    return fmt::format("The systems' translations are identical{}, and score {:.1f} BLEU.", scope_of(results),
                       bleu);

  std::vector<std::string> tied;
  for (const PairResults& pair : test.pairs) {
    if (pair.first == leader && !pair.differences[bleu_index].significant)
      tied.push_back(name_in_prose(results, pair.second));
  }
  if (!tied.empty()) {
    return fmt::format(
        "There is no clear winner{}: {} scores {:.1f} BLEU, but this test cannot tell it from {}.",
        scope_of(results), name, bleu, listed(tied));
  }
  const Difference& lead = test.pairs.front().differences[bleu_index];
  return fmt::format(
      "{} translates best{}, with {:.1f} BLEU: {:.1f} more than {} (95% interval {:.1f} to {:.1f}).", name,
      scope_of(results), bleu, lead.gap, name_in_prose(results, test.pairs.front().second), lead.interval.low,
      lead.interval.high);
}

std::string ranking_in_words(const Results& results, const TestResults& test) {
  if (test.systems.size() < 3) return "";
  const std::vector<int> order = ranking(test, bleu_index);
  std::vector<std::string> places;
  std::vector<std::string> doubts;
  for (const int system : order)
    places.push_back(fmt::format("{} ({:.1f})", name_in_prose(results, system),
                                 test.systems[system].scores[bleu_index].score));
  for (const PairResults& pair : test.pairs) {
    const bool neighbours = std::ranges::find(order, pair.second) - std::ranges::find(order, pair.first) == 1;
    if (neighbours && !pair.differences[bleu_index].significant)
      doubts.push_back(fmt::format("from {} to {}", name_in_prose(results, pair.first),
                                   name_in_prose(results, pair.second)));
  }
  return fmt::format("By BLEU the order is {}. {} ", listed(places),
                     doubts.empty() ? "Every step in it is more than chance would explain."
                                    : fmt::format("Chance could explain the step {}.", listed(doubts)));
}

// Names a system only for what the test of that metric shows.
std::string other_metrics_in_words(const Results& results, const TestResults& test) {
  if (test.pairs.empty() || std::ranges::all_of(test.pairs, &PairResults::identical)) return "";
  const int leader = test.pairs.front().first;
  std::vector<std::string> agreeing;
  std::vector<std::string> open;
  std::string text;
  for (int metric = chrf_index; metric < std::ssize(results.metrics); ++metric) {
    if (metric == ter_index && test.unspaced) continue;
    const std::string name = bidi_isolated(results.metrics[metric]);
    const auto wins = [&](int system) {
      return systems_where(results,
                           [&](int other) {
                             return other != system && !is_clearly_better(test, metric, system, other);
                           })
          .empty();
    };
    const std::string better =
        systems_where(results, [&](int system) { return is_clearly_better(test, metric, system, leader); });
    if (!better.empty()) {
      text += fmt::format("By {}, {} is clearly behind {}. ", name, name_in_prose(results, leader), better);
    } else {
      (wins(leader) ? agreeing : open).push_back(name);
    }
  }
  if (!agreeing.empty())
    text.insert(0, fmt::format("{} is clearly best by {}{}. ", name_in_prose(results, leader),
                               listed(agreeing), scope_of(results)));
  if (!open.empty()) text += fmt::format("There is no clear winner by {}. ", listed(open));
  return text;
}

// Compares the share of their BLEU that systems keep from the shortest sentences to the longest.
std::string length_in_words(const Results& results, const TestResults& test) {
  const PairResults* widest = nullptr;
  bool tested = false;
  for (const PairResults& pair : test.pairs) {
    tested |= pair.bleu_kept.has_value() && !pair.identical;
    if (!pair.bleu_kept || !pair.bleu_kept->significant) continue;
    if (widest == nullptr ||
        std::abs(pair.bleu_kept->gap) > std::abs(widest->bleu_kept.value_or(Difference()).gap))
      widest = &pair;
  }
  if (!tested) return "";
  const std::string span = fmt::format(
      "From the shortest sentences ({} words) to the {} longest ({})", test.lengths.front().label(),
      formatted_number(test.lengths.back().lines.size()), test.lengths.back().label());
  if (widest == nullptr) return span + ", no system's BLEU clearly holds up better than another's.";
  const auto from_to = [&](int system) {
    const std::vector<ScoreEstimate>& bleu = test.systems[system].bleu_by_length;
    return fmt::format("{} ({:.1f} to {:.1f})", name_in_prose(results, system), bleu.front().score,
                       bleu.back().score);
  };
  const bool first_holds = widest->bleu_kept.value_or(Difference()).gap > 0;
  return fmt::format("{}, BLEU holds up clearly better for {} than for {}.", span,
                     from_to(first_holds ? widest->first : widest->second),
                     from_to(first_holds ? widest->second : widest->first));
}

std::string speed_in_words(const Results& results, std::string_view verb, std::string_view unit,
                           const SystemMeasure& measure) {
  const auto speed = extremes_of(results, measure);
  if (!speed) return "";
  const auto is_near_fastest = [&](int system) { return speed->high < 1.1 * measure(system).value_or(0); };
  if (is_near_fastest(speed->lowest)) return fmt::format("Every system {} at about the same speed. ", verb);
  std::string text = fmt::format("{} {} fastest, at {} {} a second: {:.1f} times the speed of {}",
                                 name_in_prose(results, speed->highest), verb, formatted_number(speed->high),
                                 unit, speed->high / speed->low, name_in_prose(results, speed->lowest));
  const int leader = ranking(results.tests.front(), bleu_index).front();
  if (!is_near_fastest(leader) && leader != speed->lowest && measure(leader))
    text += fmt::format(", and {:.1f} times that of {}", speed->high / *measure(leader),
                        name_in_prose(results, leader));
  const std::string near =
      systems_where(results, [&](int system) { return system != speed->highest && is_near_fastest(system); });
  return near.empty() ? text + ". " : fmt::format("{}. It is less than 10% faster than {}. ", text, near);
}

std::string cost_in_words(const Results& results) {
  if (any_timing_was_disturbed(results)) return "";
  return speed_in_words(
             results, "trains", "target tokens",
             measure_of(results.systems, &SystemFacts::training_speed, &TrainingSpeed::tokens_per_second)) +
         speed_in_words(results, "translates", "sentences",
                        measure_of(results.tests.front().systems, &SystemResults::cost,
                                   &TranslationCost::sentences_per_second));
}

std::string seeds_in_words(const Results& results) {
  const std::size_t seeds = most_seeds(results);
  if (seeds == 1) {
    return "This verdict rests on one seed for each system. It allows for the choice of test sentences, but "
           "not for luck in training, which can undo a small lead. For recipes, --seeds 3 measures that too.";
  }
  const std::string single =
      systems_where(results, [&](int system) { return results.systems[system].models.size() < 2; });
  return fmt::format(
      "Scores are means over {}{} seeds. Intervals and tests allow for the choice of both sentences and "
      "seeds.{}",
      systems_where(results, [&](int system) { return results.systems[system].models.size() < seeds; })
              .empty()
          ? ""
          : "up to ",
      seeds,
      single.empty() ? "" : fmt::format(" There is only one seed of {}, whose spread is unknown.", single));
}

std::string protection_in_words(const Results& results) {
  const auto models_that = [&](bool protect) {
    return systems_where(results, [&](int system) {
      return results.systems[system].model && results.systems[system].model->protect == protect;
    });
  };
  if (const std::string names = models_that(true); !names.empty()) {
    return fmt::format("Placeholders, numbers and the like were protected for {} (--protect auto).", names);
  }
  if (models_that(false).empty()) return "";
  return "The models were decoded plainly, without the protection that `tolk translate` adds (--protect "
         "never).";
}

std::string answer_over_tests(const Results& results) {
  std::set<int> leaders;
  std::size_t clear = 0;
  for (const TestResults& test : results.tests) {
    const int leader = ranking(test, bleu_index).front();
    leaders.insert(leader);
    const auto settled = [&](const PairResults& pair) {
      return pair.first != leader || pair.differences[bleu_index].significant;
    };
    if (std::ranges::all_of(test.pairs, settled)) ++clear;
  }
  const std::string scope = scope_of(results);
  if (results.systems.size() == 1)
    return fmt::format("{} was scored on {} test sets{}.", name_in_prose(results, 0), results.tests.size(),
                       scope);
  if (clear == 0)
    return fmt::format("None of the {} test sets has a clear winner{}.", results.tests.size(), scope);
  if (leaders.size() > 1)
    return fmt::format("No one system is best on all {} test sets{}.", results.tests.size(), scope);
  return fmt::format("{} has the highest BLEU on all {} test sets{}, and a clear lead on {} of them.",
                     name_in_prose(results, *leaders.begin()), results.tests.size(), scope, clear);
}

}  // namespace

std::vector<std::string> verdict(const Results& results) {
  const bool several = results.tests.size() > 1;
  std::vector<std::string> paragraphs = {several ? answer_over_tests(results)
                                                 : answer_on_test(results, results.tests.front())};
  paragraphs.push_back(budget_in_words(results));
  for (const TestResults& test : results.tests) {
    const std::string opening =
        several ? fmt::format("On {}: {} ", bidi_isolated(test.name), answer_on_test(results, test)) : "";
    paragraphs.push_back(opening + ranking_in_words(results, test) + other_metrics_in_words(results, test) +
                         length_in_words(results, test));
  }
  paragraphs.push_back(cost_in_words(results));
  paragraphs.push_back(protection_in_words(results));
  paragraphs.push_back(seeds_in_words(results));
  for (std::string& paragraph : paragraphs) paragraph.erase(paragraph.find_last_not_of(' ') + 1);
  std::erase(paragraphs, "");
  return paragraphs;
}

}  // namespace tolk
