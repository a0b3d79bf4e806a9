#include "formats/po/plural_forms.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "formats/limits.h"
#include "text/language_tags.h"

namespace tolk {
namespace {

struct UsualPluralRule {
  std::string_view languages;
  int count;
  std::string_view expression;
};

constexpr auto usual_plural_rules = std::to_array<UsualPluralRule>({
    {" bo dz id ig ja jv km ko lo ms my su th vi wo yo yue zh ", 1, "0"},
    {" am fa fr hy ln oc pt-br ti ", 2, "(n > 1)"},
    {" is mk ", 2, "(n%10!=1 || n%100==11)"},
    {" be bs hr ru sr uk ", 3,
     "(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2)"},
    {" cs sk ", 3, "(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2)"},
    {" lt ", 3, "(n%10==1 && n%100!=11 ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? 1 : 2)"},
    {" lv ", 3, "(n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2)"},
    {" pl ", 3, "(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2)"},
    {" ro ", 3, "(n==1 ? 0 : n==0 || (n%100>0 && n%100<20) ? 1 : 2)"},
    {" gd ", 4, "(n==1 || n==11 ? 0 : n==2 || n==12 ? 1 : n>2 && n<20 ? 2 : 3)"},
    {" dsb hsb sl ", 4, "(n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3)"},
    {" mt ", 4, "(n==1 ? 0 : n==0 || (n%100>1 && n%100<11) ? 1 : n%100>10 && n%100<20 ? 2 : 3)"},
    {" ga ", 5, "(n==1 ? 0 : n==2 ? 1 : n>=3 && n<=6 ? 2 : n>=7 && n<=10 ? 3 : 4)"},
    {" ar ", 6, "(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5)"},
    {" cy ", 6, "(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n==3 ? 3 : n==6 ? 4 : 5)"},
});

struct PluralOperator {
  std::string_view sign;
  int precedence;
  std::size_t (*apply)(std::size_t, std::size_t);
};

// An operator is listed before any shorter one that it starts with, since the first match is taken.
constexpr auto plural_operators = std::to_array<PluralOperator>({
    {"||", 1, [](auto a, auto b) -> std::size_t { return a != 0 || b != 0; }},
    {"&&", 2, [](auto a, auto b) -> std::size_t { return a != 0 && b != 0; }},
    {"==", 3, [](auto a, auto b) -> std::size_t { return a == b; }},
    {"!=", 3, [](auto a, auto b) -> std::size_t { return a != b; }},
    {"<=", 4, [](auto a, auto b) -> std::size_t { return a <= b; }},
    {">=", 4, [](auto a, auto b) -> std::size_t { return a >= b; }},
    {"<", 4, [](auto a, auto b) -> std::size_t { return a < b; }},
    {">", 4, [](auto a, auto b) -> std::size_t { return a > b; }},
    {"+", 5, [](auto a, auto b) -> std::size_t { return a + b; }},
    {"-", 5, [](auto a, auto b) -> std::size_t { return a - b; }},
    {"*", 6, [](auto a, auto b) -> std::size_t { return a * b; }},
    {"/", 6, [](auto a, auto b) -> std::size_t { return b == 0 ? 0 : a / b; }},
    {"%", 6, [](auto a, auto b) -> std::size_t { return b == 0 ? 0 : a % b; }},
});

// Evaluates a plural expression, which is in a subset of C. libgettextpo only checks them.
class PluralExpression {
 public:
  PluralExpression(std::string_view text, std::size_t number) : rest_(text), number_(number) {}

  std::optional<std::size_t> value() {
    // The limit bounds the recursion too. The longest rule of any language has about 500 bytes.
    constexpr std::size_t longest = 2000;
    if (rest_.size() > longest) return std::nullopt;
    const std::size_t result = conditional();
    return valid_ && (take(";") || rest_.empty()) ? std::optional(result) : std::nullopt;
  }

 private:
  std::size_t conditional() {
    const std::size_t condition = binary(1);
    if (!take("?")) return condition;
    const std::size_t then = conditional();
    valid_ = take(":") && valid_;
    const std::size_t otherwise = conditional();
    return condition != 0 ? then : otherwise;
  }

  std::size_t binary(int precedence) {
    for (std::size_t left = operand();;) {
      const auto* const found = std::ranges::find_if(plural_operators, [&](const PluralOperator& candidate) {
        return candidate.precedence >= precedence && take(candidate.sign);
      });
      if (found == plural_operators.end()) return left;
      left = found->apply(left, binary(found->precedence + 1));
    }
  }

  std::size_t operand() {
    if (take("n")) return number_;
    if (take("!")) return static_cast<std::size_t>(operand() == 0);
    std::size_t result = 0;
    if (take("(")) {
      result = conditional();
      valid_ = take(")") && valid_;
      return result;
    }
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), result);
    rest_.remove_prefix(end - rest_.data());
    valid_ = valid_ && error == std::errc();
    return result;
  }

  bool take(std::string_view sign) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  std::string_view rest_;
  std::size_t number_;
  bool valid_ = true;
};

std::optional<std::size_t> plural_setting(std::string_view rule, std::string_view key, std::size_t number) {
  const std::size_t at = rule.find(key);
  if (at == std::string_view::npos) return std::nullopt;
  return PluralExpression(rule.substr(at + key.size()), number).value();
}

}  // namespace

std::optional<std::size_t> plural_form(std::string_view rule, std::size_t number) {
  return plural_setting(rule, "plural=", number);
}

std::optional<PluralForms> read_plural_forms(std::string_view rule) {
  const std::size_t count = plural_setting(rule, "nplurals=", 0).value_or(0);
  if (count == 0 || count > max_plural_forms) return std::nullopt;
  const std::optional<std::size_t> one = plural_form(rule, 1);
  if (!one || *one >= count) return PluralForms{.count = count};
  PluralForms forms = {.count = count, .singular = one == plural_form(rule, 2) ? std::nullopt : one};
  for (const std::size_t larger : {11, 21, 101}) {
    if (plural_form(rule, larger) == one) forms.singular_serves_larger_numbers = true;
  }
  forms.samples.resize(count);
  for (const int number : {2, 3, 4, 11, 22, 23, 25}) {
    if (const std::size_t form = plural_form(rule, number).value_or(count); form < count)
      forms.samples[form] = number;
  }
  return forms;
}

std::string usual_plural_rule(std::string_view language) {
  const std::string tag = normal_tag(language);
  for (const std::string_view name : {std::string_view(tag), tag_language(tag)}) {
    for (const UsualPluralRule& rule : usual_plural_rules) {
      if (rule.languages.find(fmt::format(" {} ", name)) == std::string_view::npos) continue;
      return fmt::format("nplurals={}; plural={};", rule.count, rule.expression);
    }
  }
  return "nplurals=2; plural=(n != 1);";
}

}  // namespace tolk
