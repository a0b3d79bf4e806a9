#include "translate/warnings.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr std::size_t lines_named = 10;

// Each after a space.
std::string listed(const std::vector<std::string>& items) {
  constexpr std::size_t most = 10;
  std::string list;
  for (std::size_t index = 0; index < std::min(most, items.size()); ++index)
    list += " " + excerpt(items[index]);
  if (items.size() > most) list += fmt::format(" and {} more", items.size() - most);
  return list;
}

}  // namespace

void Warnings::note(const Translation& translation, std::size_t line_number) {
  note_unreadable(translation.unreadable, line_number);
  if (translation.too_long && ++cut_ <= lines_named) {
    log::warn("{}, line {}: too long for the model to read at once, so it was translated in {} parts. {}",
              input_, line_number, translation.parts,
              options_.split_sentences
                  ? "Shorter sentences translate better."
                  : "One sentence a line, or --split-sentences auto, translates better.");
  }
  if (!translation.unplaced.empty() && ++unplaced_ <= lines_named) {
    log::warn("{}, line {}: the search found no place for{}, so that was put in afterwards. Check the line.",
              input_, line_number, listed(translation.unplaced));
  }
  if (translation.untranslated && ++untranslated_ <= lines_named) {
    log::warn(
        "{}, line {}: the search found no translation that keeps all placeholders, numbers and terms, so a "
        "sentence was left untranslated.",
        input_, line_number);
  }
  if (translation.best().has_gap && ++gaps_ <= lines_named) {
    log::warn(
        "{}, line {}: the translation misses a character that the model's vocabulary lacks. Check the line.",
        input_, line_number);
  }
  if (!translation.best().complete && ++stopped_ <= lines_named) {
    log::warn(
        "{}, line {}: the translation was stopped by its length limit, which follows from the source's "
        "length (max_length_ratio: {}) and from --max-length ({}).",
        input_, line_number, options_.decoding.max_length_ratio, options_.decoding.max_length);
  }
}

void Warnings::note_unreadable(const std::vector<std::string>& unreadable, std::size_t line_number) {
  if (unreadable.empty() || ++unreadable_ > lines_named) return;
  log::warn("{}, line {}: {}", input_, line_number, describe_unreadable(unreadable));
}

std::string describe_unreadable(const std::vector<std::string>& unreadable) {
  return fmt::format("the model's vocabulary lacks{}, so the model reads an unknown piece there.",
                     listed(unreadable));
}

void Warnings::summarise() const {
  if (unreadable_ > lines_named) {
    log::warn("{}: in all, {} lines hold something that the model's vocabulary lacks.", input_, unreadable_);
  }
  if (cut_ > lines_named) log::warn("{}: in all, {} lines were translated in parts.", input_, cut_);
  if (unplaced_ > lines_named)
    log::warn("{}: in all, {} lines had something put in afterwards.", input_, unplaced_);
  if (untranslated_ > lines_named)
    log::warn("{}: in all, {} lines hold an untranslated sentence.", input_, untranslated_);
  if (gaps_ > lines_named) log::warn("{}: in all, {} translations miss a character.", input_, gaps_);
  if (stopped_ > lines_named) {
    log::warn(
        "{}: in all, {} translations were stopped by a length limit. --format jsonl marks each of them.",
        input_, stopped_);
  }
}

void check_scored_sources(const TextPairs& pairs, const std::string& file, const StoredModel& stored) {
  const Vocabulary& vocabulary = stored.vocabularies.source;
  Warnings warnings(file, {});
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const std::vector<int> ids = vocabulary.marked(vocabulary.encode(sentence_form(pairs[index].source)));
    if (std::ssize(ids) > stored.model->max_source_tokens()) {
      throw Error(
          "{}, line {}: it has {} tokens, but the model's encoder has only {} positions. Split the pair",
          file, index + 1, ids.size(), stored.model->max_source_tokens());
    }
    warnings.note_unreadable(unreadable_in(to_nfc(pairs[index].source), ids, vocabulary), index + 1);
  }
  warnings.summarise();
}

}  // namespace tolk
