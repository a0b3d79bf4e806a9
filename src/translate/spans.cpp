#include "translate/spans.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <utility>

#include "text/characters.h"
#include "text/numbers.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// A model that copies a longer one takes long, and seldom gets it right.
constexpr std::size_t longest_readable = 40;

void add_text(std::string_view text, Spans& spans) {
  if (text.empty()) return;
  if (spans.empty() || spans.back().role != Role::text) spans.emplace_back();
  spans.back().text += text;
}

// Adds `text`, but for each of `found`, which lie in it, the span that `make` makes.
template <class Found, class Make>
void add_around(std::string_view text, const std::vector<Found>& found, const Make& make, Spans& spans) {
  const char* from = text.data();
  for (const Found& one : found) {
    add_text({from, one.text.data()}, spans);
    spans.push_back(make(one));
    from = one.text.data() + one.text.size();
  }
  add_text({from, text.data() + text.size()}, spans);
}

void add_with_terms(std::string_view text, const Glossary* glossary, Spans& spans) {
  const std::string composed = to_nfc(text);
  const auto term = [](const Glossary::Match& match) {
    return Span{Role::term, std::string(match.target), std::string(match.text)};
  };
  add_around(composed, glossary == nullptr ? std::vector<Glossary::Match>() : glossary->find(composed), term,
             spans);
}

// In bytes. Paths and names in code are one word, and anything that joins no word is one character.
std::size_t first_word_length(std::string_view text) {
  int length = 0;
  for (int end = 0; end < std::ssize(text); length = end) {
    int code = 0;
    U8_NEXT(text.data(), end, std::ssize(text), code);
    if (joins_word(code)) continue;
    if (length == 0) return end;
    if ((code != '_' && code != '\\') || !joins_word(first_character(text.substr(end)))) break;
  }
  return length;
}

bool is_connector(const Span& span) {
  return span.role == Role::text && span.text.size() == 1 &&
         std::string_view(":/.-_=@+#|").find(span.text.front()) != std::string_view::npos;
}

// Tags and commands must keep their order, which a word need not.
bool is_loose_mark(const Span& span) {
  return span.role == Role::mark && (span.text.size() == 1 || (span.text[0] != '<' && span.text[0] != '{'));
}

// How many of the last spans make one word: 1 if there is nothing to join.
std::size_t joinable(const Spans& spans) {
  const auto from_end = [&](std::size_t count) -> const Span& { return spans[spans.size() - count]; };
  const auto copied = [](const Span& span) { return span.role == Role::word || span.role == Role::number; };
  if (spans.size() < 2) return 1;
  const Span& last = from_end(1);
  const auto joins = [&](const Span& span) { return copied(span) || is_loose_mark(span); };
  if (joins(last) && joins(from_end(2)) && (last.role == Role::word || from_end(2).role == Role::word))
    return 2;
  if (spans.size() < 3) return 1;
  const Span& first = from_end(3);
  if (last.role == Role::close && first.pair == last.pair && from_end(2).role == Role::word) return 3;
  const bool has_word = first.role == Role::word || last.role == Role::word;
  return copied(first) && is_connector(from_end(2)) && copied(last) && has_word ? 3 : 1;
}

void add_joining(Span span, Spans& spans) {
  spans.push_back(std::move(span));
  for (std::size_t count = 0; (count = joinable(spans)) > 1; spans.resize(spans.size() - count + 1)) {
    Span& word = spans[spans.size() - count];
    // Joining copies the word, which must not happen for each of a thousand tags around it.
    if (word.role != Role::word && spans[spans.size() - count + 1].text.size() > 1000) return;
    if (word.role == Role::number) word.readable = word.text;
    for (std::size_t index = spans.size() - count + 1; index < spans.size(); ++index) {
      const Span& next = spans[index];
      word.text += next.text;
      word.readable += next.role == Role::text || next.role == Role::number ? next.text : next.readable;
      word.ordered = word.ordered || next.ordered;
    }
    word.role = Role::word;
    word.pair = 0;
  }
}

}  // namespace

