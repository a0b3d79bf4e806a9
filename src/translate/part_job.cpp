#include "translate/part_job.h"

#include <fmt/core.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "text/capitals.h"
#include "text/characters.h"
#include "text/unicode.h"
#include "translate/alignment/forced.h"
#include "translate/restore/item_matches.h"
#include "translate/restore/labels.h"
#include "translate/restore/placement.h"
#include "translate/restore/repair.h"
#include "translate/restore/restore.h"
#include "translate/restore/soft_alignment.h"
#include "translate/restore/terms.h"

namespace tolk {
namespace {

// Below this log-probability per piece, a translation is flagged. docs/performance.md says how it was chosen.
constexpr double least_mean_score = -0.7;
// The same for a score that is normalised over a shortlist, and so is higher.
constexpr double least_shortlisted_mean_score = -0.5;
// Below this one, the stand-ins are taken to have derailed the model.
constexpr double derailed_mean_score = -1.0;

std::string listed_texts(const std::vector<const Item*>& items, const ProtectedSegment& segment) {
  std::vector<std::string> texts;
  for (const Item* item : items) {
    Segment spans;
    segment.copy(item->extent, {}, spans);
    texts.push_back(item->term != nullptr ? item->term->target : joined_text(spans));
  }
  return listed_items(texts);
}

// Whether the source has letters outside its items.
bool has_text(const MaskedSource& source) {
  std::string rest = source.text;
  for (const MaskedItem& item : source.items)
    std::fill_n(rest.begin() + item.extent.begin, item.extent.size(), ' ');
  return has_letter(rest);
}

double mean_score(const Hypothesis& hypothesis) {
  return hypothesis.log_probability / static_cast<double>(hypothesis.ids.size() + 1);
}

double log_probability(Context& ctx, const JobSettings& settings, std::span<const int> source,
                       std::span<const int> target) {
  double nats = 0;
  for (const double probability :
       force_translation(ctx, settings.ensemble, settings.vocabularies.target, source, target, nullptr))
    nats += std::log(probability);
  return nats;
}

bool is_derailed(const Hypothesis& hypothesis) {
  return !hypothesis.complete || mean_score(hypothesis) < derailed_mean_score;
}

std::string letters_of(std::string_view text) {
  std::string letters;
  for_each_character(text, [&](int code, std::string_view character) {
    if (u_isalpha(code) != 0) letters += character;
  });
  return letters;
}

// Whether a hypothesis repeats its source: all of its letters, or most pairs of neighbouring words.
bool copies_source(const MaskedSource& source, std::string_view hypothesis) {
  constexpr int fewest_pairs = 3;
  if (letters_of(hypothesis) == letters_of(source.text)) return has_letter(hypothesis);
  int pairs = 0;
  int copied = 0;
  const std::string_view text = source.text;
  for (std::size_t begin = 0, middle = 0; (middle = text.find(' ', begin)) < text.size();
       begin = middle + 1) {
    const std::string_view pair = text.substr(begin, text.find(' ', middle + 1) - begin);
    // Names stay as they are, so only a pair with a word in small letters counts.
    if (u_islower(first_character(pair)) == 0 && u_islower(first_character(text.substr(middle + 1))) == 0)
      continue;
    ++pairs;
    copied += hypothesis.find(pair) < hypothesis.size() ? 1 : 0;
  }
  return pairs >= fewest_pairs && 3 * copied >= 2 * pairs;
}

// Whether a few pieces with letters come `times` times in a row, or more often.
bool has_loop(std::span<const int> ids, std::size_t times, const Vocabulary& vocabulary) {
  constexpr std::size_t longest_period = 12;
  for (std::size_t period = 1; period <= longest_period; ++period) {
    std::size_t repeated = 0;
    for (std::size_t place = period; place < ids.size(); ++place) {
      repeated = ids[place] == ids[place - period] ? repeated + 1 : 0;
      if (repeated == (times - 1) * period &&
          has_letter(vocabulary.decode(ids.subspan(place - period, period))))
        return true;
    }
  }
  return false;
}

// Whether the ids are more than white space. An unknown piece decodes to nothing, but counts as text.
bool holds_text(std::span<const int> ids, const Vocabulary& vocabulary) {
  return std::ranges::any_of(ids, [&](int id) {
    return vocabulary.is_special(id) || vocabulary.byte(id) || !vocabulary.is_blank(id);
  });
}

}  // namespace

bool PartJob::start_attempt(Masking masking, Segmenter& segmenter) {
  const bool is_first = masking == Masking::readable;
  if (!is_first && (hypotheses_.empty() || faults(hypotheses_.front()) == 0)) return false;
  if (masking == Masking::hidden &&
      (hypotheses_.front().matches.faults == 0 || !is_derailed(hypotheses_.front().hypothesis)))
    return false;
  next_ = {segmenter.mask(*prepared_, part_.extent, masking)};
  const std::vector<int> pieces = prepared_->vocabulary.encode(next_.masked.model_text());
  if (is_first && (!holds_text(pieces, prepared_->vocabulary) ||
                   (!next_.masked.items.empty() && !has_text(next_.masked)))) {
    best_ = std::move(next_);
    return false;
  }
  next_.ids = prepared_->vocabulary.with_special_tokens(pieces);
  next_.prefix_length = static_cast<int>(next_.ids.size() - pieces.size()) - 1;
  return is_first ||
         (next_.ids != best_.ids && std::ssize(next_.ids) <= settings_->ensemble.max_source_tokens());
}

int PartJob::length_limit() const {
  return settings_->options.decoding.limit(static_cast<int>(next_.ids.size()) - next_.prefix_length - 1);
}

int PartJob::faults(const CheckedHypothesis& checked) const {
  return checked.matches.faults + (checked.matches.out_of_order ? 1 : 0) +
         (prepared_->protect && checked.decoded.lost_letter ? 1 : 0);
}

PartJob::CheckedHypothesis PartJob::check(Hypothesis hypothesis) const {
  const Vocabulary& target = settings_->vocabularies.target;
  const std::string& language = prepared_->target_language;
  const MaskedSource& masked = next_.masked;
  CheckedHypothesis checked = {.hypothesis = std::move(hypothesis)};
  const std::vector<int>& ids = checked.hypothesis.ids;
  checked.decoded = prepared_->protect ? decode_hypothesis(ids, masked.text, target, language)
                                       : DecodedHypothesis{target.decode(ids),
                                                           std::ranges::count(ids, target.unknown_id()) > 0};
  if (!masked.items.empty() || !masked.segment->reserved_characters.empty() ||
      masked.segment->forbids_new_codes)
    checked.matches = match_items(masked, checked.decoded.text, language);
  checked.is_copy = copies_source(masked, checked.decoded.text);
  return checked;
}

void PartJob::choose_among(std::vector<Hypothesis> found, bool shortlisted) {
  next_.shortlisted = shortlisted;
  const int n_best = settings_->options.n_best;
  // Stand-ins tempt a model to copy its source. A real translation that scores nearly as well is better.
  constexpr double copy_margin = 0.3;
  const bool avoids_copy = std::ranges::any_of(next_.masked.items, &MaskedItem::is_copied);
  const bool has_terms = std::ranges::any_of(
      next_.masked.items, [](const MaskedItem& item) { return item.item->term != nullptr; });
  // A hypothesis that is much longer than the best one may hold a term because it says more than the source.
  const std::size_t longest = found.empty() ? 0 : found.front().ids.size() * 5 / 4;
  // A much less likely one may say less, or say it badly. Replacing words in the best one is safer.
  const double least_likely = found.empty() ? 0 : found.front().log_probability - 1;
  const auto too_long = [&](const CheckedHypothesis& checked) {
    return has_terms && checked.hypothesis.ids.size() > longest;
  };
  // Ranking samples by their scores would undo the sampling.
  const auto cost = [&](const CheckedHypothesis& checked) {
    if (settings_->options.sampling) return 0.0;
    return (avoids_copy && checked.is_copy ? copy_margin : 0) - checked.hypothesis.rank_score;
  };
  const auto rank = [&](const CheckedHypothesis& checked) {
    return std::tuple(faults(checked), too_long(checked),
                      has_terms && checked.hypothesis.log_probability < least_likely,
                      checked.matches.missing_terms, cost(checked));
  };
  std::vector<CheckedHypothesis> hypotheses;
  for (Hypothesis& hypothesis : found) {
    const CheckedHypothesis& checked = hypotheses.emplace_back(check(std::move(hypothesis)));
    if (n_best == 1 && faults(checked) + checked.matches.missing_terms == 0 &&
        !(avoids_copy && checked.is_copy))
      break;
  }
  std::ranges::stable_sort(hypotheses, {}, rank);
  while (hypotheses.size() > 1 &&
         (faults(hypotheses.back()) > 0 || (n_best == 1 && too_long(hypotheses.back()))))
    hypotheses.pop_back();
  const auto is_better = [&] {
    if (std::ranges::any_of(next_.masked.items, &MaskedItem::is_hidden))
      return !hypotheses_.front().hypothesis.complete ||
             mean_score(hypotheses.front().hypothesis) > mean_score(hypotheses_.front().hypothesis);
    return faults(hypotheses.front()) < faults(hypotheses_.front());
  };
  if (!hypotheses_.empty() && (hypotheses.empty() || !is_better())) return;
  hypotheses_ = std::move(hypotheses);
  best_ = std::move(next_);
}

bool PartJob::discard_if_lacking() {
  if (hypotheses_.empty() ? best_.ids.empty()
                          : faults(hypotheses_.front()) + hypotheses_.front().matches.missing_terms == 0)
    return false;
  hypotheses_.clear();
  return true;
}

// Whether the hypothesis needs work before it is a translation: items, markup, capitals or an ending.
bool PartJob::needs_restoring() const {
  const MaskedSource& masked = best_.masked;
  return !masked.items.empty() || masked.capitals || part_.keeps_ending ||
         !masked.segment->reserved_characters.empty() ||
         masked.segment->markup_in(masked.extent).size() > 0 ||
         std::ranges::any_of(hypotheses_, [](const auto& checked) { return checked.matches.faults > 0; });
}

bool PartJob::cut_again(Segmenter& segmenter) {
  const CheckedHypothesis& best = hypotheses_.front();
  const ProtectedSegment& segment = prepared_->segment;
  std::vector<std::size_t> cuts;
  if (best.matches.out_of_order) {
    cuts.push_back(best_.masked.items[*best.matches.out_of_order].item->extent.end);
    // The quotation mark or bracket after the placeholder goes with it.
    while (std::string_view("'\")]").find(segment.text[cuts.back()]) != std::string_view::npos) ++cuts.back();
    flags_.push_back(
        {Flag::Kind::fallback,
         "the model reordered placeholders that must keep their order, so the sentence was translated in "
         "parts. Numbered or named placeholders translate better."});
  } else if (prepared_->protect && settings_->options.split_sentences == SplitSentences::if_lost) {
    const std::vector<Extent> sentences = segmenter.sentences(segment, part_.extent);
    if (sentences.size() < 2 ||
        segmenter.target_splitter().split(best.decoded.text).size() >= sentences.size())
      return false;
    for (const Extent sentence : std::span(sentences).subspan(1)) cuts.push_back(sentence.begin);
  }
  if (!cuts.empty()) replacements_ = cut_part(*prepared_, part_, cuts);
  return !cuts.empty();
}

// Takes the source for its own translation, where a part has only items or the search found nothing.
void PartJob::copy_source() {
  const MaskedSource& masked = best_.masked;
  CheckedHypothesis& checked = hypotheses_.emplace_back();
  checked.words = words_at(masked.text, masked.words());
  for (std::size_t index = 0; index < checked.words.size(); ++index)
    checked.words[index].alignment = one_hot_alignment(index, checked.words.size());
  for (int item = 0; item < std::ssize(masked.items); ++item) {
    Word& word = checked.words[masked.items[item].word];
    word.item = item;
    if (const Term* term = masked.items[item].item->term)
      word.text = term_text(*term, word.text != to_lower(word.text), prepared_->target_language);
  }
  if (!best_.ids.empty())
    checked.candidate.flags.push_back(
        {Flag::Kind::untranslated, "the search found nothing, so a sentence was left untranslated."});
}

void PartJob::repair(Context& ctx, Segmenter& segmenter) {
  if (hypotheses_.empty()) return copy_source();
  if (cut_again(segmenter)) return hypotheses_.clear();
  // Where one hypothesis has no word that a term can replace, another may.
  const bool wants_one = settings_->options.n_best == 1;
  for (auto checked = hypotheses_.begin(); checked != hypotheses_.end(); ++checked) {
    add_flags(*checked);
    if (needs_restoring()) repair_hypothesis(ctx, *checked);
    if (wants_one && checked->missing_terms == 0) hypotheses_.erase(checked + 1, hypotheses_.end());
  }
  std::ranges::stable_sort(hypotheses_, {}, &CheckedHypothesis::missing_terms);
  if (wants_one) hypotheses_.resize(1);
}

void PartJob::repair_hypothesis(Context& ctx, CheckedHypothesis& checked) const {
  const MaskedSource& masked = best_.masked;
  const Vocabularies& vocabularies = settings_->vocabularies;
  checked.words = matched_words(checked.decoded.text, checked.matches);
  if (checked.matches.faults == 0 && checked.matches.missing_terms == 0 && !needs_alignment(masked)) return;
  align_to_source(checked.words, masked,
                  align_pieces(ctx, settings_->ensemble.front(), vocabularies, best_.ids, best_.prefix_length,
                               checked.hypothesis.ids),
                  vocabularies);
  Flags& flags = checked.candidate.flags;
  if (const std::vector<const Item*> missing = repair_items(checked.words, masked); !missing.empty()) {
    flags.push_back(
        {Flag::Kind::fallback, fmt::format("the search found no place for{}, so that was put in afterwards.",
                                           listed_texts(missing, *masked.segment))});
  } else if (checked.matches.faults > 0) {
    flags.push_back({Flag::Kind::fallback,
                     "the model added a placeholder, a tag or one of their signs, so that was taken out."});
  }
  const auto score = [&](std::string_view source, std::string_view target) {
    const std::vector<int> ids = vocabularies.target.encode(target);
    return log_probability(ctx, *settings_,
                           prepared_->vocabulary.with_special_tokens(prepared_->vocabulary.encode(source)),
                           ids) /
           static_cast<double>(ids.size() + 1);
  };
  std::ranges::move(replace_terms(checked.words, masked, prepared_->target_language, score),
                    std::back_inserter(flags));
  for (int item = 0; item < std::ssize(masked.items); ++item)
    checked.missing_terms += has_item(checked.words, item) ? 0 : 1;
  if (std::ranges::any_of(checked.words, &Word::is_replaced))
    checked.inflection = std::make_unique<InflectionConstraint>(checked.words, vocabularies.target);
}

// Adds the flags that follow from the model's own output, before any repair.
void PartJob::add_flags(CheckedHypothesis& checked) const {
  const TranslatorOptions& options = settings_->options;
  const Hypothesis& hypothesis = checked.hypothesis;
  Candidate& candidate = checked.candidate;
  const auto flag = [&](Flag::Kind kind, std::string message) {
    candidate.flags.push_back({kind, std::move(message)});
  };
  candidate.complete = hypothesis.complete;
  candidate.mean_score = mean_score(hypothesis);
  if (const auto unreadable = unreadable_in(best_.masked.text, best_.ids, prepared_->vocabulary);
      !unreadable.empty())
    flag(Flag::Kind::unknown_text, describe_unreadable(unreadable));
  if (checked.decoded.lost_letter)
    flag(Flag::Kind::lost_letter, "the translation misses a character that the model's vocabulary lacks.");
  if (!checked.decoded.guessed.empty()) {
    flag(Flag::Kind::lost_letter,
         fmt::format("the model cannot write the first letter of '{}', so that is a guess.",
                     checked.decoded.guessed));
  }
  if (!hypothesis.complete) {
    flag(
        Flag::Kind::incomplete,
        fmt::format("the translation was stopped by its length limit, which follows from the source's length "
                    "(max_length_ratio: {}) and from --max-length ({}).",
                    options.decoding.max_length_ratio, options.decoding.max_length));
  }
  if (checked.is_copy) {
    flag(Flag::Kind::untranslated, "the model gave a sentence back untranslated.");
  } else if (prepared_->target_scripts.are_missing_from(checked.decoded.text)) {
    flag(Flag::Kind::wrong_script,
         fmt::format("a sentence's translation is not in the script of {}, so it may be in another language.",
                     prepared_->target_language));
  }
  if (candidate.mean_score < (best_.shortlisted ? least_shortlisted_mean_score : least_mean_score))
    flag(Flag::Kind::low_score,
         fmt::format("the model is unsure: a sentence scores {:.2f} a piece.", candidate.mean_score));
  constexpr std::size_t long_source = 10;
  const std::size_t read = best_.ids.size() - best_.prefix_length - 1;
  if (hypothesis.complete && read >= long_source && 2 * hypothesis.ids.size() < read)
    flag(Flag::Kind::omission,
         "the translation is less than half as long as its source, so something may be missing.");
  if (hypothesis.complete && has_loop(hypothesis.ids, 4, settings_->vocabularies.target) &&
      !has_loop(best_.ids, 3, prepared_->vocabulary))
    flag(Flag::Kind::repetition, "the translation says the same again and again, which its source does not.");
}

void PartJob::finish(Context& ctx, Segmenter& segmenter) {
  finished_ = true;
  const MaskedSource& masked = best_.masked;
  const TranslatorOptions& options = settings_->options;
  for (CheckedHypothesis& checked : hypotheses_) {
    Candidate& candidate = checked.candidate;
    candidate.score = checked.hypothesis.log_probability;
    candidate.rank_score = checked.hypothesis.rank_score;
    if (checked.words.empty()) {
      if (!needs_restoring()) {
        append_text(candidate.spans, checked.decoded.text);
      } else {
        masked.segment->copy(masked.extent, masked.segment->markup_in(masked.extent), candidate.spans);
      }
      continue;
    }
    if (part_.keeps_ending) match_ending(checked.words, masked, segmenter.target_splitter());
    std::optional<Segment> spans =
        restore_codes(std::move(checked.words), masked, prepared_->target_language);
    if (!spans) {
      flags_.push_back(
          {Flag::Kind::fallback,
           "a sentence's translation had fewer words than it has cues, so each was translated alone."});
      std::vector<std::size_t> cuts;
      const Extent markup = masked.segment->markup_in(masked.extent);
      for (const Markup& one : std::span(masked.segment->markup).subspan(markup.begin, markup.size())) {
        if (one.kind == Span::Kind::cue_break) cuts.push_back(one.offset);
      }
      replacements_ = cut_part(*prepared_, part_, cuts);
      return hypotheses_.clear();
    }
    candidate.spans = std::move(*spans);
  }
  if (!hypotheses_.empty() && !hypotheses_.front().hypothesis.ids.empty() &&
      (options.tokens || options.alignment))
    add_tokens_and_alignment(ctx, hypotheses_.front().hypothesis.ids);
}

const Candidate& PartJob::candidate(std::size_t rank) const {
  return hypotheses_[std::min(rank, hypotheses_.size() - 1)].candidate;
}

// Forced decoding of the best hypothesis is cheaper than keeping attention and scores for the whole beam.
void PartJob::add_tokens_and_alignment(Context& ctx, std::span<const int> ids) {
  const auto& [ensemble, vocabularies, options] = *settings_;
  const Vocabulary& vocabulary = vocabularies.target;
  AttentionRecord record;
  std::vector<double> probabilities;
  if (options.alignment) {
    probabilities = force_translation(ctx, ensemble.front(), vocabulary, best_.ids, ids, &record);
    alignment_ = align_words(record, best_.ids, best_.prefix_length, ids, vocabularies);
  }
  if (!options.tokens) return;
  if (probabilities.empty() || ensemble.models().size() > 1)
    probabilities = force_translation(ctx, ensemble, vocabulary, best_.ids, ids, nullptr);
  for (std::size_t place = 0; place < probabilities.size(); ++place) {
    const int id = place < ids.size() ? ids[place] : vocabulary.eos_id();
    tokens_.push_back({id, vocabulary.piece(id), probabilities[place]});
  }
}

}  // namespace tolk
