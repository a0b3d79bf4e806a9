#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/counted.h"
#include "base/printable.h"
#include "inspect/inspection/inspection_output.h"
#include "inspect/inspection/tokens.h"
#include "render/display.h"

namespace tolk {
namespace {

std::string shown(std::string_view text) { return bidi_isolated(printable(text)); }

std::string padded(std::string_view label, int width) {
  return bidi_isolated(label) + std::string(std::max(0, width - display_width(label)), ' ');
}

// What the layers of one side are made of, such as "lstm in 1 layer, cross-attention in 1 layer".
std::string layers_text(const Trace& trace) {
  std::map<std::string, std::set<int>> layers;
  for (const TracedGates& gates : trace.gates) {
    const bool scan = gates.kind.ends_with("_scan");
    layers[scan                  ? "a gated scan"
           : gates.kind == "glu" ? "a gated convolution"
                                 : gates.kind]
        .insert(gates.layer);
  }
  for (const auto& [place, attention] : trace.attention)
    layers[place.role == AttentionRole::cross ? "cross-attention" : "self-attention"].insert(place.layer);
  std::vector<std::string> parts;
  for (const auto& [name, numbers] : layers)
    parts.push_back(fmt::format("{} in {}", name, counted(numbers.size(), "layer")));
  return parts.empty() ? "none chosen" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string search_text(const InspectedTranslation& translation, const Vocabulary& vocabulary) {
  std::string text = fmt::format("\nThe search, with a beam of {}\n    score   log p\n", translation.beam);
  const std::span<const SearchRecord::Ending> endings = translation.search.endings;
  for (const SearchRecord::Ending& ending :
       endings.first(std::min<std::size_t>(endings.size(), translation.beam))) {
    text += fmt::format("  {:7.3f} {:7.3f}  {}\n", ending.rank_score, ending.log_probability,
                        shown(vocabulary.decode(ids_of(translation.search, ending))));
  }
  return text;
}

std::string steps_text(const InspectedTranslation& translation, const Vocabulary& vocabulary) {
  constexpr int rivals_named = 3;
  int width = 0;
  for (const ForcedStep& step : translation.steps)
    width = std::max(width, display_width(token_label(step.written.id, vocabulary)));
  std::string text = fmt::format("\nEach token of the {}, with its probability and its rivals\n",
                                 translation.given ? "reference" : "translation");
  for (const ForcedStep& step : translation.steps) {
    text += fmt::format("  {} {:5.1f}% ", padded(token_label(step.written.id, vocabulary), width),
                        100 * std::exp(step.written.log_probability));
    int named = 0;
    for (const RivalToken& rival : step.rivals) {
      if (rival.id == step.written.id || named++ >= rivals_named) continue;
      text += fmt::format("  {} {:.1f}%", bidi_isolated(token_label(rival.id, vocabulary)),
                          100 * std::exp(rival.log_probability));
    }
    text += '\n';
  }
  return text + fmt::format("Cross-entropy: {:.3f} nats a token, a perplexity of {:.2f}\n",
                            translation.cross_entropy(), std::exp(translation.cross_entropy()));
}

std::string sentence_text(const InspectedSentence& sentence, const Vocabularies& vocabularies) {
  std::string text = fmt::format("Text:    {}\nTokens: ", shown(sentence.text));
  for (const int id : sentence.source.ids) text += ' ' + bidi_isolated(token_label(id, vocabularies.source));
  text += fmt::format("\nSource:  {}\n", layers_text(sentence.source.trace));
  if (!sentence.translation) return text;
  const InspectedTranslation& translation = *sentence.translation;
  text += fmt::format("Target:  {}\n", layers_text(translation.target.trace));
  if (const std::span<const float> context = translation.context; !context.empty()) {
    text += fmt::format("Context: {} numbers, which start {:.3f}\n", context.size(),
                        fmt::join(context.first(std::min<std::size_t>(6, context.size())), " "));
  }
  return text + search_text(translation, vocabularies.target) + steps_text(translation, vocabularies.target);
}

// The layer after which a pair's two vectors differ most, or the last stage if no layer is shown.
std::pair<std::string, float> lowest_cosine(const RepeatedToken& pair) {
  std::pair<std::string, float> lowest = pair.cosines.back();
  for (const auto& cosine : pair.cosines) {
    if (cosine.first.starts_with("layer") && cosine.second <= lowest.second) lowest = cosine;
  }
  return lowest;
}

// The pairs that context has moved furthest apart come first.
std::string repeated_text(const Inspection& inspection) {
  constexpr std::size_t most_rows = 12;
  std::vector<RepeatedToken> pairs = repeated_tokens(inspection);
  if (pairs.empty()) return "";
  std::ranges::stable_sort(pairs, {}, [](const RepeatedToken& pair) { return pair.cosines.back().second; });
  pairs.resize(std::min(pairs.size(), most_rows));
  const auto label = [&](const RepeatedToken& pair) {
    return token_label(pair.id, inspection.vocabularies.source);
  };
  const auto place = [](TokenPlace at) {
    return fmt::format("{} {}", at.sentence == 0 ? "text" : "against", at.position);
  };
  int width = 0;
  for (const RepeatedToken& pair : pairs) width = std::max(width, display_width(label(pair)));
  std::string text =
      fmt::format("The same token twice, and the cosine of its two vectors\n  {}  {:<24} {:>6} {:>6} {:>6}\n",
                  padded("", width), "positions", "word", "last", "lowest");
  for (const RepeatedToken& pair : pairs) {
    const auto [stage, lowest] = lowest_cosine(pair);
    text += fmt::format("  {}  {:<24} {:6.3f} {:6.3f} {:6.3f} at {}\n", padded(label(pair), width),
                        place(pair.first) + ", " + place(pair.second), pair.cosines.front().second,
                        pair.cosines.back().second, lowest, stage);
  }
  return text + '\n';
}

}  // namespace

std::string inspection_text(const Inspection& inspection) {
  std::string text;
  for (const InspectedSentence& sentence : inspection.sentences)
    text += sentence_text(sentence, inspection.vocabularies) + '\n';
  return text + repeated_text(inspection) +
         "Add -o FILE.html to step through the vectors, gates and attention.\n";
}

}  // namespace tolk
