#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The Plural-Forms of a PO file's header, such as "nplurals=2; plural=(n != 1);".
namespace tolk {

struct PluralForms {
  std::size_t count = 2;
  // The form that translates the English singular. There is none if 1 and 2 take the same.
  std::optional<std::size_t> singular = 0;
  bool singular_serves_larger_numbers = false;  // as for 21 in Russian
  // For each form, a number that takes it, or 0. It is over 20 if possible: models spell small ones out.
  std::vector<int> samples;

  int sample_of(std::size_t form) const {
    return form < samples.size() && samples[form] > 0 ? samples[form] : 25;
  }
};

// Returns nothing if the rule gives no number of forms, as in a template.
std::optional<PluralForms> read_plural_forms(std::string_view rule);

// The form that a rule takes for `number`. None if it has no valid expression.
std::optional<std::size_t> plural_form(std::string_view rule, std::size_t number);

// The rule that is usual for a language. For one that is not known, it is that of English.
std::string usual_plural_rule(std::string_view language);

}  // namespace tolk
