#include "text/words.h"

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "text/characters.h"

namespace tolk {
namespace {

bool in_category(int code, std::uint32_t mask) { return (U_GET_GC_MASK(code) & mask) != 0; }

// The blocks that the models were trained with, which are not all of today's.
bool is_han_for_bert(int code) {
  constexpr auto blocks = std::to_array<std::pair<int, int>>({{0x3400, 0x4DBF},
                                                              {0x4E00, 0x9FFF},
                                                              {0xF900, 0xFAFF},
                                                              {0x20000, 0x2A6DF},
                                                              {0x2A700, 0x2B81F},
                                                              {0x2B920, 0x2CEAF},
                                                              {0x2F800, 0x2FA1F}});
  return code >= blocks.front().first &&
         std::ranges::any_of(blocks, [&](auto block) { return code >= block.first && code <= block.second; });
}

icu::UnicodeString without_controls(std::string_view text) {
  icu::UnicodeString kept;
  for_each_character(text, [&](int code, std::string_view) {
    const bool dropped =
        code < 0 || code == 0xFFFD || in_category(code, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK);
    if (!dropped || code == '\t' || code == '\n' || code == '\r') kept.append(code);
  });
  return kept;
}

icu::UnicodeString decomposed(const icu::UnicodeString& text) {
  icu::UnicodeString result;
  UErrorCode status = U_ZERO_ERROR;
  if (const auto* nfd = icu::Normalizer2::getNFDInstance(status)) nfd->normalize(text, result, status);
  if (U_FAILURE(status)) throw Error("ICU cannot normalise text: {}", u_errorName(status));
  return result;
}

}  // namespace

bool is_word_by_itself(int code, const WordPieces& settings) {
  if (code < 0x80) return in_category(code, U_GC_P_MASK | U_GC_S_MASK);
  return in_category(code, U_GC_P_MASK) || (settings.split_chinese && is_han_for_bert(code));
}

std::string spaced_words(std::string_view text, const WordPieces& settings) {
  icu::UnicodeString units = without_controls(text);
  if (settings.strip_accents) units = decomposed(units);

  icu::UnicodeString words;
  bool word_ended = false;
  for (int at = 0; at < units.length(); at = units.moveIndex32(at, 1)) {
    const int code = units.char32At(at);
    if (settings.strip_accents && in_category(code, U_GC_MN_MASK)) continue;
    if (u_isUWhiteSpace(code)) {
      word_ended = true;
      continue;
    }
    const bool alone = is_word_by_itself(code, settings);
    if ((std::exchange(word_ended, alone) || alone) && !words.isEmpty()) words.append(u' ');
    // One character at a time, so that a final Σ becomes σ, as in transformers.
    icu::UnicodeString character(code);
    if (settings.lowercase && u_tolower(code) != code) character.toLower(icu::Locale::getRoot());
    words.append(character);
  }
  std::string bytes;
  return words.toUTF8String(bytes);
}

}  // namespace tolk
