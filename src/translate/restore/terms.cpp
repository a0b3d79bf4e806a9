#include "translate/restore/terms.h"

#include <fmt/core.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "text/capitals.h"
#include "text/characters.h"
#include "text/language_tags.h"
#include "text/unicode.h"
#include "translate/restore/soft_alignment.h"

namespace tolk {
namespace {

class TermReplacer {
 public:
  TermReplacer(Words& words, const MaskedSource& source, std::string_view language, const ScorePhrase& score)
      : words_(words),
        source_(source),
        language_(language),
        score_(score),
        source_words_(words_at(source.text, source.words())) {
    for (int item = 0; item < std::ssize(source.items); ++item)
      source_words_[source.items[item].word].item = item;
  }

  Flags run() && {
    std::vector<std::string> missing;
    for (int item = 0; item < std::ssize(source_.items); ++item) {
      const Term* term = source_.items[item].item->term;
      if (term != nullptr && !has_item(words_, item) && !replace(item)) missing.push_back(term->target);
    }
    if (!missing.empty()) {
      flags_.push_back(
          {Flag::Kind::missing_term,
           fmt::format("no word of the translation could give way to the term{}.", listed_items(missing))});
    }
    return std::move(flags_);
  }

 private:
  // Words that may be the translation of a term's source.
  struct CandidatePhrase {
    Extent words;
    std::string text;
    float share = 0;
    double score = 0;  // as the translation of that source alone
  };

  // The words around `index` that come from the same source word, as those of "pomme de terre" do.
  Extent phrase_around(std::size_t index, std::size_t source_word) const {
    constexpr float least_share = 0.5F;
    const auto belongs = [&](std::size_t other) {
      return other < words_.size() && words_[other].item == Word::no_item &&
             words_[other].alignment[source_word] >= least_share;
    };
    Extent phrase = {index, index + 1};
    while (belongs(phrase.begin - 1)) --phrase.begin;
    while (belongs(phrase.end)) ++phrase.end;
    while (!is_content(words_[phrase.begin])) ++phrase.begin;
    while (!is_content(words_[phrase.end - 1])) --phrase.end;
    return phrase;
  }

  // Attention alone would often pick the article, which needs the noun for its gender. But an article is no
  // likely translation of the noun alone, so the model is asked for that too.
  std::optional<CandidatePhrase> find_phrase(std::size_t source_word) const {
    constexpr float least_share = 0.08F;
    // Two target words for one source word are mostly a noun with its article.
    const bool is_one_word = source_words_[source_word].text.find(' ') == std::string::npos;
    const auto merit = [&](const CandidatePhrase& candidate) {
      const bool has_article =
          is_one_word && candidate.words.size() == 2 && !words_[candidate.words.begin + 1].space.empty();
      return candidate.score + std::log(candidate.share) - (has_article ? 2.5 : 0);
    };
    std::optional<CandidatePhrase> best;
    for (std::size_t index = 0; index < words_.size(); ++index) {
      const Word& word = words_[index];
      if (word.item != Word::no_item || !is_content(word) || word.alignment[source_word] < least_share)
        continue;
      std::vector<Extent> extents = {{index, index + 1}};
      if (phrase_around(index, source_word) != extents.front())
        extents.push_back(phrase_around(index, source_word));
      for (const Extent extent : extents) {
        CandidatePhrase candidate = {extent,
                                     joined_words(std::span(words_).subspan(extent.begin, extent.size())),
                                     word.alignment[source_word]};
        candidate.text.erase(0, words_[extent.begin].space.size());
        candidate.score = score_(source_words_[source_word].text, candidate.text);
        if (!best || merit(candidate) > merit(*best)) best = std::move(candidate);
      }
    }
    return best;
  }

  // Whether the word also translates a neighbour of `source_word`, which has no translation of its own.
  bool is_compound(const Word& word, std::size_t source_word) const {
    constexpr float least_share = 0.1F;
    constexpr std::size_t reach = 2;
    for (std::size_t other = std::max(source_word, reach) - reach;
         other < std::min(source_word + reach + 1, source_words_.size()); ++other) {
      const bool is_function_word =
          source_words_[other].text.size() < 3 || fold_case(source_words_[other].text) == "the";
      const float share = word.alignment[other];
      if (other != source_word && !is_function_word && share >= least_share &&
          std::ranges::none_of(words_, [&](const Word& one) { return one.alignment[other] > share; }))
        return true;
    }
    return false;
  }

  // The first or last part of a compound that translates `source_word` alone, as "Konto" in "Kontonummer".
  std::optional<Extent> find_constituent(const CandidatePhrase& compound, std::size_t source_word) const {
    constexpr std::size_t shortest = 3;
    constexpr double least_score = -2;
    const std::string_view text = compound.text;
    std::optional<Extent> best;
    double best_score = std::max(compound.score, least_score);
    for (std::size_t cut = shortest; cut + shortest <= text.size(); ++cut) {
      if (U8_IS_TRAIL(text[cut])) continue;
      for (const Extent part : {Extent{0, cut}, Extent{cut, text.size()}}) {
        const bool is_noun = u_isupper(first_character(text)) != 0;
        const double score =
            score_(source_words_[source_word].text,
                   is_noun ? capitalised(part.of(text), language_) : std::string(part.of(text)));
        if (score > best_score) best = part;
        best_score = std::max(best_score, score);
      }
    }
    return best;
  }

