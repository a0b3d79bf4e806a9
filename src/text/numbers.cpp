#include "text/numbers.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>

#include "text/characters.h"

namespace tolk {
namespace {

constexpr std::array<std::string_view, 5> decimal_marks = {".", ",", ":", "\u066B", "\uFF0E"};
constexpr std::array<std::string_view, 9> thousands_marks = {".",      ",", " ", "\u00A0", "\u202F",
                                                             "\u2009", "'", "’", "\u066C"};

bool is_among(const auto& marks, std::string_view text) { return std::ranges::count(marks, text) > 0; }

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
                           is_among(thousands_marks, between);
    last_run = run.digits;
    if (!thousands && !is_among(decimal_marks, between)) {
      numbers.push_back(run);
      continue;
    }
    numbers.back().text = {numbers.back().text.begin(), run.text.end()};
    numbers.back().digits += (thousands ? "" : ".") + run.digits;
  }
  return numbers;
}

bool number_may_go_on(std::string_view rest) {
  return rest.empty() || is_among(decimal_marks, rest) || is_among(thousands_marks, rest);
}

}  // namespace tolk
