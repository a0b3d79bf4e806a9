#include "translate/segmenter.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "store/language_codes.h"
#include "text/language_tags.h"
#include "text/markup/choices.h"
#include "text/markup/tags.h"
#include "text/unicode.h"
#include "translate/protect/protected_segment.h"
#include "translate/words/breaks.h"

namespace tolk {
namespace {

constexpr int longest_character = 5;  // in pieces: its bytes, and the space before it

Extent trimmed(const ProtectedSegment& segment, Extent extent) {
  return extent_in(segment.text, trim(extent.of(segment.text)));
}

bool has_words(const ProtectedSegment& segment, Extent extent) {
  return has_letter(segment.words_in(extent));
}

// Whether most of it is words that the vocabulary cannot spell, as in a sentence of another script.
bool is_mostly_unknown(const ProtectedSegment& segment, Extent extent) {
  std::size_t unknown = 0;
  for (const Item& item : segment.items_in(extent))
    unknown += item.is_unknown_word && has_letter(item.extent.of(segment.text)) ? item.extent.size() : 0;
  return unknown > 0 && unknown > segment.words_in(extent).size();
}

// Where to cut a part in two: near its middle, between words if possible, else between characters. A single
// character or item cannot be cut.
std::optional<std::size_t> halving_cut(const ProtectedSegment& segment, Extent extent) {
  const std::string_view text = extent.of(segment.text);
  std::vector<Extent> items;
  for (const Item& item : segment.items_in(extent))
    items.push_back({item.extent.begin - extent.begin, item.extent.end - extent.begin});
  const std::vector<Extent> words = split_words(text, items);
  if (words.size() > 1) {
    const std::vector<std::size_t> breaks = choose_breaks(words_at(text, words), std::vector{0.5});
    return extent.begin + words[breaks.empty() ? words.size() / 2 : breaks.front()].begin;
  }
  std::size_t cut = text.size() / 2;
  while (cut > 0 && U8_IS_TRAIL(text[cut])) --cut;
  while (cut < text.size() && (cut == 0 || U8_IS_TRAIL(text[cut]))) ++cut;
  return cut < text.size() && items.empty() ? std::optional(extent.begin + cut) : std::nullopt;
}

// Leaves out the placeholders that a colon sets apart, as in "%s: cannot open the file: %m". They are no part
// of the sentence, and models drop them.
Part without_labels(const ProtectedSegment& segment, Part part) {
  const std::string_view text = segment.text;
  for (const Item& item : segment.items_in(part.extent)) {
    const Extent before = {part.extent.begin, item.extent.end};
    if (has_words(segment, before)) break;
    if (item.kind == Item::Kind::placeholder &&
        Extent{before.end, part.extent.end}.of(text).starts_with(": "))
      part.extent.begin = before.end + 2;
  }
  for (const Item& item : segment.items_in(part.extent)) {
    const Extent rest = {item.extent.begin, part.extent.end};
    const std::string_view before = Extent{part.extent.begin, rest.begin}.of(text);
    const std::size_t colon = before.find_last_not_of(" \"'");
    if (item.kind != Item::Kind::placeholder || colon == std::string_view::npos ||
        !before.substr(colon).starts_with(": ") || has_words(segment, rest))
      continue;
    return {trimmed(segment, {part.extent.begin, part.extent.begin + colon + 1}), true};
  }
  return {trimmed(segment, part.extent), part.keeps_ending};
}

}  // namespace

Segmenter::Segmenter(const Vocabularies& vocabularies, const TranslatorOptions& options)
    : vocabulary_(vocabularies.source),
      options_(options),
      target_scripts_(options.languages.target),
      scanner_(options.keep, vocabularies.source, options.reads_placeholders),
      unknown_(vocabularies) {
  check_languages_chosen(vocabularies);
  const int prefix_length = static_cast<int>(vocabulary_.prefix_ids().size());
  if (prefix_length > 1 && prefix_length + longest_character > options_.longest_source) {
    throw Error("the prefix takes {} of the {} pieces that the model reads at a time. Give a shorter one",
                prefix_length, options_.longest_source);
  }
}

PreparedSegment Segmenter::prepare(SourceSegment source) {
  PreparedSegment prepared = {.vocabulary = vocabulary_,
                              .target_language = options_.languages.target,
                              .target_scripts = target_scripts_,
                              .knows_target_language = options_.knows_target_language,
                              .protect = options_.protect || !source.syntax.empty()};
  // A line's own language tag goes before each of its parts. One that the model lacks must reach it whole, to
  // be warned of.
  if (!source.in_document && !source.spans.empty()) {
    std::string& line = source.spans.front().text;
    const std::string tag(vocabulary_.language_tag(line));
    if (!tag.empty() && vocabulary_.find(tag)) {
      take_tag(tag, prepared);
      line = trim(line.substr(tag.size()));
    } else if (!tag.empty()) {
      prepared.protect = false;
    }
  }

  Segment spans = scanner_.scan(source, prepared.protect);
  if (!expand_choices(spans)) {
    prepared.flags.push_back(
        {Flag::Kind::fallback,
         "a plural or select could not take in its whole sentence, so that was translated in parts."});
  }
  pair_tags(spans);
  ProtectedSegment& segment = prepared.segment = strip_markup(spans, prepared.protect ? &unknown_ : nullptr);
  find_items(segment, glossary_for(prepared), prepared.protect, unknown_);
  // Where neither the model nor the source has to do with codes, Turkish's "%50" is more likely than Qt's.
  segment.forbids_new_codes =
      prepared.protect && (options_.reads_placeholders || !segment.reserved_characters.empty());

  std::size_t begin = 0;
  for (const Code& code : segment.codes) {
    if (code.span.kind != Span::Kind::boundary) continue;
    add_stretch({std::exchange(begin, code.extent.end), code.extent.begin}, source.in_document, prepared);
  }
  add_stretch({begin, segment.text.size()}, source.in_document, prepared);
  return prepared;
}

void Segmenter::take_tag(const std::string& tag, PreparedSegment& prepared) const {
  prepared.vocabulary = vocabulary_.with_prefix(tag);
  prepared.target_language = language_of_target_token(tag);
  prepared.target_scripts = Scripts(prepared.target_language);
  prepared.knows_target_language =
      options_.tasks.empty() || std::ranges::any_of(options_.tasks, [&](const LanguageTask& task) {
        return task.prefix.starts_with(tag);
      });
}

// None for a line whose tag asks for another language than the glossary's. It is flagged if it has a term.
const Glossary* Segmenter::glossary_for(PreparedSegment& prepared) const {
  const std::string& language = options_.languages.target;
  if (!options_.glossary || prepared.target_language == language || !is_one_language(language) ||
      tags_agree(normal_tag(prepared.target_language), normal_tag(language)))
    return options_.glossary.get();
  if (!options_.glossary->find(prepared.segment.text).empty()) {
    prepared.flags.push_back(
        {Flag::Kind::missing_term,
         fmt::format("the glossary was read for {}, so this line got no terms. Translate it with --to {}.",
                     language, prepared.target_language)});
  }
  return nullptr;
}

std::vector<Extent> Segmenter::sentences(const ProtectedSegment& segment, Extent extent) {
  if (!source_splitter_) source_splitter_.emplace(options_.languages.source);
  std::vector<Extent> found;
  for (const std::string_view sentence : source_splitter_->split(extent.of(segment.text))) {
    const Extent next = extent_in(segment.text, sentence);
    // A term may hold a full stop.
    const std::span<const Item> items =
        found.empty() ? std::span<const Item>() : segment.items_in(found.back());
    if (!items.empty() && items.back().extent.end > found.back().end) {
      found.back().end = next.end;
    } else {
      found.push_back(next);
    }
  }
  return found;
}

SentenceSplitter& Segmenter::target_splitter() {
  return target_splitter_ ? *target_splitter_ : target_splitter_.emplace(options_.languages.target);
}

// Adds the parts of the text between two boundaries, such as tabs or block tags.
void Segmenter::add_stretch(Extent stretch, bool in_document, PreparedSegment& prepared) {
  const ProtectedSegment& segment = prepared.segment;
  stretch = trimmed(segment, stretch);
  if (stretch.size() == 0) return;
  const bool splits = options_.split_sentences == SplitSentences::always;
  for (const Extent sentence : splits ? sentences(segment, stretch) : std::vector{stretch}) {
    const std::size_t first = prepared.parts.size();
    if (is_mostly_unknown(segment, sentence)) {
      prepared.flags.push_back(
          {Flag::Kind::untranslated,
           "the model's vocabulary cannot spell most of a sentence, so that was copied."});
    }
    if ((prepared.protect || in_document) && !has_words(segment, sentence)) continue;
    if (add_part(without_labels(segment, {sentence, in_document && sentence.end == stretch.end}), prepared))
      continue;
    prepared.flags.push_back(
        {Flag::Kind::too_long,
         fmt::format("too long for the model to read at once, so it was translated in {} parts. {}",
                     prepared.parts.size() - first,
                     splits ? "Shorter sentences translate better."
                            : "One sentence a line, or --split-sentences auto, translates better.")});
  }
}

MaskedSource Segmenter::mask(const PreparedSegment& prepared, Extent extent, Masking masking) {
  return mask_items(prepared.segment, extent, masking, prepared.protect ? &unknown_ : nullptr,
                    options_.languages.source);
}

bool Segmenter::fits(const PreparedSegment& prepared, Extent extent) {
  // Placing markup takes time that grows with the square of its count.
  constexpr std::size_t most_markup = 256;
  const std::size_t room = std::max<int>(
      longest_character, options_.longest_source - std::ssize(prepared.vocabulary.prefix_ids()));
  if (prepared.segment.markup_in(extent).size() > most_markup || extent.size() > 32 * room) return false;
  // No character has more pieces than it has bytes, so most lines need not be encoded twice.
  const std::string text = mask(prepared, extent, Masking::readable).text;
  return 2 * text.size() < room || prepared.vocabulary.encode(text).size() <= room;
}

// Adds a part, halving it until it fits the model. Returns whether it fitted uncut.
bool Segmenter::add_part(Part part, PreparedSegment& prepared) {
  if (fits(prepared, part.extent)) {
    prepared.parts.push_back(part);
    return true;
  }
  const std::optional<std::size_t> cut = halving_cut(prepared.segment, part.extent);
  if (!cut)
    prepared.flags.push_back({Flag::Kind::untranslated, "a word that cannot be cut was left as it is."});
  for (const Part half : cut ? cut_part(prepared, part, {&*cut, 1}) : std::vector<Part>())
    add_part(half, prepared);
  return false;
}

std::vector<Part> cut_part(const PreparedSegment& prepared, Part part, std::span<const std::size_t> cuts) {
  std::vector<Part> parts;
  for (std::size_t index = 0; index <= cuts.size(); ++index) {
    const bool is_last = index == cuts.size();
    const Extent extent = trimmed(prepared.segment, {index == 0 ? part.extent.begin : cuts[index - 1],
                                                     is_last ? part.extent.end : cuts[index]});
    if (extent.size() > 0 && (!prepared.protect || has_words(prepared.segment, extent)))
      parts.push_back({extent, is_last ? part.keeps_ending : prepared.protect});
  }
  return parts;
}

std::vector<std::string> unreadable_in(std::string_view line, std::span<const int> ids,
                                       const Vocabulary& vocabulary) {
  if (std::ranges::count(ids, vocabulary.unknown_id()) == 0) return {};
  std::vector<std::string> unknown = vocabulary.unknown_in(line);
  const std::string_view tag = vocabulary.language_tag(trim(line));
  if (!tag.empty() && !vocabulary.find(tag)) unknown.emplace(unknown.begin(), tag);
  // WordPiece also gives up on a word whose characters it knows, such as a very long one.
  if (unknown.empty()) unknown.emplace_back("a whole word");
  return unknown;
}

std::string describe_unreadable(const std::vector<std::string>& unreadable) {
  return fmt::format("the model's vocabulary lacks{}, so the model reads an unknown piece there.",
                     listed_items(unreadable));
}

}  // namespace tolk
