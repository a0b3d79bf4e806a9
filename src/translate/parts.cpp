#include "translate/parts.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "text/capitals.h"
#include "text/unicode.h"
#include "translate/piece_groups.h"
#include "translate/reading.h"

namespace tolk {
namespace {

constexpr int longest_character = 4;  // in byte pieces

// From the best place for a cut to the worst.
enum class Boundary { word, character, inside_character };

Boundary boundary_before(int id, const Vocabulary& vocabulary) {
  if (vocabulary.starts_word(id)) return Boundary::word;
  return continues_character(id, vocabulary) ? Boundary::inside_character : Boundary::character;
}

int first_cut(std::span<const int> ids, int longest, const Vocabulary& vocabulary) {
  const int size = static_cast<int>(ids.size());
  const int even_share = size / ((size + longest - 1) / longest);
  const auto cost = [&](int cut) {
    return std::pair(boundary_before(ids[cut], vocabulary), std::abs(cut - even_share));
  };
  int best = longest;
  for (int cut = longest - 1; cut > 0; --cut) {
    if (cost(cut) < cost(best)) best = cut;
  }
  return best;
}

std::vector<std::span<const int>> even_shares(std::span<const int> ids, int longest,
                                              const Vocabulary& vocabulary) {
  longest = std::max(longest, longest_character);
  std::vector<std::span<const int>> shares;
  while (std::ssize(ids) > longest) {
    shares.push_back(ids.first(first_cut(ids, longest, vocabulary)));
    ids = ids.subspan(shares.back().size());
  }
  shares.push_back(ids);
  return shares;
}

// An unknown piece decodes to nothing, but stands for text.
bool holds_text(std::span<const int> ids, const Vocabulary& vocabulary) {
  return !is_blank(vocabulary.decode(ids)) ||
         std::ranges::any_of(ids, [&](int id) { return vocabulary.is_special(id); });
}

// The search slows down with many things to look for, and a model loses count of them.
bool is_crowded(const Spans& spans) {
  constexpr int most_slots = 16;
  constexpr int most_spans = 128;
  const auto is_slot = [](const Span& span) {
    return span.role == Role::word || span.role == Role::number || span.role == Role::term;
  };
  return spans.size() > most_spans || std::ranges::count_if(spans, is_slot) > most_slots;
}

std::string text_between_items(const Spans& spans) {
  std::string text;
  for (const Span& span : spans) {
    if (span.role == Role::text || span.role == Role::term)
      text += span.role == Role::text ? span.text : span.readable;
  }
  return text;
}

// For terms that stand alone, and so do not go through the model.
void follow_case(Passage& passage, std::string_view language) {
  for (Span& span : passage.spans) {
    if (span.role != Role::term) continue;
    if (passage.capitals) span.text = to_upper(span.text, language);
    if (span.readable != to_lower(span.readable)) span.text = capitalised(span.text, language);
  }
}

void add_part(std::span<const int> ids, const Vocabulary& vocabulary, Passage passage, CutLine& line) {
  SourcePart& part = line.parts.emplace_back();
  part.ids = vocabulary.marked(ids);
  part.opening = static_cast<int>(part.ids.size() - ids.size()) - 1;
  part.passage = std::move(passage);
}

}  // namespace

LineCutter::LineCutter(const Vocabularies& vocabularies, CutOptions options)
    : vocabulary_(vocabularies.source), options_(std::move(options)), sifter_(vocabularies) {
  if (options_.split_sentences) splitter_.emplace(options_.languages.source);
  const int opening = static_cast<int>(vocabulary_.opening().size());
  if (opening > 1 && opening + longest_character > options_.longest) {
    throw Error("the prefix takes {} of the {} pieces that the model reads at a time. Give a shorter one",
                opening, options_.longest);
  }
}

CutLine LineCutter::cut(std::string_view line) {
  // A line's own language tag goes before each of its parts.
  std::string_view text = trim(line);
  const std::string_view tag = vocabulary_.language_tag(text);
  const bool tagged = !tag.empty() && vocabulary_.find(tag);
  const Vocabulary vocabulary = tagged ? vocabulary_.with_prefix(tag) : vocabulary_;
  if (tagged) text = trim(text.substr(tag.size()));
  if (text.empty()) return {};

  // A tag that the model lacks must reach it whole, to be warned of.
  const bool protect = options_.protect && (tag.empty() || tagged);
  Spans spans = to_spans(text, protect ? find_items(text) : std::vector<Item>(), options_.glossary.get());
  if (protect && !has_letter(text_between_items(spans)) &&
      std::ranges::count(spans, Role::term, &Span::role) == 0) {
    return {.parts = {{.passage = {.before = std::string(tagged ? text : line)}}}};
  }

  CutLine result;
  for (Passage& passage : to_passages(std::move(spans), splitter_ ? &*splitter_ : nullptr)) {
    if (protect) prepare(passage);
    sifter_.check_spelling(passage.spans);
    if (passage.spans.size() == 1 && passage.spans.front().role == Role::text && !protect) {
      add_plain(passage, vocabulary, result);
    } else {
      add_checked(std::move(passage), vocabulary, result);
    }
  }
  std::vector<int> all_ids;
  for (const SourcePart& part : result.parts) all_ids.insert(all_ids.end(), part.ids.begin(), part.ids.end());
  result.unreadable = unreadable_in(to_nfc(line), all_ids, vocabulary);
  return result;
}

// Capitals come first, since the vocabulary may lack some.
void LineCutter::prepare(Passage& passage) {
  passage.capitals = in_capitals(text_between_items(passage.spans));
  bool opens_sentence = true;
  for (Span& span : passage.spans) {
    if (span.role == Role::word) opens_sentence = false;
    if (!passage.capitals || (span.role != Role::text && span.role != Role::term)) continue;
    std::string& source = span.role == Role::text ? span.text : span.readable;
    source = to_ordinary_case(source, vocabulary_, options_.languages.source, opens_sentence);
  }
  passage.spans = sifter_.sift(std::move(passage.spans));
}

int LineCutter::room(const Vocabulary& vocabulary) const {
  return options_.longest - static_cast<int>(vocabulary.opening().size());
}

void LineCutter::add_plain(const Passage& passage, const Vocabulary& vocabulary, CutLine& line) const {
  const std::vector<int> ids = vocabulary.encode(passage.spans.front().text);
  const auto shares = even_shares(ids, room(vocabulary), vocabulary);
  line.too_long = line.too_long || shares.size() > 1;
  bool glued = passage.glued;
  for (const std::span<const int> share : shares) {
    if (holds_text(share, vocabulary))
      add_part(share, vocabulary, {.glued = std::exchange(glued, false)}, line);
  }
}

void LineCutter::add_checked(Passage passage, const Vocabulary& vocabulary, CutLine& line) const {
  if (!has_words(passage.spans)) follow_case(passage, options_.languages.target);
  peel(passage);
  if (passage.spans.empty()) return line.parts.push_back({.passage = std::move(passage)});
  if (passage.plain()) return add_plain(passage, vocabulary, line);
  if (!is_crowded(passage.spans)) {
    const std::string text = read_spans(passage.spans, Attempt::free).text;
    // A text that is far too long is not worth encoding.
    const std::vector<int> ids =
        std::ssize(text) <= 16L * options_.longest ? vocabulary.encode(text) : std::vector<int>();
    if (!ids.empty() && std::ssize(ids) <= room(vocabulary))
      return add_part(ids, vocabulary, std::move(passage), line);
  }
  std::optional<std::pair<Passage, Passage>> halves = halve(passage);
  line.too_long = true;
  if (!halves) {
    passage.before += joined_text(std::exchange(passage.spans, {}));
    return line.parts.push_back({.passage = std::move(passage)});
  }
  passage = {};
  add_checked(std::move(halves->first), vocabulary, line);
  add_checked(std::move(halves->second), vocabulary, line);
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

}  // namespace tolk
