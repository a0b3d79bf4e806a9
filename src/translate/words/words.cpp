#include "translate/words/words.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "text/characters.h"
#include "text/unicode.h"

namespace tolk {

std::vector<Extent> split_words(std::string_view text, std::span<const Extent> whole) {
  std::vector<Extent> words;
  bool in_word = false;
  for_each_character(text, [&](int code, std::string_view bytes) {
    const Extent character = extent_in(text, bytes);
    if (!words.empty() && character.begin < words.back().end) return;
    if (!whole.empty() && character.begin >= whole.front().begin) {
      words.push_back(whole.front());
      whole = whole.subspan(1);
      in_word = false;
    } else if (std::exchange(in_word, is_word_character(code)) && in_word) {
      words.back().end = character.end;
    } else if (u_isUWhiteSpace(code) == 0) {
      words.push_back(character);
    }
  });
  return words;
}

Words words_at(std::string_view text, std::span<const Extent> extents) {
  Words words;
  std::size_t done = 0;
  for (const Extent extent : extents) {
    const Extent space = {std::exchange(done, extent.end), extent.begin};
    words.push_back(
        {.space = std::string(words.empty() ? "" : space.of(text)), .text = std::string(extent.of(text))});
  }
  return words;
}

std::string joined_words(std::span<const Word> words) {
  std::string text;
  for (const Word& word : words) text.append(word.space).append(word.text);
  return text;
}

bool is_content(const Word& word) { return word.item >= 0 || u_isalnum(first_character(word.text)) != 0; }

bool has_item(const Words& words, int item) { return std::ranges::count(words, item, &Word::item) > 0; }

void replace_words(Words& words, Extent replaced, Word word) {
  word.space = words[replaced.begin].space;
  words[replaced.begin] = std::move(word);
  words.erase(words.begin() + replaced.begin + 1, words.begin() + replaced.end);
}

float alignment_weight(const Word& word, Extent source_words) {
  return std::accumulate(word.alignment.begin() + source_words.begin,
                         word.alignment.begin() + source_words.end, 0.0F);
}

}  // namespace tolk
