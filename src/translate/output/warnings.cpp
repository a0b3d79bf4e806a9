#include "translate/output/warnings.h"

#include <algorithm>

#include "base/counted.h"
#include "base/error.h"
#include "base/log.h"
#include "text/unicode.h"
#include "translate/segmenter.h"

namespace tolk {

void Warnings::note(const Flags& flags, std::size_t line_number) {
  constexpr std::size_t lines_named = 10;
  ++noted_;
  flagged_ += flags.empty() ? 0 : 1;
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    if (std::ranges::find(flags, flag->kind, &Flag::kind) != flag) continue;
    if (++counts_[static_cast<int>(flag->kind)] <= lines_named)
      log::warn("{}, line {}: {}", input_, line_number, flag->message);
  }
}

std::string Warnings::counts() const {
  std::string list;
  for (int kind = 0; kind < Flag::kinds; ++kind) {
    if (counts_[kind] == 0) continue;
    list += fmt::format("{}{} {}", list.empty() ? "" : ", ", counts_[kind],
                        flag_name(static_cast<Flag::Kind>(kind)));
  }
  return flagged_ == 0 ? "" : fmt::format("{} flagged ({})", flagged_, list);
}

void Warnings::summarise() const {
  if (flagged_ > 0) log::info("{}: {}, {}", input_, counted(noted_, "line"), counts());
}

void check_scored_sources(const TextPairs& pairs, const std::string& file, const StoredModel& stored) {
  const Vocabulary& vocabulary = stored.vocabularies.source;
  Warnings warnings(file);
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const std::vector<int> ids =
        vocabulary.with_special_tokens(vocabulary.encode(normalised_sentence(pairs[index].source)));
    if (std::ssize(ids) > stored.model->max_source_tokens()) {
      throw Error(
          "{}, line {}: it has {} tokens, but the model's encoder has only {} positions. Split the pair",
          file, index + 1, ids.size(), stored.model->max_source_tokens());
    }
    const std::vector<std::string> unreadable = unreadable_in(to_nfc(pairs[index].source), ids, vocabulary);
    warnings.note(
        unreadable.empty() ? Flags() : Flags{{Flag::Kind::unknown_text, describe_unreadable(unreadable)}},
        index + 1);
  }
  warnings.summarise();
}

}  // namespace tolk
