#include "text/numbers.h"

#include <unicode/measfmt.h>
#include <unicode/measunit.h>
#include <unicode/uchar.h>
#include <unicode/ucurr.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "text/characters.h"
#include "text/extent.h"
#include "text/locales.h"
#include "text/pattern.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr std::array<std::string_view, 5> decimal_separators = {".", ",", ":", "\u066B", "\uFF0E"};
constexpr std::array<std::string_view, 9> thousands_separators = {".",      ",", " ", "\u00A0", "\u202F",
                                                                  "\u2009", "'", "’", "\u066C"};

struct Currency {
  std::string_view sign;
  const char16_t* code;
};

constexpr auto currencies = std::to_array<Currency>({{"$", u"USD"},
                                                     {"€", u"EUR"},
                                                     {"£", u"GBP"},
                                                     {"¥", u"JPY"},
                                                     {"₹", u"INR"},
                                                     {"₽", u"RUB"},
                                                     {"₩", u"KRW"}});

bool is_minus(int code) { return code == '-' || code == U'−' || code == U'–'; }
bool is_currency(int code) { return u_charType(code) == U_CURRENCY_SYMBOL; }
bool is_unit(int code) { return is_currency(code) || code == '%' || code == U'‰'; }

bool is_among(const auto& separators, std::string_view text) {
  return std::ranges::count(separators, text) > 0;
}

std::vector<Number> runs_of_digits(std::string_view text) {
  std::vector<Number> runs;
  for_each_character(text, [&](int code, std::string_view character) {
    if (!u_isdigit(code)) return;
    if (runs.empty() || runs.back().text.end() != character.begin()) runs.push_back({.text = character});
    runs.back().text = {runs.back().text.begin(), character.end()};
    runs.back().digits += static_cast<char>('0' + u_charDigitValue(code));
  });
  return runs;
}

}  // namespace

std::vector<Number> find_numbers(std::string_view text) {
  std::vector<Number> numbers;
  std::string_view last_run;
  const std::vector<Number> runs = runs_of_digits(text);
  for (const Number& run : runs) {
    const std::string_view between =
        numbers.empty() ? "" : std::string_view(numbers.back().text.end(), run.text.begin());
    const bool thousands = run.digits.size() == 3 && last_run.size() <= 3 && last_run != "0" &&
                           is_among(thousands_separators, between);
    last_run = run.digits;
    // One sign cannot part both the thousands and the decimals, so 1,000,50 is not a number.
    const bool decimals = is_among(decimal_separators, between) &&
                          (between != "," || numbers.back().text.find(',') == std::string_view::npos);
    if (!thousands && !decimals) {
      numbers.push_back(run);
      continue;
    }
    numbers.back().text = {numbers.back().text.begin(), run.text.end()};
    numbers.back().digits += (thousands ? "" : ".") + run.digits;
  }
  return numbers;
}

bool is_same_time(std::string_view hour, std::string_view rest, std::string_view written) {
  const auto as_hhmm = [](std::string_view digits) {
    double time = -1;
    std::from_chars(digits.data(), digits.data() + digits.size(), time);
    return std::round(std::min(time, 25.0) * 100);
  };
  static thread_local Pattern half_of_day(R"(^\s?[AaPp]\.?[Mm]\b)");
  if (!half_of_day.find(rest)) return false;
  const bool is_pm = rest.find_first_of("Pp") < rest.find_first_of("Mm");
  return as_hhmm(written) == std::fmod(as_hhmm(hour), 1200) + (is_pm ? 1200 : 0);
}

bool has_minus(std::string_view text) { return any_character(text, is_minus); }

std::string_view with_signs(std::string_view text, std::string_view number) {
  Extent extent = extent_in(text, number);
  const auto before = [&] { return last_character(text.substr(0, extent.begin)); };
  // Up to two signs, as in -5, $-5 and -$5. After a word or a number, a dash is a hyphen or a range.
  for (int signs = 0; signs < 2 && (is_minus(before()) || is_unit(before())); ++signs) {
    const int sign = before();
    const int outer = last_character(text.substr(0, extent.begin - U8_LENGTH(sign)));
    if (is_minus(sign) && outer > ' ' && outer != '(' && !is_currency(outer)) break;
    extent.begin -= U8_LENGTH(sign);
  }
  const std::string_view rest = text.substr(extent.end);
  const int space = u_isUWhiteSpace(first_character(rest)) != 0 ? U8_LENGTH(first_character(rest)) : 0;
  const int sign = first_character(rest.substr(space));
  if (is_unit(sign) && u_isdigit(first_character(rest.substr(space + U8_LENGTH(sign)))) == 0)
    extent.end += space + U8_LENGTH(sign);
  return extent.of(text);
}

std::string_view unit_sign(std::string_view text) {
  std::string_view sign;
  for_each_character(text, [&](int code, std::string_view character) {
    if (is_unit(code)) sign = character;
  });
  return sign;
}

std::vector<std::string> unit_names(std::string_view sign, std::string_view language) {
  const icu::Locale locale = locale_named(language);
  UErrorCode status = U_ZERO_ERROR;
  std::string name;
  if (sign == "%") {
    icu::MeasureFormat(locale, UMEASFMT_WIDTH_WIDE, status)
        .getUnitDisplayName(icu::MeasureUnit::getPercent(), status)
        .toUTF8String(name);
    return name.empty() ? std::vector<std::string>() : std::vector{fold_case(name)};
  }
  const auto* const currency = std::ranges::find(currencies, sign, &Currency::sign);
  if (currency == currencies.end()) return {};
  int length = 0;
  const char16_t* letters =
      ucurr_getName(currency->code, locale.getName(), UCURR_LONG_NAME, nullptr, &length, &status);
  if (U_FAILURE(status)) return {};
  // Any long word of "US-Dollar" or of "livre sterling" will do.
  std::vector<std::string> words;
  name = fold_case(icu::UnicodeString(letters, length).toUTF8String(name));
  for (const std::string_view word : split_at_any(name, " -")) {
    if (word.size() >= 4) words.emplace_back(word);
  }
  return words;
}

bool is_ordinal_suffix(std::string_view text) {
  return text == "st" || text == "nd" || text == "rd" || text == "th";
}

bool is_month(std::string_view digits, std::string_view after) {
  if (after.starts_with(' ')) after.remove_prefix(1);
  return digits.size() <= 2 && (after.starts_with("月") || after.starts_with("월"));
}

}  // namespace tolk