Spans to_spans(std::string_view line, const std::vector<Item>& items, const Glossary* glossary) {
  Spans spans;
  const char* from = line.data();
  for (const Item& item : items) {
    add_with_terms({from, item.text.data()}, glossary, spans);
    const std::string text(item.text);
    spans.push_back({item.role, text, item.role == Role::word ? text : "", item.ordered, item.pair});
    from = item.text.data() + item.text.size();
  }
  add_with_terms({from, line.data() + line.size()}, glossary, spans);
  return spans;
}

std::string joined_text(const Spans& spans) {
  std::string text;
  for (const Span& span : spans) text += span.text;
  return text;
}

bool has_words(const Spans& spans) {
  return std::ranges::any_of(
      spans, [](const Span& span) { return span.role == Role::text && has_letter(span.text); });
}

bool Sifter::lacks(int code, std::string_view character) {
  const auto [entry, is_new] = lacking_.try_emplace(code);
  if (!is_new) return entry->second;
  const Vocabulary& vocabulary = vocabularies_.source;
  const std::vector<int> ids = vocabulary.encode(character);
  // An imported vocabulary reads m² as m2.
  const bool changed = u_charType(code) == U_OTHER_NUMBER || u_charType(code) == U_OTHER_SYMBOL;
  return entry->second =
             (changed && vocabulary.decode(ids) != character) || std::ranges::any_of(ids, [&](int id) {
               return id == vocabulary.unknown_id() || vocabulary.byte(id);
             });
}

bool Sifter::lacks_any(std::string_view text) {
  bool found = false;
  for_each_character(text,
                     [&](int code, std::string_view character) { found = found || lacks(code, character); });
  return found;
}

void Sifter::sift_sign(std::string_view sign, Spans& spans) {
  const int code = first_character(sign);
  if (u_isUWhiteSpace(code)) return add_text(" ", spans);
  spans.push_back({u_isalnum(code) || joins_word(code) ? Role::word : Role::mark, std::string(sign)});
}

void Sifter::sift_text(std::string_view text, Spans& spans) {
  for (int previous = 0; !text.empty();) {
    const std::string_view word = text.substr(0, first_word_length(text));
    text.remove_prefix(word.size());
    if (!lacks_any(word)) {
      add_text(word, spans);
    } else if (word == "’" && joins_word(previous) && joins_word(first_character(text))) {
      add_text("'", spans);
    } else {
      sift_sign(word, spans);
    }
    previous = last_character(word);
  }
}

Spans Sifter::sift(Spans spans) {
  Spans known;
  for (Span& span : spans) {
    if (span.role == Role::text && lacks_any(span.text)) {
      sift_text(span.text, known);
    } else {
      known.push_back(std::move(span));
    }
  }
  Spans with_numbers;
  const auto number = [](const Number& found) { return Span{Role::number, std::string(found.text)}; };
  for (Span& span : known) {
    if (span.role == Role::text) {
      add_around(span.text, find_numbers(span.text), number, with_numbers);
    } else {
      with_numbers.push_back(std::move(span));
    }
  }
  Spans joined;
  for (Span& span : with_numbers) add_joining(std::move(span), joined);
  return joined;
}

void Sifter::check_spelling(Spans& spans) {
  const Vocabulary& target = vocabularies_.target;
  const auto spells = [&](const std::string& text) { return target.decode(target.encode(text)) == text; };
  for (Span& span : spans) {
    if ((span.role == Role::number || span.role == Role::term) && !spells(span.text)) {
      span = {Role::word, span.text};
    } else if (span.role == Role::word && (span.readable.size() > longest_readable ||
                                           lacks_any(span.readable) || !spells(span.readable))) {
      span.readable.clear();
    }
  }
}

}  // namespace tolk
