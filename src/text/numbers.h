#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tolk {

struct Number {
  std::string_view text;
  // The same however a language writes it: "1000.50" for 1,000.50 and for 1 000,50, and ASCII for any digits.
  std::string digits;
};

// All runs of digits, also inside words, with the separators that make several runs one number.
std::vector<Number> find_numbers(std::string_view text);

// Whether a number that `rest` follows could still grow, if more text came after that.
bool number_may_go_on(std::string_view rest);

}  // namespace tolk
