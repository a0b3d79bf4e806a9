#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tolk {

struct Number {
  std::string_view text;
  // The number without a language's conventions, in ASCII: "1000.50" for both 1,000.50 and 1 000,50.
  std::string digits;
};

// All runs of digits, also inside words, with the separators that make several runs one number.
std::vector<Number> find_numbers(std::string_view text);

// `number`, a view of `text`, with the minus, currency and per cent signs that stand beside it there.
std::string_view with_signs(std::string_view text, std::string_view number);

// Whether `written` is the time of day that `hour` is with the AM or PM at the start of `rest`, on a 24-hour
// clock. Both are Number::digits.
bool is_same_time(std::string_view hour, std::string_view rest, std::string_view written);

bool has_minus(std::string_view text);

// The currency or per cent sign in `text`. Empty if it has none.
std::string_view unit_sign(std::string_view text);

// The words that a language may write for such a sign, in folded case: "pfund" for £ in German.
std::vector<std::string> unit_names(std::string_view sign, std::string_view language);

// Whether `text` is the ending of an English ordinal, as in 1st.
bool is_ordinal_suffix(std::string_view text);

// Whether a number and the text after it name a month, as 1月 does in Chinese and Japanese, and 1월 in
// Korean.
bool is_month(std::string_view digits, std::string_view after);

}  // namespace tolk
