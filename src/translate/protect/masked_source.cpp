#include "translate/protect/masked_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "text/capitals.h"
#include "text/characters.h"
#include "text/numbers.h"
#include "text/unicode.h"
#include "translate/words/words.h"

namespace tolk {
namespace {

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Gives each placeholder a spelling that nothing else in its sentence has, so that it keeps its role.
class StandIns {
 public:
  explicit StandIns(std::string_view sentence) : taken_(sentence) {}

  // Models copy these, and no language uses them.
  std::string name() {
    while (true) {
      std::string name = fmt::format("X{}", ++count_);
      if (taken_.find(name) == std::string::npos) return name;
    }
  }

  // The last digit stays, since a plural or an ordinal's suffix depends on it.
  std::string number(const std::string& sample) {
    const std::vector<Number> numbers = find_numbers(taken_);
    int value = std::stoi(sample);
    while (std::ranges::count(numbers, std::to_string(value), &Number::digits) > 0)
      value += value < 20 ? 20 : 10;
    taken_ += fmt::format(" and {}", value);
    return std::to_string(value);
  }

 private:
  std::string taken_;
  int count_ = 0;
};

bool needs_stand_in(const Item& item, Masking masking) {
  if (item.reads_as.empty()) return true;
  if (masking == Masking::readable || item.kind == Item::Kind::term) return false;
  return masking == Masking::hidden || item.kind == Item::Kind::placeholder ||
         find_numbers(item.reads_as).front().text != item.reads_as;
}

}  // namespace

std::string MaskedSource::model_text() const {
  std::string visible;
  std::size_t done = 0;
  for (const MaskedItem& item : items) {
    if (!item.is_hidden) continue;
    visible += Extent{std::exchange(done, item.extent.end), item.extent.begin}.of(text);
    if (visible.ends_with(' ') && !is_word_character(first_character(std::string_view(text).substr(done))))
      visible.pop_back();
  }
  visible += text.substr(done);
  return visible.starts_with(' ') ? visible.substr(1) : visible;
}

std::vector<Extent> MaskedSource::words() const {
  std::vector<Extent> whole;
  for (const MaskedItem& masked : items) whole.push_back(masked.extent);
  return split_words(text, whole);
}

std::vector<Extent> MaskedSource::segment_words() const {
  std::vector<Extent> whole;
  for (const MaskedItem& masked : items)
    whole.push_back({masked.item->extent.begin - extent.begin, masked.item->extent.end - extent.begin});
  std::vector<Extent> found = split_words(extent.of(segment->text), whole);
  for (Extent& word : found) word = {word.begin + extent.begin, word.end + extent.begin};
  // A change of case can, in rare scripts, change the number of words.
  found.resize(words().size(), {extent.end, extent.end});
  return found;
}

MaskedSource mask_items(const ProtectedSegment& segment, Extent sentence, Masking masking,
                        UnknownTextFinder* unknown, std::string_view language) {
  MaskedSource masked = {.segment = &segment, .extent = sentence};
  masked.capitals = unknown != nullptr && is_all_caps(segment.words_in(sentence));
  bool opens_sentence = true;
  const auto readable = [&](std::string_view text) {
    const std::string plain = unknown != nullptr ? unknown->with_plain_signs(text) : std::string(text);
    return masked.capitals ? truecase(plain, unknown->source(), language, opens_sentence) : plain;
  };
  StandIns stand_ins(sentence.of(segment.text));
  const auto as_read = [&](const Item& item) {
    if (item.kind == Item::Kind::term) return readable(item.reads_as);
    const bool is_count =
        item.kind == Item::Kind::placeholder && is_digits(item.reads_as) && item.reads_as.size() < 9;
    return is_count ? stand_ins.number(item.reads_as) : item.reads_as;
  };
  std::size_t done = sentence.begin;
  for (const Item& item : segment.items_in(sentence)) {
    masked.text += readable(Extent{std::exchange(done, item.extent.end), item.extent.begin}.of(segment.text));
    const bool has_stand_in = needs_stand_in(item, masking);
    const bool is_copied = has_stand_in || item.kind == Item::Kind::placeholder;
    const std::string read = has_stand_in ? stand_ins.name() : as_read(item);
    opens_sentence = opens_sentence && item.kind != Item::Kind::placeholder;
    // A stand-in is a word of its own, also in "%s%s" and "file%s".
    if (is_copied && is_word_character(last_character(masked.text)) &&
        is_word_character(first_character(read)))
      masked.text += ' ';
    masked.items.push_back({&item,
                            {masked.text.size(), masked.text.size() + read.size()},
                            0,
                            is_copied,
                            has_stand_in && masking == Masking::hidden});
    masked.text += read;
    if (has_stand_in && done < sentence.end &&
        is_word_character(first_character(std::string_view(segment.text).substr(done))))
      masked.text += ' ';
  }
  masked.text += readable(Extent{done, sentence.end}.of(segment.text));
  if (masked.items.empty()) return masked;
  const std::vector<Extent> words = masked.words();
  for (MaskedItem& item : masked.items) item.word = std::ranges::find(words, item.extent) - words.begin();
  return masked;
}

}  // namespace tolk