  // Replacing the whole compound would drop what its other part says.
  bool replace_constituent(const CandidatePhrase& compound, int item) {
    const Term& term = *source_.items[item].item->term;
    const std::optional<Extent> part = find_constituent(compound, source_.items[item].word);
    if (!part) return false;
    const std::string_view before = std::string_view(compound.text).substr(0, part->begin);
    const std::string_view after = std::string_view(compound.text).substr(part->end);
    const bool is_name = term.exact_case || term.target.find(' ') != std::string::npos;
    const std::string_view hyphen = is_name ? "-" : "";
    const std::string text =
        before.empty()
            ? fmt::format("{}{}{}",
                          term_text(term, u_isupper(first_character(compound.text)) != 0, language_), hyphen,
                          is_name ? capitalised(after, language_) : std::string(after))
            : fmt::format("{}{}{}", before, hyphen, is_name ? term.target : to_lower(term.target, language_));
    replace_words(words_, compound.words,
                  {.text = text,
                   .item = item,
                   .alignment = words_[compound.words.begin].alignment,
                   .is_replaced = after.empty()});
    flags_.push_back({Flag::Kind::fallback,
                      fmt::format("the term {} went into the compound {}, which may need a term of its own.",
                                  excerpt(term.target), excerpt(text))});
    return true;
  }

  // A separable verb is there although its halves stand apart, as "anmelden" is in "Melden Sie sich an".
  bool match_separated(int item) {
    const std::string& form = source_.items[item].item->term->target;
    const std::string tag = normal_tag(language_);
    if ((tag_language(tag) != "de" && tag_language(tag) != "nl") || !form.ends_with("en")) return false;
    for (auto particle = words_.begin(); particle != words_.end(); ++particle) {
      const std::size_t size = particle->text.size();
      const bool ends_clause = particle + 1 == words_.end() || !is_content(particle[1]);
      if (!ends_clause || !form.starts_with(particle->text) || form.size() < size + 5) continue;
      const std::string stem = form.substr(size, form.size() - size - 2);
      const auto verb = std::find_if(words_.begin(), particle, [&](const Word& word) {
        return word.item == Word::no_item && word.alignment[source_.items[item].word] >= 0.1F &&
               word.text.size() <= stem.size() + 3 && fold_case(word.text).starts_with(stem);
      });
      if (verb == particle) continue;
      verb->item = item;
      return true;
    }
    return false;
  }

  bool replace(int item) {
    if (match_separated(item)) return true;
    const Term& term = *source_.items[item].item->term;
    const std::size_t source_word = source_.items[item].word;
    const std::optional<CandidatePhrase> candidate = find_phrase(source_word);
    if (!candidate) return false;
    const Word& first = words_[candidate->words.begin];
    const bool compound = is_compound(first, source_word);
    const std::string form = term.exact_case ? term.target : fold_case(term.target);
    const std::size_t at = (term.exact_case ? candidate->text : fold_case(candidate->text)).find(form);
    // A compound that holds the term stays: "Tennisball" for "tennis ball", but not "Fahrrad" for "bike" if
    // that is "Rad".
    if (at != std::string::npos && (compound || candidate->share < 0.6F || (at == 0 && !term.exact_case))) {
      replace_words(words_, candidate->words,
                    {.text = candidate->text, .item = item, .alignment = first.alignment});
      return true;
    }
    if (compound && candidate->words.size() == 1 && replace_constituent(*candidate, item)) return true;
    // The less attention the phrase got, the likelier it must be as the source's translation.
    constexpr double likely = -3;
    const double least_score = candidate->share >= 0.3F ? 2 * likely : likely;
    const bool is_translation = candidate->share >= 0.5F || (!compound && candidate->score > least_score);
    if (!is_translation) return false;
    const bool opens_sentence =
        std::none_of(words_.begin(), words_.begin() + candidate->words.begin, is_content) &&
        u_isupper(first_character(candidate->text)) != 0;
    replace_words(words_, candidate->words,
                  {.text = term_text(term, opens_sentence, language_),
                   .item = item,
                   .alignment = one_hot_alignment(source_word, source_words_.size()),
                   .is_replaced = true});
    if (compound || candidate->score < likely || is_hyphenated(source_word)) {
      flags_.push_back({Flag::Kind::fallback,
                        fmt::format("the term {} replaced '{}', which may have meant something else.",
                                    excerpt(term.target), excerpt(candidate->text))});
    }
    return true;
  }

  bool is_hyphenated(std::size_t index) const {
    return (index > 1 && source_words_[index].space.empty() && source_words_[index - 1].text == "-") ||
           (index + 1 < source_words_.size() && source_words_[index + 1].space.empty() &&
            source_words_[index + 1].text == "-");
  }

  Words& words_;
  const MaskedSource& source_;
  std::string_view language_;
  const ScorePhrase& score_;
  Words source_words_;
  Flags flags_;
};

}  // namespace

Flags replace_terms(Words& words, const MaskedSource& source, std::string_view language,
                    const ScorePhrase& score) {
  return TermReplacer(words, source, language, score).run();
}

std::string term_text(const Term& term, bool opens_sentence, std::string_view language) {
  return opens_sentence && !term.exact_case ? capitalised(term.target, language) : term.target;
}

}  // namespace tolk
